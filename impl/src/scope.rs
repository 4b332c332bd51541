//! A nested pool that closes itself.

use crate::error::Error;
use crate::runtime::Runtime;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A nested pool that is drained and closed when this value is dropped, with any pools that were
/// left open inside it. Use it as you would the runtime.
///
/// [`close`](Self::close) returns the faults of that drain. After a plain drop, the runtime's next
/// drain reports them (`handle.scope` in SPEC.md).
///
/// ```
/// # let mut game = poolproof_runtime::Runtime::default();
/// for tile in 0..1000 {
///     let mut game = game.scope();
///     game.create(tile); // dies at the end of this pass, not of the frame
///     assert_eq!(game.iter().count(), 1);
/// }
/// assert_eq!(game.iter().count(), 0);
/// ```
#[derive(Debug)]
#[must_use = "the pool closes when the scope is dropped"]
pub struct Scope<'a, T> {
    runtime: &'a mut Runtime<T>,
    /// How many nested pools were open before this one.
    outside: usize,
}

impl<T> Runtime<T> {
    /// Opens a nested pool that closes itself.
    pub fn scope(&mut self) -> Scope<'_, T> {
        let outside = self.nested_pools();
        self.push();
        Scope { runtime: self, outside }
    }
}

impl<T> Scope<'_, T> {
    /// Drains and closes the pool now. Does nothing if a `pop`, a `shutdown` or 2.2's `frame` has
    /// closed it already.
    ///
    /// # Errors
    /// Those of [`Runtime::drain`].
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn close(mut self) -> Result<(), Error> {
        self.runtime.slab.call_sites.enter();
        self.close_pools()
    }

    fn close_pools(&mut self) -> Result<(), Error> {
        let open = self.outside..self.runtime.nested_pools();
        if open.is_empty() {
            return Ok(());
        }
        self.runtime.draining(|runtime| open.for_each(|_| runtime.close_current()))
    }
}

impl<T> Drop for Scope<'_, T> {
    fn drop(&mut self) {
        self.runtime.book_clones();
        // The faults of earlier scopes stay where they are, or each drop would copy them all.
        let mut unreported = std::mem::take(&mut self.runtime.unreported);
        let closed = catch_unwind(AssertUnwindSafe(|| self.close_pools()));
        unreported.append(&mut self.runtime.unreported);
        if let Ok(Err(error)) = &closed {
            unreported.extend(error.faults());
        }
        self.runtime.unreported = unreported;
        // A second panic would abort the process.
        if let Err(panic) = closed
            && !std::thread::panicking()
        {
            resume_unwind(panic);
        }
    }
}

impl<T> Deref for Scope<'_, T> {
    type Target = Runtime<T>;

    fn deref(&self) -> &Runtime<T> {
        self.runtime
    }
}

impl<T> DerefMut for Scope<'_, T> {
    fn deref_mut(&mut self) -> &mut Runtime<T> {
        self.runtime
    }
}
