//! One thread's pools.

use super::drain::release_all;
use super::{Fault, Retained, Shared};
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

/// A stack of pools that belongs to one thread, and drains when it is dropped.
///
/// No other thread can drain it, so an object from [`create`](PoolStack::create) lives until this
/// thread says otherwise. Make one at the top of each thread's function. It is a plain value and
/// not a `thread_local!`, whose destructor can run after `thread::scope` has returned.
///
/// ```
/// use poolproof_runtime::sync::{Fault, PoolStack};
///
/// let pools = PoolStack::new();
/// let atlas = pools.create("atlas");
/// pools.push();
/// let scratch = pools.create("scratch");
/// pools.pop()?;
/// assert_eq!((atlas.count(), scratch.count()), (1, 0));
/// drop(pools);
/// assert_eq!(atlas.count(), 0);
/// # Ok::<(), Fault>(())
/// ```
///
/// It can be neither moved to another thread nor lent to one:
///
/// ```compile_fail,E0277
/// let pools = poolproof_runtime::sync::PoolStack::<u8>::new();
/// std::thread::spawn(move || pools.drain());
/// ```
///
/// ```compile_fail,E0277
/// let pools = poolproof_runtime::sync::PoolStack::<u8>::new();
/// std::thread::scope(|scope| drop(scope.spawn(|| pools.drain())));
/// ```
pub struct PoolStack<T> {
    /// The entries of all the pools, oldest first. Never borrowed while a destructor runs.
    entries: RefCell<Vec<Retained<T>>>,
    /// Where in `entries` each nested pool begins.
    marks: RefCell<Vec<usize>>,
    not_send: PhantomData<*const ()>,
}

impl<T> PoolStack<T> {
    /// One empty pool.
    pub fn new() -> PoolStack<T> {
        PoolStack { entries: RefCell::default(), marks: RefCell::default(), not_send: PhantomData }
    }

    /// Makes an object whose one reference belongs to the current pool.
    pub fn create(&self, payload: T) -> Shared<T> {
        self.adopt(Retained::new(payload))
    }

    /// Gives `reference` to the current pool, which keeps the object alive until its next drain.
    pub fn adopt(&self, reference: Retained<T>) -> Shared<T> {
        let object = reference.handle().clone();
        self.entries.borrow_mut().push(reference);
        object
    }

    /// Gives one of the caller's references to the current pool.
    ///
    /// # Errors
    /// [`Fault::Dead`] or [`Fault::Overflow`].
    pub fn autorelease(&self, object: &Shared<T>) -> Result<(), Fault> {
        object.entrust().map(|entry| self.entries.borrow_mut().push(entry))
    }

    /// Opens a nested pool.
    pub fn push(&self) {
        self.marks.borrow_mut().push(self.entries.borrow().len());
    }

    /// Closes the current pool and then releases its entries as [`drain`](PoolStack::drain) does.
    /// What a destructor autoreleases meanwhile goes to the enclosing pool; 3.x loses it.
    ///
    /// # Errors
    /// [`Fault::Underflow`] if no nested pool is open; otherwise as for `drain`.
    pub fn pop(&self) -> Result<usize, Fault> {
        let mark = self.marks.borrow_mut().pop().ok_or(Fault::Underflow)?;
        release_all(self.take_from(mark))
    }

    /// Releases the current pool's entries, oldest first, and says how many there were. What a
    /// destructor autoreleases meanwhile is kept for the next drain.
    ///
    /// # Errors
    /// [`Fault::Held`] if an over-released object was spared. Every entry is still released.
    ///
    /// # Panics
    /// If a destructor panics, once every entry has been released.
    pub fn drain(&self) -> Result<usize, Fault> {
        let mark = self.marks.borrow().last().copied().unwrap_or(0);
        release_all(self.take_from(mark))
    }

    fn take_from(&self, mark: usize) -> Vec<Retained<T>> {
        self.entries.borrow_mut().split_off(mark)
    }
}

/// `thread.exit`: drains every pool, innermost first. To learn of faults, pop and drain before.
impl<T> Drop for PoolStack<T> {
    fn drop(&mut self) {
        let marks = self.marks.take().into_iter().rev().chain([0]);
        let _ = release_all(marks.flat_map(|mark| self.take_from(mark)));
    }
}

impl<T> Default for PoolStack<T> {
    fn default() -> PoolStack<T> {
        PoolStack::new()
    }
}

impl<T> fmt::Debug for PoolStack<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (entries, nested) = (self.entries.borrow().len(), self.marks.borrow().len());
        f.debug_struct("PoolStack").field("entries", &entries).field("nested", &nested).finish()
    }
}
