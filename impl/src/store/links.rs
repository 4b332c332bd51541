//! A node's place in the tree.

pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub(super) parent: u32,
    pub(super) first_child: u32,
    /// The ring of siblings. Meaningless without a parent.
    pub(super) previous: u32,
    pub(super) next: u32,
}

impl Links {
    pub(crate) const LONE: Links =
        Links { parent: NONE, first_child: NONE, previous: NONE, next: NONE };
}
