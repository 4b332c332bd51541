//! The state of a walk of the tree, parents first, that nothing interrupts.

use super::links::{Links, NONE};

/// It notes where to go on in each ring of siblings that it leaves. Unlike a climb by parent links,
/// that lets the processor fetch the next sibling while it is still among the children.
#[derive(Clone, Debug, Default)]
pub(crate) struct Descent {
    /// The present ring is over when it comes to this node.
    end: u32,
    /// The next node and the end of each outer ring.
    outer_rings: Vec<(u32, u32)>,
}

impl Descent {
    /// Begins at the node with these links, whose siblings are left out.
    #[inline]
    pub(crate) fn begin(&mut self, root: Links) {
        self.end = root.next;
        self.outer_rings.clear();
    }

    /// How far below the root the present node is.
    #[inline]
    pub(crate) fn depth(&self) -> usize {
        self.outer_rings.len()
    }

    /// Goes on from the present node, which has these links.
    #[inline(always)]
    pub(crate) fn step(&mut self, Links { first_child, mut next, .. }: Links) -> Option<u32> {
        if first_child != NONE {
            self.outer_rings.push((next, self.end));
            self.end = first_child;
            return Some(first_child);
        }
        while next == self.end {
            (next, self.end) = self.outer_rings.pop()?;
        }
        Some(next)
    }
}
