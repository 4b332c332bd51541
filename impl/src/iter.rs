//! Iterators over the tree and over containers.
//!
//! They are named types and not `impl Iterator`, whose borrow would outlast a `collect` in the head
//! of a `for` loop. That is the usual way to change a tree while going through it.

use crate::store::{Cursor, Id, Slab};

/// See [`Runtime::children`](crate::Runtime::children).
pub struct Children<'a, T> {
    pub(crate) slab: &'a Slab<T>,
    pub(crate) next: Option<u32>,
}

impl<T> Iterator for Children<'_, T> {
    type Item = Id;

    #[inline]
    fn next(&mut self) -> Option<Id> {
        let child = self.next?;
        self.next = self.slab.next_sibling(child);
        Some(self.slab.id(child))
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
    pub(crate) cursor: Option<Cursor<'a>>,
}

impl<T> Iterator for Items<'_, T> {
    type Item = Id;

    fn next(&mut self) -> Option<Id> {
        Some(self.slab.id(self.cursor.as_mut()?.next()?))
    }
}
