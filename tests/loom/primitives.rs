//! What takes the place of `impl/src/sync/primitives.rs` under loom.

use loom::sync::atomic::{self, AtomicUsize};
pub use loom::sync::{Mutex, MutexGuard};
use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};

/// Low enough for a small program to overflow.
pub const MAX_COUNT: u32 = 3;

/// How much loom is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Every atomic operation, with every stale value that a load may return.
    Full,
    /// Only locks and exchanges: handles are not counted, and a first guess is never stale.
    Steps,
}

/// A mistake planted under the shipped source, for a negative control.
#[derive(Clone, Copy, PartialEq)]
pub enum Defect {
    /// An `AcqRel` exchange is only `Release`.
    NoAcquire,
    /// An `AcqRel` exchange is only `Acquire`.
    NoRelease,
    /// An exchange stores without comparing, as the engine's `++count` does.
    BlindStore,
}

// Loom runs all of a test's threads on that test's own, so these are settings for one test.
thread_local! {
    pub static DETAIL: Cell<Detail> = const { Cell::new(Detail::Full) };
    pub static DEFECT: Cell<Option<Defect>> = const { Cell::new(None) };
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

pub struct AtomicU64 {
    word: atomic::AtomicU64,
    latest: Cell<u64>,
}

impl AtomicU64 {
    pub fn new(value: u64) -> AtomicU64 {
        AtomicU64 { word: atomic::AtomicU64::new(value), latest: Cell::new(value) }
    }

    pub fn load(&self, order: Ordering) -> u64 {
        match DETAIL.get() {
            Detail::Full => self.word.load(order),
            Detail::Steps => self.latest.get(),
        }
    }

    pub fn compare_exchange_weak(
        &self,
        guess: u64,
        next: u64,
        success: Ordering,
        failure: Ordering,
    ) -> Result<u64, u64> {
        let exchange = |success| self.word.compare_exchange_weak(guess, next, success, failure);
        match (DEFECT.get(), success) {
            (Some(Defect::NoAcquire), AcqRel) => exchange(Release),
            (Some(Defect::NoRelease), AcqRel) => exchange(Acquire),
            (Some(Defect::BlindStore), _) => Ok(self.word.swap(next, success)),
            _ => exchange(success),
        }
        .inspect(|_| self.latest.set(next))
    }
}

/// The standard `Arc`'s protocol, with its orderings, over a loom atomic.
///
/// Loom's own `Arc` would flatter the code: its `strong_count` is never stale and synchronizes,
/// and its search does not treat a drop as racing with an earlier `strong_count`.
pub struct Arc<T>(Rc<(AtomicUsize, T)>);

impl<T> Arc<T> {
    pub fn new(value: T) -> Arc<T> {
        Arc(Rc::new((AtomicUsize::new(1), value)))
    }

    pub fn strong_count(this: &Arc<T>) -> usize {
        this.handles().map_or(Rc::strong_count(&this.0), |handles| handles.load(Relaxed))
    }

    pub fn ptr_eq(this: &Arc<T>, other: &Arc<T>) -> bool {
        Rc::ptr_eq(&this.0, &other.0)
    }

    fn handles(&self) -> Option<&AtomicUsize> {
        // Once loom has found a failure it is unwinding, and must not be called again.
        (DETAIL.get() == Detail::Full && !std::thread::panicking()).then_some(&self.0.0)
    }
}

impl<T> Clone for Arc<T> {
    fn clone(&self) -> Arc<T> {
        if let Some(handles) = self.handles() {
            handles.fetch_add(1, Relaxed);
        }
        Arc(Rc::clone(&self.0))
    }
}

impl<T> Drop for Arc<T> {
    fn drop(&mut self) {
        if self.handles().is_some_and(|handles| handles.fetch_sub(1, Release) == 1) {
            atomic::fence(Acquire);
        }
    }
}

impl<T> Deref for Arc<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.1
    }
}
