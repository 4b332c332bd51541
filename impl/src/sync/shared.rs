//! Objects with atomic counts.
//!
//! There are two counts. The engine's, in [`State`], decides when the payload is destroyed. The
//! `Arc`'s counts handles and only keeps the memory, so that a stale handle finds a dead object.

use super::primitives::{Arc, Mutex, MutexGuard, lock};
use super::state::{AtomicState, Duty, State};
use super::{Fault, Retained};
use std::hash::{Hash, Hasher};
use std::{fmt, ptr};

/// A handle to an object that any thread may retain, release and use.
///
/// Like the engine's `Ref*`, a handle is not a reference: cloning it leaves the count alone. Unlike
/// a pointer it cannot dangle, for every call on a dead object is a [`Fault::Dead`]. An object that
/// has lost its last handle could never be released, so it is destroyed then, whatever its count.
///
/// ```
/// use poolproof_runtime::sync::{Fault, Shared};
///
/// let score = Shared::new(0);
/// score.retain()?;
/// std::thread::scope(|scope| {
///     for _ in 0..2 {
///         scope.spawn(|| {
///             score.with(|points| *points += 1).unwrap();
///             score.release().unwrap();
///         });
///     }
/// });
/// assert_eq!(score.retain(), Err(Fault::Dead));
/// # Ok::<(), Fault>(())
/// ```
///
/// Any thread with a handle may run the destructor, so a handle travels only if its payload can:
///
/// ```compile_fail,E0277
/// let local = poolproof_runtime::sync::Shared::new(std::rc::Rc::new(0));
/// std::thread::spawn(move || local.release());
/// ```
pub struct Shared<T>(Arc<Object<T>>);

struct Object<T> {
    state: AtomicState,
    /// `Some` while the object is alive or in use.
    payload: Mutex<Option<T>>,
}

impl<T> Shared<T> {
    /// Makes an object with count 1. The caller owes it a release.
    pub fn new(payload: T) -> Shared<T> {
        Shared::in_state(payload, State::new(1, 0))
    }

    pub(super) fn in_state(payload: T, state: State) -> Shared<T> {
        let (state, payload) = (AtomicState::new(state), Mutex::new(Some(payload)));
        Shared(Arc::new(Object { state, payload }))
    }

    /// The count, which is 0 once destruction has begun. Another thread may have changed it since.
    pub fn count(&self) -> u32 {
        self.0.state.count()
    }

    /// Takes a reference, without a lock.
    ///
    /// # Errors
    /// [`Fault::Dead`] or [`Fault::Overflow`].
    pub fn retain(&self) -> Result<(), Fault> {
        self.0.state.apply(State::retain)
    }

    /// Takes a reference that nobody else's release can take away, without a lock.
    ///
    /// # Errors
    /// [`Fault::Dead`] or [`Fault::Overflow`].
    pub fn hold(&self) -> Result<Retained<T>, Fault> {
        self.0.state.apply(State::hold).map(|()| Retained::counted(self.clone()))
    }

    /// Gives up a reference, without a lock. If it was the last, this thread then runs the
    /// destructor, unless the object is in use: see [`with`](Shared::with).
    ///
    /// # Errors
    /// [`Fault::Dead`] or [`Fault::Held`].
    pub fn release(&self) -> Result<(), Fault> {
        self.0.state.apply(State::release).map(|duty| self.carry_out(duty))
    }

    /// Runs `access` on the payload, under the object's lock. A panic does not poison the lock.
    ///
    /// A last release that comes meanwhile, from any thread or from `access` itself, does not wait.
    /// The object is dead at once, and its destructor runs here when `access` is done.
    ///
    /// As with any mutex, calling `with` on the same object from inside `access` deadlocks or
    /// panics, and threads that nest calls on several objects must agree on an order.
    ///
    /// # Errors
    /// [`Fault::Dead`].
    pub fn with<R>(&self, access: impl FnOnce(&mut T) -> R) -> Result<R, Fault> {
        let payload = lock(&self.0.payload);
        self.0.state.apply(State::enter)?;
        let mut in_use = InUse { state: &self.0.state, payload, doomed: None };
        Ok(access(in_use.payload.as_mut().expect("an object in use has its payload")))
    }

    /// Turns one of the caller's references into a holder's: the first step of an autorelease.
    pub(super) fn entrust(&self) -> Result<Retained<T>, Fault> {
        self.0.state.apply(State::entrust).map(|()| Retained::counted(self.clone()))
    }

    /// A holder's release.
    #[inline]
    pub(super) fn let_go(self) -> Result<(), Fault> {
        // `thread.unreachable`. Most pooled objects end here, and skip three atomic operations.
        // Nobody can copy the only handle, and the `Arc` orders its own drop after all the others.
        if Arc::strong_count(&self.0) == 1 {
            return Ok(());
        }
        self.let_go_among_handles()
    }

    // Out of line, so that the short path above is inlined into a drain's loop.
    #[inline(never)]
    fn let_go_among_handles(self) -> Result<(), Fault> {
        self.0.state.apply(State::let_go).map(|duty| self.carry_out(duty))
    }

    fn carry_out(&self, duty: Duty) {
        if duty == Duty::RunDestructor {
            // Two statements, so that the lock is free while the destructor runs.
            let payload = lock(&self.0.payload).take();
            drop(payload);
        }
    }
}

/// Ends a use, even one that panics.
struct InUse<'a, T> {
    state: &'a AtomicState,
    payload: MutexGuard<'a, Option<T>>,
    /// Declared after the guard, so that it is dropped when the lock is free.
    doomed: Option<T>,
}

impl<T> Drop for InUse<'_, T> {
    fn drop(&mut self) {
        if self.state.apply(State::leave) == Ok(Duty::RunDestructor) {
            self.doomed = self.payload.take();
        }
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Shared<T> {
        Shared(Arc::clone(&self.0))
    }
}

/// Handles are equal when they name the same object.
impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Shared<T>) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Shared<T> {}

/// By identity, so the hash stays the same when the payload changes or the object dies.
impl<T> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        ptr::hash::<Object<T>, H>(&*self.0, hasher);
    }
}

impl<T> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").field("count", &self.count()).finish_non_exhaustive()
    }
}
