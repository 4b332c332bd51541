//! An owning reference.

use crate::error::{Error, Fault, FaultKind};
use crate::runtime::Runtime;
use crate::store::{CallSites, Deed, Id, Mailbox, Owner, Slab};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// One reference to an object, given back after the handle is dropped: a `RefPtr` that is a local or
/// a global. For a `RefPtr` that is a member, use [`Runtime::set`].
///
/// The release is deferred to the runtime's next `drain`, `frame`, `pop` or `shutdown`, which also
/// reports its faults (`handle.deferred` in SPEC.md). To release at once, pass
/// [`into_id`](Self::into_id) to [`Runtime::release`]. The reference is yours, so the handle is no
/// [`Holder`](crate::Holder), and does not stop a `delete` or a stray `release`.
///
/// A clone retains. Handles are equal if they refer to the same object.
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
    mailbox: Option<Rc<Mailbox>>,
    call_sites: CallSites,
}

impl Handle {
    /// The object. The handle keeps its reference.
    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }

    /// The object, with the handle's reference, which you must now release.
    #[must_use = "the object leaks unless it is released"]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn into_id(mut self) -> Id {
        self.call_sites.note(Deed::INTO_ID, self.id);
        if let Some(mailbox) = self.mailbox.take() {
            mailbox.note_handed_over(self.id);
        }
        self.id
    }
}

impl Clone for Handle {
    /// Retains the object. A clone cannot be refused, so past the maximum count it still counts, and
    /// the next drain reports `count.overflow`.
    #[inline]
    fn clone(&self) -> Handle {
        if let Some(mailbox) = &self.mailbox {
            mailbox.note_cloned(self.id);
        }
        Handle { id: self.id, mailbox: self.mailbox.clone(), call_sites: self.call_sites.clone() }
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        self.id == other.id
    }
}

impl Eq for Handle {}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// So that a set of handles can be searched by id.
impl std::borrow::Borrow<Id> for Handle {
    fn borrow(&self) -> &Id {
        &self.id
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        if let Some(mailbox) = &self.mailbox {
            mailbox.note_dropped(self.id);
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
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn own(&mut self, data: T) -> Handle {
        let id = self.make(Deed::OWN, data);
        self.issue(id)
    }

    /// Takes a reference, and returns it as a handle.
    ///
    /// # Errors
    /// `object.dead`, `count.overflow`
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn hold(&mut self, id: Id) -> Result<Handle, Error> {
        self.slab.call_sites.enter();
        self.take_reference(id)?;
        self.slab.call_sites.note(Deed::HOLD, id);
        Ok(self.issue(id))
    }

    #[inline(always)]
    fn issue(&self, id: Id) -> Handle {
        self.mailbox.note_issued(id);
        let call_sites = self.slab.call_sites.clone();
        Handle { id, mailbox: Some(Rc::clone(&self.mailbox)), call_sites }
    }

    /// Counts the references of cloned handles. It comes before any call that changes a count.
    #[inline(always)]
    pub(crate) fn book_clones(&mut self) {
        if self.mailbox.has_clones() {
            self.book_each_clone();
        }
    }

    #[cold]
    fn book_each_clone(&mut self) {
        while let Some((id, clones)) = self.mailbox.take_clones() {
            if !self.is_alive(id) {
                continue;
            }
            let counts = &mut self.slab.live(id.index()).counts;
            *counts = counts.retained_often(clones).expect("too many handles to one object");
            if counts.count() > self.max_count.get() {
                self.unreported.push(Fault { kind: FaultKind::Overflow, object: Some(id) });
            }
        }
    }

    /// Goes on until the mailbox is empty, because dying data may drop more handles.
    #[inline(always)]
    pub(crate) fn release_dropped_handles(&mut self) {
        if self.mailbox.has_dropped() {
            self.release_each_dropped_handle();
        }
    }

    #[inline(never)]
    fn release_each_dropped_handle(&mut self) {
        let count = |slab: &Slab<T>, id| slab.get(id).map_or(0, |live| live.counts.count());
        while let Some((id, handles)) = self.mailbox.take_dropped(|id| count(&self.slab, id)) {
            if !self.is_alive(id) {
                self.faults.push(Fault { kind: FaultKind::Dead, object: Some(id) });
                continue;
            }
            self.book_clones();
            if handles > 1 {
                self.slab.release_spare(id.index(), handles - 1);
            }
            self.release_fully(id.index(), Owner::Caller);
        }
    }
}
