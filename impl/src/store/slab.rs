//! Where objects live: a generational slab.

use super::attachments::Attachments;
use super::call_sites::CallSites;
use super::counts::{Counts, Owner};
use super::cuts::Cuts;
use super::id::Id;
use super::links::Links;
use super::releases::ReleaseLog;
use super::slot::{Live, RETIRED, Slot};
use super::slot_lists::SlotLists;
use super::unwind::Unwind;
use super::vacancy::{BLOCK, Vacancy};
use super::walk::Walks;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

const CAPACITY: usize = i32::MAX as usize;

/// What a release leaves to its caller.
#[derive(Clone, Copy, PartialEq)]
#[must_use]
pub(crate) enum Release {
    /// Nothing: the object lives on, or it died alone.
    Done,
    /// The reference was the last, and the object's death concerns more than its own slot. Its
    /// count is still 1.
    MustDestroy,
}

pub(crate) struct Slab<T> {
    pub(super) runtime: u64,
    pub(crate) slots: Vec<Slot<T>>,
    /// Free slots are listed beside the slots, not through them: no allocation waits for the last.
    pub(crate) lists: SlotLists,
    /// For some nodes that have had children: the root that a check for a cycle found above them.
    /// Emptied whenever such a node loses its parent or its children.
    pub(super) known_roots: BTreeMap<u32, u32>,
    pub(crate) cuts: Cuts,
    pub(super) walks: Walks,
    vacancy: Vacancy,
    /// Empty but during `end_siblings`, and kept for its memory.
    pub(super) outer_siblings: Vec<u32>,
    /// Whether the slab has ever grown while a slot was free.
    has_grown_needlessly: bool,
    pub(crate) releases: ReleaseLog,
    pub(crate) call_sites: CallSites,
}

impl<T> Slab<T> {
    pub(crate) fn new(lists: SlotLists) -> Self {
        static RUNTIMES: AtomicU64 = AtomicU64::new(0);
        // Relaxed: the number only has to be unique.
        let runtime = RUNTIMES.fetch_add(1, Ordering::Relaxed);
        Slab {
            runtime,
            slots: Vec::new(),
            lists,
            known_roots: BTreeMap::new(),
            cuts: Cuts::default(),
            walks: Walks::default(),
            vacancy: Vacancy::default(),
            outer_siblings: Vec::new(),
            has_grown_needlessly: false,
            releases: ReleaseLog::default(),
            call_sites: CallSites::default(),
        }
    }

    #[inline]
    pub(crate) fn id(&self, index: u32) -> Id {
        Id::new(self.runtime, index, self.slots[index as usize].generation)
    }

    /// Sets a slot aside. Its id is dead until [`fill`](Self::fill).
    #[inline]
    pub(crate) fn reserve(&mut self) -> Id {
        let index = self.lists.take_free_slot().unwrap_or_else(|| self.grow());
        self.vacancy.note_in_use(&[index]);
        self.id(index)
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        assert!(self.slots.len() < CAPACITY, "too many objects for one runtime");
        self.has_grown_needlessly |= !self.lists.free_slots().is_empty();
        self.slots.push(Slot {
            generation: 0,
            attachments: Attachments::default(),
            links: Links::LONE,
            live: None,
        });
        self.vacancy.grow_to(self.slots.len());
        self.slots.len() as u32 - 1
    }

    #[inline(always)]
    pub(crate) fn fill(&mut self, index: u32, owner: Owner, data: T) -> Id {
        // The slot is found first, so that nothing can panic between the data's two moves.
        let slot = &mut self.slots[index as usize];
        let id = Id::new(self.runtime, index, slot.generation);
        // The old value is `None`. Forgetting it spares the check that a drop would make.
        std::mem::forget(slot.live.replace(Live { counts: Counts::single(owner.holds()), data }));
        id
    }

    /// The slot that `id` names, whose object is alive, dying or yet to be made.
    #[inline]
    pub(crate) fn current(&self, id: Id) -> Option<&Slot<T>> {
        if id.runtime != self.runtime {
            return None;
        }
        self.slots.get(id.index() as usize).filter(|slot| slot.generation == id.generation())
    }

