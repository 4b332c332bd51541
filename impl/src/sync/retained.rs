//! A reference as a value.

use super::state::State;
use super::{Fault, Shared};
use std::fmt;

/// One counted reference, released when it is dropped. A pool's entries are of this type.
///
/// The object cannot die while this exists: a release that would destroy it is a [`Fault::Held`].
/// So sending one through any channel hands the object over with no window in which it can die,
/// and a message that is never received leaks nothing.
///
/// ```
/// use poolproof_runtime::sync::{Fault, Retained};
///
/// let (sender, receiver) = std::sync::mpsc::channel();
/// std::thread::spawn(move || sender.send(Retained::new("level 1")));
///
/// let level = receiver.recv().unwrap();
/// assert_eq!(level.handle().release(), Err(Fault::Held));
/// assert_eq!(level.handle().with(|name| *name), Ok("level 1"));
/// ```
#[must_use = "dropping it releases the reference"]
pub struct Retained<T>(
    /// `None` only once it has been released, on the way to being dropped.
    Option<Shared<T>>,
);

impl<T> Retained<T> {
    /// Makes an object whose one reference is the value returned.
    pub fn new(payload: T) -> Retained<T> {
        Retained::counted(Shared::in_state(payload, State::new(1, 1)))
    }

    /// Wraps a holder's reference that the object's state already counts.
    pub(super) fn counted(object: Shared<T>) -> Retained<T> {
        Retained(Some(object))
    }

    /// The object that this keeps alive.
    pub fn handle(&self) -> &Shared<T> {
        self.0.as_ref().expect("only a release takes the handle, and it consumes `self`")
    }

    /// Releases the reference. Dropping does the same, but cannot report a fault.
    ///
    /// # Errors
    /// [`Fault::Held`] if the count is 1 and the object has another holder.
    #[inline]
    pub fn release(mut self) -> Result<(), Fault> {
        self.let_go()
    }

    #[inline]
    fn let_go(&mut self) -> Result<(), Fault> {
        self.0.take().map_or(Ok(()), Shared::let_go)
    }
}

impl<T> Drop for Retained<T> {
    #[inline]
    fn drop(&mut self) {
        // The only possible fault spares the object, and there is nobody to tell.
        let _ = self.let_go();
    }
}

impl<T> fmt::Debug for Retained<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Retained").field(self.handle()).finish()
    }
}
