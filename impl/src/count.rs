//! Making objects and counting references.

use crate::error::{Error, FaultKind};
use crate::runtime::Runtime;
use crate::store::{Deed, Id, Live, Owner, Release};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

impl<T> Runtime<T> {
    /// Makes an object with count 1, which you must release: the engine's `new`.
    #[inline]
    #[must_use = "the object leaks unless it is released"]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn alloc(&mut self, data: T) -> Id {
        self.make(Deed::ALLOC, data)
    }

    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub(crate) fn make(&mut self, deed: Deed, data: T) -> Id {
        let id = self.slab.reserve();
        self.slab.fill(id.index(), Owner::Caller, data);
        self.slab.call_sites.note_making(deed, id);
        id
    }

    /// Makes an object whose one reference is the current pool's. It dies at that pool's next drain
    /// unless something has retained it.
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn create(&mut self, data: T) -> Id {
        let index = self.slab.lists.enter_free_slot().unwrap_or_else(|| self.enter_any_slot());
        let id = self.slab.fill(index, Owner::Holder, data);
        self.slab.call_sites.note_making(Deed::CREATE, id);
        id
    }

    /// The engine's factory: [`alloc`](Self::alloc), then `init`, then
    /// [`autorelease`](Self::autorelease) if that succeeded and [`delete`](Self::delete) if it
    /// failed or panicked.
    ///
    /// ```
    /// use poolproof_runtime::Runtime;
    ///
    /// let mut game = Runtime::default();
    /// let menu = game.create_with("menu", |game, menu| {
    ///     let button = game.create("button");
    ///     game.add_child(menu, button)?;
    ///     Err::<(), Box<dyn std::error::Error>>("no such texture".into())
    /// });
    /// assert_eq!(menu.unwrap_err().to_string(), "no such texture");
    /// game.frame()?;
    /// assert_eq!(game.iter().count(), 0);
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// The error of `init`. If `init` failed after it gave the object to a holder, the `delete` is
    /// refused: the holder then keeps the object, and the error is that `destroy.held`.
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn create_with<E: From<Error>>(
        &mut self,
        data: T,
        init: impl FnOnce(&mut Self, Id) -> Result<(), E>,
    ) -> Result<Id, E> {
        self.slab.call_sites.enter();
        let id = self.make(Deed::CREATE_WITH, data);
        match catch_unwind(AssertUnwindSafe(|| init(self, id))) {
            Ok(Ok(())) => {
                self.give_to_pool(id)?;
                Ok(id)
            }
            Ok(Err(failure)) => {
                self.abandon(id)?;
                Err(failure)
            }
            Err(panic) => {
                // The first panic outranks any fault and any other, as in every operation.
                let _ = catch_unwind(AssertUnwindSafe(|| self.abandon(id)));
                resume_unwind(panic)
            }
        }
    }

    fn abandon(&mut self, id: Id) -> Result<(), Error> {
        if let Err(refusal) = self.begin_deleting(id) {
            self.give_up(id)?;
            return Err(refusal);
        }
        self.run_tasks();
        // `init` may have left a handle to the object in data that has just been dropped.
        self.mailbox.void_dropped(id);
        self.finish()
    }

    /// The object's count, or 0 if it is not alive.
    #[inline]
    pub fn count(&self, id: Id) -> u32 {
        let Some(live) = self.slab.get(id) else { return 0 };
        let clones = if self.mailbox.has_clones() { self.mailbox.tally(id).unbooked } else { 0 };
        u32::try_from(u64::from(live.counts.count()) + clones).unwrap_or(u32::MAX)
    }

    /// Takes a reference.
    ///
    /// # Errors
    /// `object.dead`, `count.overflow`
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn retain(&mut self, id: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.take_reference(id)?;
        self.slab.call_sites.note(Deed::RETAIN, id);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn take_reference(&mut self, id: Id) -> Result<(), Error> {
        self.slab.find(id)?;
        self.book_clones();
        self.raise_count(id)?;
        Ok(())
    }

    /// Gives a reference up now. The last one destroys the object.
    ///
    /// # Errors
    /// `object.dead`; `destroy.held`, if the reference was a holder's; any fault of the cascade.
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn release(&mut self, id: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.slab.call_sites.note(Deed::RELEASE, id);
        self.give_up(id)
    }

    #[inline(always)]
    fn give_up(&mut self, id: Id) -> Result<(), Error> {
        self.slab.find(id)?;
        self.book_clones();
        if self.release_one(id.index(), Owner::Caller) == Release::MustDestroy {
            return self.destroy_and_finish(id.index());
        }
        self.unwind.resume();
        Ok(())
    }

    #[inline(never)]
    fn destroy_and_finish(&mut self, index: u32) -> Result<(), Error> {
        self.destroy_fully(index);
        self.finish()
    }

    /// Gives a reference to the current pool, whose next drain releases it.
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn autorelease(&mut self, id: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.slab.call_sites.note(Deed::AUTORELEASE, id);
        self.give_to_pool(id)
    }

    #[inline]
    pub(crate) fn give_to_pool(&mut self, id: Id) -> Result<(), Error> {
        self.book_clones();
        let live = self.slab.find_mut(id)?;
        if !self.losing {
            live.add_hold();
            self.enter(id.index());
        }
        Ok(())
    }

    /// Destroys the object now, whatever its count. Handles to it that were dropped earlier are
    /// settled by that, and one that is dropped later is `object.dead`.
    ///
    /// # Errors
    /// `object.dead`, `destroy.held`; any fault of the cascade.
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn delete(&mut self, id: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.slab.call_sites.note(Deed::DELETE, id);
        self.begin_deleting(id)?;
        self.run_tasks();
        self.finish()
    }

    pub(crate) fn begin_deleting(&mut self, id: Id) -> Result<(), Error> {
        self.slab.find(id)?;
        self.book_clones();
        self.condemn(id.index()).map_err(|kind| self.slab.refusal(kind, id))?;
        self.mailbox.void_dropped(id);
        self.begin_destruction(id.index());
        Ok(())
    }

    /// `count.overflow`, for an id that is known to be alive.
    #[inline(always)]
    pub(crate) fn raise_count(&mut self, id: Id) -> Result<&mut Live<T>, Error> {
        let retained = self.slab.live(id.index()).counts.retained(self.max_count);
        let counts = retained.ok_or_else(|| self.slab.refusal(FaultKind::Overflow, id))?;
        let live = self.slab.live(id.index());
        live.counts = counts;
        Ok(live)
    }
}
