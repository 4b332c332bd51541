//! An owning reference.

use crate::context::Call;
use crate::error::Error;
use crate::runtime::{Mailbox, Runtime};
use crate::store::Id;
use std::fmt;
use std::rc::Rc;

/// One reference to an object, given back when the handle is dropped: the engine's `RefPtr`.
///
/// The release is deferred to the runtime's next `drain`, `frame`, `pop` or `shutdown`, which also
/// reports its faults (`handle.deferred` in SPEC.md). To release at once, pass
/// [`into_id`](Self::into_id) to [`Runtime::release`]. An object's data may hold handles.
///
/// ```
/// # let mut game = poolproof_runtime::Runtime::default();
/// let hero = game.own("hero");
/// let id = hero.id();
/// game.frame()?;
/// assert_eq!(game.count(id), 1);
///
/// drop(hero);
/// game.frame()?;
/// assert_eq!(game.count(id), 0);
/// # Ok::<(), poolproof_runtime::Error>(())
/// ```
#[must_use = "dropping a handle gives its reference back"]
pub struct Handle {
    id: Id,
    /// `None` once the reference has been handed over.
    mailbox: Option<Mailbox>,
}

impl Handle {
    /// The object. The handle keeps its reference.
    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }

    /// The object, with the handle's reference, which you must now release.
    #[must_use = "the object leaks unless it is released"]
    pub fn into_id(mut self) -> Id {
        self.mailbox = None;
        self.id
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(mailbox) = &self.mailbox {
            mailbox.borrow_mut().push_back(self.id);
        }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", self.id)
    }
}

impl<T> Runtime<T> {
    /// Makes an object whose one reference is the handle's.
    pub fn own(&mut self, data: T) -> Handle {
        Handle { id: self.alloc(data), mailbox: Some(Rc::clone(&self.mailbox)) }
    }

    /// Takes a reference, and returns it as a handle.
    ///
    /// # Errors
    /// `object.dead`, `count.overflow`
    pub fn hold(&mut self, id: Id) -> Result<Handle, Error> {
        self.retain(id)?;
        Ok(Handle { id, mailbox: Some(Rc::clone(&self.mailbox)) })
    }

    /// Goes on until the mailbox is empty, because dying data may drop more handles.
    pub(crate) fn release_dropped_handles(&mut self) {
        loop {
            let Some(id) = self.mailbox.borrow_mut().pop_front() else { return };
            self.carry_out(Call::Release(id));
            self.run_tasks();
        }
    }
}
