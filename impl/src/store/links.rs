//! A node's place in the tree.

/// No node. It is past the end of every slab.
pub(super) const NONE: u32 = u32::MAX;

/// Set in the `next` of a last child, whose other bits count the children. No slot has such an index.
pub(super) const LAST: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub(super) parent: u32,
    pub(super) first_child: u32,
    /// The siblings, which mean nothing without a parent. Before the first comes the last.
    pub(super) previous: u32,
    pub(super) next: u32,
}

impl Links {
    pub(crate) const LONE: Links =
        Links { parent: NONE, first_child: NONE, previous: NONE, next: NONE };

    /// Whether the node has neither a parent nor a child.
    #[inline(always)]
    pub(super) fn is_lone(&self) -> bool {
        self.parent & self.first_child == NONE
    }

    /// Gives the node a parent, and a place between two siblings.
    #[inline(always)]
    pub(super) fn join(&mut self, parent: u32, previous: u32, next: u32) {
        self.parent = parent;
        self.previous = previous;
        self.next = next;
    }
}

/// The node that a link leads to.
#[inline(always)]
pub(super) fn link_to(link: u32) -> Option<u32> {
    (link < LAST).then_some(link)
}
