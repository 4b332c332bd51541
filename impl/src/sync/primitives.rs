//! The real primitives. The loom tests put loom's in the place of this one module.

pub(super) use std::sync::atomic::AtomicU64;
pub(super) use std::sync::{Arc, Mutex, MutexGuard};

/// `count.overflow`
pub(super) const MAX_COUNT: u32 = u32::MAX;

/// `thread.panic`: poison is ignored. Only the closure given to `Shared::with` can panic under a
/// lock, and the object must still be destroyed afterwards.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