    #[inline]
    pub(crate) fn get(&self, id: Id) -> Option<&Live<T>> {
        self.current(id)?.live.as_ref()
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.vacancy.note_in_use(self.lists.entries());
        self.vacancy.slots_in_use(self.slots.chunks(BLOCK)).filter_map(|(slot, index)| {
            Some((Id::new(self.runtime, index, slot.generation), &slot.live.as_ref()?.data))
        })
    }

    #[inline]
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (Id, &mut T)> {
        self.vacancy.note_in_use(self.lists.entries());
        let runtime = self.runtime;
        self.vacancy.slots_in_use(self.slots.chunks_mut(BLOCK)).filter_map(move |(slot, index)| {
            Some((Id::new(runtime, index, slot.generation), &mut slot.live.as_mut()?.data))
        })
    }

    /// For an index that was just checked, or that a holder keeps alive.
    #[inline]
    pub(crate) fn live(&mut self, index: u32) -> &mut Live<T> {
        self.slots[index as usize].live.as_mut().expect("a held object is alive")
    }

    /// The same, to read its data.
    #[inline]
    pub(crate) fn data(&self, index: u32) -> &T {
        &self.slots[index as usize].live.as_ref().expect("a held object is alive").data
    }

    /// Releases one of `owner`'s references.
    #[inline(always)]
    pub(crate) fn release(&mut self, index: u32, owner: Owner, unwind: &mut Unwind) -> Release {
        let slot = &mut self.slots[index as usize];
        if slot.dies_alone(owner) {
            slot.vacate(unwind);
            self.lists.free(index);
        } else if slot.release_unless_last(owner) {
            self.releases.note(&[index]);
        } else {
            let live = self.live(index);
            live.counts = Counts::single(live.counts.holds() - owner.holds());
            return Release::MustDestroy;
        }
        Release::Done
    }

    /// Releases one of `owner`'s references unless it is the last, and says whether it did.
    #[inline(always)]
    pub(crate) fn release_unless_last(&mut self, index: u32, owner: Owner) -> bool {
        let is_released = self.slots[index as usize].release_unless_last(owner);
        if is_released {
            self.releases.note(&[index]);
        }
        is_released
    }

    /// Releases some of the caller's references, which are not all.
    pub(crate) fn release_spare(&mut self, index: u32, times: u32) {
        let counts = &mut self.live(index).counts;
        *counts = counts.released_often(times).expect("a reference is left");
        self.releases.note(&[index]);
    }

    /// A holder lets go of `old` and takes `new`, which gets these counts. If the death of `old` would
    /// concern more than its slot, this returns `None` and has changed nothing.
    #[inline(always)]
    pub(crate) fn exchange(
        &mut self,
        old: Option<u32>,
        new: Option<(u32, Counts)>,
        unwind: &mut Unwind,
    ) -> Option<()> {
        if old == new.map(|(index, _)| index) {
            return Some(());
        }
        if let Some(old) = old.filter(|&old| !self.release_unless_last(old, Owner::Holder)) {
            self.end_alone(old, unwind)?;
        }
        if let Some((new, counts)) = new {
            self.live(new).counts = counts;
        }
        Some(())
    }

    #[inline(never)]
    fn end_alone(&mut self, index: u32, unwind: &mut Unwind) -> Option<()> {
        let slot =
            Some(&mut self.slots[index as usize]).filter(|it| it.dies_alone(Owner::Holder))?;
        slot.vacate(unwind);
        self.lists.free(index);
        Some(())
    }

    /// Ends the objects of the innermost pool for as long as each dies alone, and returns the position
    /// of the first entry that is left. A pool of nothing but temporaries is gone without a copy.
    #[inline]
    pub(crate) fn vacate_pool(&mut self, start: usize, unwind: &mut Unwind) -> Option<usize> {
        let done = start + vacate_run(&mut self.slots, &self.lists.entries()[start..], unwind);
        if done == self.lists.entries().len() {
            self.lists.free_entries_from(start);
            return None;
        }
        self.vacancy.note_in_use(&self.lists.entries()[done..]);
        self.lists.free_entries(start..done);
        Some(done)
    }

