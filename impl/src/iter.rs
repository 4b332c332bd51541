//! Iterators over the tree and over containers.
//!
//! They are named types and not `impl Iterator`, whose borrow would outlast a `collect` in the head
//! of a `for` loop.

use crate::store::{Cursor, Id, Slab};

/// See [`Runtime::children`](crate::Runtime::children).
pub struct Children<'a, T> {
    pub(crate) slab: &'a Slab<T>,
    /// The first and the last of those that are left.
    pub(crate) ends: Option<(u32, u32)>,
}

impl<T> Iterator for Children<'_, T> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        let (first, last) = self.ends?;
        self.ends = self.slab.next_sibling(first).filter(|_| first != last).zip(Some(last));
        Some(self.slab.id(first))
    }
}

impl<T> DoubleEndedIterator for Children<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<Id> {
        let (first, last) = self.ends?;
        self.ends = (first != last).then(|| (first, self.slab.previous_in_ring(last)));
        Some(self.slab.id(last))
    }
}

/// See [`Runtime::walk`](crate::Runtime::walk).
pub struct Walk<'a, T> {
    pub(crate) slab: &'a Slab<T>,
    pub(crate) next: Option<(usize, u32)>,
}

impl<T> Iterator for Walk<'_, T> {
    type Item = (usize, Id);

    #[inline]
    fn next(&mut self) -> Option<(usize, Id)> {
        let (depth, node) = self.next?;
        self.next = self.slab.after(depth, node);
        Some((depth, self.slab.id(node)))
    }
}

/// See [`Runtime::items`](crate::Runtime::items).
pub struct Items<'a, T> {
    pub(crate) slab: &'a Slab<T>,
    pub(crate) cursor: Cursor<'a>,
}

impl<T> Iterator for Items<'_, T> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        Some(self.slab.id(self.cursor.next()?))
    }
}
