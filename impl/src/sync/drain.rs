//! Releasing the entries that a drain has taken out of its pool.

use super::{Fault, Retained};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// `thread.entry`, `thread.panic`: releases every entry, in order, whatever becomes of the others.
/// Then it passes on the first panic, or returns the first fault, or else the number of entries.
pub(super) fn release_all<T>(
    entries: impl IntoIterator<Item = Retained<T>>,
) -> Result<usize, Fault> {
    let (mut released, mut first_fault, mut first_panic) = (0, None, None);
    entries.into_iter().for_each(|entry| {
        released += 1;
        // Left to unwinding, the rest would be released too, but a second panic would abort.
        match catch_unwind(AssertUnwindSafe(|| entry.release())) {
            Ok(Ok(())) => {}
            Ok(Err(fault)) => _ = first_fault.get_or_insert(fault),
            Err(panic) => _ = first_panic.get_or_insert(panic),
        }
    });
    match first_panic {
        // A pool that is dropped by a panicking thread must not panic again, for the same reason.
        Some(panic) if !std::thread::panicking() => resume_unwind(panic),
        _ => first_fault.map_or(Ok(released), Err),
    }
}
