//! The pool stack: one array of entries, with a mark where each nested pool starts.

use crate::error::{Error, FaultKind};
use crate::runtime::{RuleSet, Runtime};

/// What 3.x does with a reference that a destructor autoreleases during a drain. 2.2 loses none.
#[derive(Clone, Copy, PartialEq)]
enum Reentry {
    Kept,
    Lost,
}

impl<T> Runtime<T> {
    /// Opens a nested pool. [`scope`](Self::scope) opens one that closes itself.
    pub fn push(&mut self) {
        let mark = if self.is_v2_2() { self.v2_2.len() } else { self.slab.lists.entries().len() };
        self.marks.push(mark);
    }

    /// How many nested pools are open.
    pub fn nested_pools(&self) -> usize {
        self.marks.len()
    }

    /// Releases the current pool's entries, and the references of dropped [`Handle`](crate::Handle)s.
    ///
    /// # Errors
    /// `destroy.held`, for an object that was autoreleased too often; any fault of a cascade.
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn drain(&mut self) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.draining(|runtime| {
            let reentry = match runtime.rules {
                RuleSet::V3_0 => Reentry::Lost,
                RuleSet::V2_2 | RuleSet::V3_5 => Reentry::Kept,
            };
            runtime.drain_current(reentry);
        })
    }

    /// Drains the current pool and closes it.
    ///
    /// # Errors
    /// `pool.underflow`, except under 2.2; those of [`drain`](Self::drain).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn pop(&mut self) -> Result<(), Error> {
        self.slab.call_sites.enter();
        if self.marks.is_empty() && !self.is_v2_2() {
            return Err(Error::refused(FaultKind::Underflow, None).explained(&self.slab.call_sites));
        }
        self.draining(Self::close_current)
    }

    /// Ends a turn of the main loop: [`pop`](Self::pop) under 2.2, else [`drain`](Self::drain).
    ///
    /// # Errors
    /// Those of [`drain`](Self::drain).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn frame(&mut self) -> Result<(), Error> {
        self.slab.call_sites.enter();
        if self.is_v2_2() { self.pop() } else { self.drain() }
    }

    /// Drains and closes every pool, leaving one fresh pool. What is alive afterwards has leaked,
    /// unless you still own it.
    ///
    /// # Errors
    /// Those of [`drain`](Self::drain).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn shutdown(&mut self) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.draining(|runtime| {
            if runtime.is_v2_2() {
                return runtime.shut_down_v2_2();
            }
            for _ in 0..=runtime.marks.len() {
                runtime.close_current();
            }
        })
    }

    /// Adds an entry to the current pool. The caller has counted the hold.
    #[inline]
    pub(crate) fn enter(&mut self, index: u32) {
        if self.is_v2_2() { self.v2_2.enter(index) } else { self.slab.lists.enter(index) }
    }

    /// Reserves a slot and enters it, under 2.2 or when no slot is free.
    #[cold]
    #[inline(never)]
    pub(crate) fn enter_any_slot(&mut self) -> u32 {
        let index = self.slab.reserve().index();
        self.enter(index);
        index
    }

    pub(crate) fn current_mark(&self) -> usize {
        self.marks.last().copied().unwrap_or(0)
    }

    /// `handle.deferred`: dropped handles are released just before a drain and just after it.
    #[inline]
    pub(crate) fn draining(&mut self, drain: impl FnOnce(&mut Self)) -> Result<(), Error> {
        self.book_clones();
        if !self.unreported.is_empty() {
            self.faults.append(&mut self.unreported);
        }
        self.release_dropped_handles();
        drain(self);
        self.release_dropped_handles();
        self.finish()
    }

    pub(crate) fn close_current(&mut self) {
        self.drain_current(Reentry::Lost);
        self.marks.pop();
    }

    fn drain_current(&mut self, reentry: Reentry) {
        if self.is_v2_2() {
            return self.drain_v2_2();
        }
        let start = self.current_mark();
        let end = self.slab.lists.entries().len();
        let Some(mut done) = self.slab.vacate_pool(start, &mut self.unwind) else { return };
        let was_losing = std::mem::replace(&mut self.losing, reentry == Reentry::Lost);
        while let Some(at) = self.slab.release_entries(done..end, &mut self.unwind) {
            self.destroy_fully(self.slab.lists.entries()[at]);
            done = at + 1;
        }
        self.losing = was_losing;
        self.slab.lists.remove_entries(start..end);
    }
}
