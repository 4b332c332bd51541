//! The real primitives. The loom tests put loom's in the place of this one module.

pub(super) use std::sync::atomic::AtomicU64;
pub(super) use std::sync::{Arc, Mutex, MutexGuard};

/// `count.overflow`
pub(super) const MAX_COUNT: u32 = u32::MAX;

/// `thread.chain`
pub(super) const MAX_NESTING: usize = 64;

/// Tells running threads apart.
pub(super) type ThreadKey = usize;

/// Unlike `thread::current`, this still works when the thread's other locals have been destroyed.
pub(super) fn this_thread() -> ThreadKey {
    thread_local!(static PLACE: u8 = const { 0 });
    PLACE.with(|place| std::ptr::from_ref(place).addr())
}

/// `thread.panic`: poison is ignored. Only the closure given to `Shared::with` can panic under a
/// lock, and the object must still be destroyed afterwards.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