    /// Releases pool entries in order, and returns the position of the first that ends in
    /// [`Release::MustDestroy`]. Entries come in runs that die and runs that survive, and each kind
    /// has a loop without calls.
    #[inline]
    pub(crate) fn release_entries(
        &mut self,
        Range { start: mut done, end }: Range<usize>,
        unwind: &mut Unwind,
    ) -> Option<usize> {
        loop {
            let dead = vacate_run(&mut self.slots, &self.lists.entries()[done..end], unwind);
            self.lists.free_entries(done..done + dead);
            done += dead;
            let entries = &self.lists.entries()[..end][done..];
            let survivors = release_survivors(&mut self.slots, entries);
            self.releases.note(&entries[..survivors.unwrap_or(entries.len())]);
            done += survivors?;
            let index = self.lists.entries()[done];
            if self.release(index, Owner::Holder, unwind) == Release::MustDestroy {
                return Some(done);
            }
            done += 1;
        }
    }

    /// Ends an object's life. It keeps its slot, its id and its links until it is
    /// [`evict`](Self::evict)ed.
    #[inline]
    pub(crate) fn kill(&mut self, index: u32) -> T {
        self.slots[index as usize].live.take().expect("an object dies once").data
    }

    /// Frees the slot of a dead object, and returns what was attached to it.
    #[inline]
    pub(crate) fn evict(&mut self, index: u32) -> Attachments {
        let slot = &mut self.slots[index as usize];
        slot.generation += 1;
        if slot.generation != RETIRED {
            self.lists.free(index);
        }
        std::mem::take(&mut slot.attachments)
    }

    /// Each slot has an object, is listed once as free, or is retired. So there are no more slots
    /// than there have been objects at one time.
    pub(crate) fn check_slots(&self) {
        assert!(!self.has_grown_needlessly, "a slot was added while another was free");
        let mut listings = vec![0; self.slots.len()];
        self.lists.free_slots().iter().for_each(|&index| listings[index as usize] += 1);
        let mut is_pooled = vec![false; self.slots.len()];
        self.lists.entries().iter().for_each(|&index| is_pooled[index as usize] = true);
        for ((slot, listings), index) in self.slots.iter().zip(listings).zip(0..) {
            let is_free = slot.live.is_none() && slot.generation != RETIRED;
            assert_eq!(listings, u32::from(is_free), "the listings of slot {index} as free");
            let is_hidden = self.vacancy.is_empty(index / BLOCK) && !is_pooled[index];
            assert!(
                slot.live.is_none() || !is_hidden,
                "slot {index} is in a block that seems empty"
            );
            let is_bare = slot.attachments == Attachments::default() && slot.links.is_lone();
            assert!(slot.live.is_some() || is_bare, "the free slot {index} has something attached");
        }
    }
}

/// Ends the leading entries' objects for as long as each dies alone, and returns how many did.
///
/// Not inlined: as arguments, the slices are known not to alias whatever `Drop` touches.
#[inline(never)]
fn vacate_run<T>(slots: &mut [Slot<T>], entries: &[u32], unwind: &mut Unwind) -> usize {
    let mut dead = 0;
    while let Some(&index) = entries.get(dead)
        && let Some(slot) = slots.get_mut(index as usize)
        && slot.dies_alone(Owner::Holder)
    {
        slot.vacate(unwind);
        dead += 1;
    }
    dead
}

/// Releases the leading entries for as long as their objects survive. Returns the position of the
/// first entry that is its object's last reference, if there is one.
#[inline(always)]
fn release_survivors<T>(slots: &mut [Slot<T>], entries: &[u32]) -> Option<usize> {
    for (position, &index) in entries.iter().enumerate() {
        if !slots[index as usize].release_unless_last(Owner::Holder) {
            return Some(position);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::{RuleSet, Runtime};

    #[test]
    fn a_slot_retires_before_its_generation_wraps() {
        let mut runtime = Runtime::new(RuleSet::V3_5);
        let first = runtime.alloc(0);
        runtime.release(first).unwrap();
        runtime.slab.slots[0].generation = RETIRED - 1;
        let last = runtime.alloc(1);
        assert_eq!(last.to_string(), "0v4294967294");
        runtime.release(last).unwrap();

        let next = runtime.alloc(2);
        assert_eq!(next.to_string(), "1v0");
        assert_eq!([first, last, next].map(|id| runtime.count(id)), [0, 0, 1]);
    }
}
