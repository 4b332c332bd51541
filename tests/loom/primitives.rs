//! What takes the place of `impl/src/sync/primitives.rs` under loom.

use loom::sync::atomic::{self, AtomicUsize};
use std::cell::{Cell, RefCell, RefMut};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};

/// Low enough for a small program to overflow.
pub const MAX_COUNT: u32 = 3;

/// Low enough for a chain of two to wait.
pub const MAX_NESTING: usize = 1;

pub type ThreadKey = Option<loom::thread::ThreadId>;

pub fn this_thread() -> ThreadKey {
    (!failed()).then(|| loom::thread::current().id())
}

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

/// Whether a failure is unwinding. A drop that called loom then would panic again, and the abort
/// would take the failure's message with it, so each primitive carries on without loom.
pub fn failed() -> bool {
    std::thread::panicking()
}

pub struct Mutex<T> {
    lock: loom::sync::Mutex<()>,
    data: RefCell<T>,
}

pub struct MutexGuard<'a, T> {
    data: RefMut<'a, T>,
    _lock: Option<loom::sync::MutexGuard<'a, ()>>,
}

impl<T> Mutex<T> {
    pub fn new(data: T) -> Mutex<T> {
        Mutex { lock: loom::sync::Mutex::new(()), data: RefCell::new(data) }
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let _lock = (!failed()).then(|| mutex.lock.lock().unwrap());
    MutexGuard { data: mutex.data.borrow_mut(), _lock }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.data
    }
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
            Detail::Full if !failed() => self.word.load(order),
            _ => self.latest.get(),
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
            _ if failed() => Ok(guess),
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
        (DETAIL.get() == Detail::Full && !failed()).then_some(&self.0.0)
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
