//! A reference as a value.

use super::state::State;
use super::{Fault, Shared};
use std::fmt;
use std::hash::{Hash, Hasher};

/// One counted reference, released when it is dropped. A pool's entries are of this type.
///
/// The object cannot die while this exists: a release that would destroy it is a [`Fault::Held`].
/// So sending one through any channel hands the object over with no window in which it can die,
/// and a message that is never received leaks nothing (`thread.handoff`).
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

/// `thread.clone`: takes another reference to the same object. The payload is not copied.
///
/// An over-release cannot make this fail, for `self` keeps the object alive. Nor does a clone make
/// up for one: some later release is still a [`Fault::Held`].
///
/// # Panics
/// At the count's maximum, which it leaves as it was. [`Shared::hold`] on the
/// [`handle`](Retained::handle) does the same as a clone, but returns [`Fault::Overflow`].
impl<T> Clone for Retained<T> {
    #[track_caller]
    fn clone(&self) -> Retained<T> {
        match self.handle().hold() {
            Ok(reference) => reference,
            Err(fault) => panic!("cannot clone a `Retained`: {fault}"),
        }
    }
}

/// References are equal when they hold the same object, whatever its payload.
impl<T> PartialEq for Retained<T> {
    fn eq(&self, other: &Retained<T>) -> bool {
        self.handle() == other.handle()
    }
}

impl<T> Eq for Retained<T> {}

impl<T> Hash for Retained<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.handle().hash(hasher);
    }
}

impl<T> fmt::Debug for Retained<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Retained").field(self.handle()).finish()
    }
}
