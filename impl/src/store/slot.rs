//! One object's storage: 32 bytes of bookkeeping beside its data.

use super::attachments::Attachments;
use super::counts::{Counts, Owner};
use super::links::Links;
use super::unwind::Unwind;

/// A slot that reaches this generation is never used again, so no id has it.
pub(crate) const RETIRED: u32 = u32::MAX;

/// In this order, so that the bookkeeping is together and seldom spans two cache lines.
#[repr(C)]
pub(crate) struct Slot<T> {
    /// Rises when a dead object leaves the slot.
    pub(crate) generation: u32,
    pub(crate) attachments: Attachments,
    pub(crate) links: Links,
    /// `None` while the slot is free, is reserved for an object that a destructor will make, or is
    /// kept by a dying object that has yet to disown its children.
    pub(crate) live: Option<Live<T>>,
}

impl<T> Slot<T> {
    /// Whether one release by `owner` ends the object and concerns nothing else.
    #[inline(always)]
    pub(crate) fn dies_alone(&self, owner: Owner) -> bool {
        self.live.as_ref().is_some_and(|live| live.counts == Counts::single(owner.holds()))
            && self.header() < u64::from(RETIRED - 1)
    }

    /// The attachments above the generation, so that one comparison finds none of the first and one
    /// of the second to spare.
    #[inline(always)]
    fn header(&self) -> u64 {
        u64::from(self.attachments.0) << 32 | u64::from(self.generation)
    }

    /// The death of an object that [`dies_alone`](Self::dies_alone).
    #[inline(always)]
    pub(crate) fn vacate(&mut self, unwind: &mut Unwind) {
        unwind.guard(|| self.live = None);
        // Written whole, as it is read: a load of two separate stores has to wait for them.
        let header = self.header() + 1;
        (self.generation, self.attachments) = (header as u32, Attachments((header >> 32) as u32));
    }

    /// Releases one of `owner`'s references unless it is the last, and says whether it did.
    #[inline(always)]
    pub(crate) fn release_unless_last(&mut self, owner: Owner) -> bool {
        let Some(live) = &mut self.live else { return false };
        let Some(counts) = live.counts.released(owner) else { return false };
        live.counts = counts;
        true
    }
}

#[repr(C)]
pub(crate) struct Live<T> {
    pub(crate) counts: Counts,
    pub(crate) data: T,
}

impl<T> Live<T> {
    #[inline]
    pub(crate) fn add_hold(&mut self) {
        self.counts = self.counts.held().expect("too many holders for one object");
    }
}
