//! The links of the node tree. Children form a ring, so removal is O(1) and keeps their order.

use std::iter::successors;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Links {
    parent: u32,
    first_child: u32,
    /// The ring of siblings. Meaningless without a parent.
    previous: u32,
    next: u32,
}

/// One `Links` for each slot of the slab.
#[derive(Default)]
pub(crate) struct Forest(Vec<Links>);

/// Former children that are yet to be released, from `at` round the ring to `last`.
#[derive(Clone, Copy)]
pub(crate) struct Brood {
    at: u32,
    last: u32,
    backwards: bool,
}

#[inline]
fn link(index: u32) -> Option<u32> {
    (index != NONE).then_some(index)
}

impl Forest {
    pub(crate) fn grow(&mut self) {
        self.0.push(Links { parent: NONE, first_child: NONE, previous: NONE, next: NONE });
    }

    #[inline]
    fn of(&mut self, node: u32) -> &mut Links {
        &mut self.0[node as usize]
    }

    #[inline]
    pub(crate) fn parent(&self, node: u32) -> Option<u32> {
        link(self.0[node as usize].parent)
    }

    #[inline]
    fn first_child(&self, node: u32) -> Option<u32> {
        link(self.0[node as usize].first_child)
    }

    #[inline]
    fn next_sibling(&self, node: u32) -> Option<u32> {
        let Links { parent, next, .. } = self.0[node as usize];
        (next != self.0[parent as usize].first_child).then_some(next)
    }

    #[inline]
    pub(crate) fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        successors(self.first_child(node), |&child| self.next_sibling(child))
    }

    /// `root` and its descendants with their depths, parents first.
    pub(crate) fn walk(&self, root: u32) -> impl Iterator<Item = (usize, u32)> {
        successors(Some((0, root)), move |&(mut depth, mut node)| {
            if let Some(child) = self.first_child(node) {
                return Some((depth + 1, child));
            }
            while node != root {
                if let Some(sibling) = self.next_sibling(node) {
                    return Some((depth, sibling));
                }
                (depth, node) = (depth - 1, self.0[node as usize].parent);
            }
            None
        })
    }

    /// Whether `root`, which has no parent, is `node` or above it.
    #[inline]
    pub(crate) fn is_root_of(&self, root: u32, node: u32) -> bool {
        root == node || (self.first_child(root).is_some() && self.climbs_to(root, node))
    }

    /// Gives up once the climb is longer than `root`'s tree is large. Joining two trees thus costs
    /// no more than the smaller of them, and building any tree O(n log n).
    fn climbs_to(&self, root: u32, mut node: u32) -> bool {
        for _ in self.walk(root) {
            match self.parent(node) {
                Some(parent) => node = parent,
                None => return node == root,
            }
        }
        false
    }

    #[inline]
    pub(crate) fn append(&mut self, parent: u32, child: u32) {
        let (previous, next) = match self.first_child(parent) {
            Some(first) => {
                let last = std::mem::replace(&mut self.of(first).previous, child);
                self.of(last).next = child;
                (last, first)
            }
            None => {
                self.of(parent).first_child = child;
                (child, child)
            }
        };
        let links = self.of(child);
        (links.parent, links.previous, links.next) = (parent, previous, next);
    }

    #[inline]
    pub(crate) fn unlink(&mut self, child: u32) {
        let Links { parent, previous, next, .. } = *self.of(child);
        self.of(child).parent = NONE;
        self.of(previous).next = next;
        self.of(next).previous = previous;
        let first = &mut self.of(parent).first_child;
        if *first == child {
            *first = if next == child { NONE } else { next };
        }
    }

    /// Leaves `parent` childless. Each child keeps its parent link until [`pop`](Self::pop) reaches
    /// it, which saves a pass; destructors cannot read the tree, so nobody can tell.
    #[inline]
    pub(crate) fn take_children(&mut self, parent: u32, backwards: bool) -> Option<Brood> {
        let first = link(std::mem::replace(&mut self.of(parent).first_child, NONE))?;
        let last = self.of(first).previous;
        let (at, last) = if backwards { (last, first) } else { (first, last) };
        Some(Brood { at, last, backwards })
    }

    /// The next child of `brood`, now without a parent, and the rest.
    #[inline]
    pub(crate) fn pop(&mut self, brood: Brood) -> (u32, Option<Brood>) {
        let links = self.of(brood.at);
        links.parent = NONE;
        let at = if brood.backwards { links.previous } else { links.next };
        (brood.at, (brood.at != brood.last).then_some(Brood { at, ..brood }))
    }
}
