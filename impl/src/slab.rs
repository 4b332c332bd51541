//! Where objects live: a generational slab.
//!
//! A slot has what every operation reads (generation, count, holds) next to the data. Tree links
//! are a second array, so that code without a tree never loads them.

use crate::forest::Forest;
use crate::{Error, FaultKind};
use std::any::Any;
use std::fmt;
use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};

/// The name of an object. It owns nothing, and it never reaches another object.
///
/// It stops working when its object is destroyed, and other runtimes refuse it. A slot that has
/// held 2³² − 1 objects is retired, so generations do not wrap. The one bound is that a process
/// makes fewer than 2⁶⁴ runtimes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    /// The generation above the index. One word, so that an id travels in two registers.
    key: u64,
    runtime: u64,
}

impl Id {
    #[inline]
    pub(crate) fn index(self) -> u32 {
        self.key as u32
    }

    #[inline]
    fn generation(self) -> u32 {
        (self.key >> 32) as u32
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index(), self.generation())
    }
}

const CAPACITY: usize = i32::MAX as usize;
const RETIRED: u32 = u32::MAX;

pub(crate) struct Slot<T> {
    /// Rises when an object dies. No id has the generation `RETIRED`.
    generation: u32,
    pub(crate) traits: Traits,
    /// `None` while the slot is free, or reserved for an object that a destructor will make.
    pub(crate) live: Option<Live<T>>,
}

pub(crate) struct Live<T> {
    pub(crate) count: NonZeroU32,
    /// How many pool entries, child lists and containers refer to it. This replaces the scan.
    pub(crate) holds: u32,
    pub(crate) data: T,
}

impl<T> Live<T> {
    #[inline]
    pub(crate) fn add_hold(&mut self) {
        self.holds = self.holds.checked_add(1).expect("too many holders for one object");
    }
}

/// What an object has besides its data. All zero for a leaf, which dies on the fast path.
///
/// Bit 0 says that it has had a child. The other bits are its position in `Extras`, plus 1.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Traits(u32);

impl Traits {
    #[inline]
    pub(crate) fn had_child(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub(crate) fn note_child(&mut self) {
        self.0 |= 1;
    }

    #[inline]
    pub(crate) fn extra(self) -> Option<u32> {
        (self.0 >> 1).checked_sub(1)
    }

    pub(crate) fn note_extra(&mut self, position: u32) {
        self.0 += (position + 1) << 1;
    }
}

/// The first panic of the running operation, kept until the runtime is consistent again.
#[derive(Default)]
pub(crate) struct Unwind(pub(crate) Option<Box<dyn Any + Send>>);

impl Unwind {
    #[inline(always)]
    pub(crate) fn guard(&mut self, user_code: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(user_code)) {
            self.0.get_or_insert(panic);
        }
    }
}

pub(crate) struct Slab<T> {
    runtime: u64,
    pub(crate) slots: Vec<Slot<T>>,
    pub(crate) forest: Forest,
    /// A stack beside the slots, not a list through them: no allocation waits for the one before.
    free: Vec<u32>,
}

impl<T> Slab<T> {
    pub(crate) fn new() -> Self {
        static RUNTIMES: AtomicU64 = AtomicU64::new(0);
        // Relaxed: the number only has to be unique.
        let runtime = RUNTIMES.fetch_add(1, Ordering::Relaxed);
        Slab { runtime, slots: Vec::new(), forest: Forest::default(), free: Vec::new() }
    }

    #[inline]
    pub(crate) fn id(&self, index: u32) -> Id {
        let generation = self.slots[index as usize].generation;
        Id { key: u64::from(generation) * (1 << 32) + u64::from(index), runtime: self.runtime }
    }

    /// Sets a slot aside. Its id is dead until [`fill`](Self::fill).
    #[inline]
    pub(crate) fn reserve(&mut self) -> Id {
        let index = self.free.pop().unwrap_or_else(|| self.grow());
        self.id(index)
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        assert!(self.slots.len() < CAPACITY, "too many objects for one runtime");
        self.slots.push(Slot { generation: 0, traits: Traits::default(), live: None });
        self.forest.grow();
        self.slots.len() as u32 - 1
    }

    #[inline]
    pub(crate) fn fill(&mut self, index: u32, holds: u32, data: T) {
        let live = Live { count: NonZeroU32::MIN, holds, data };
        // The old value is `None`. Forgetting it spares the check that a drop would make.
        std::mem::forget(self.slots[index as usize].live.replace(live));
    }

    #[inline]
    pub(crate) fn get(&self, id: Id) -> Option<&Live<T>> {
        let slot = self.slots.get(id.index() as usize)?;
        let current = slot.generation == id.generation() && id.runtime == self.runtime;
        slot.live.as_ref().filter(|_| current)
    }

    /// `object.dead`
    #[inline]
    pub(crate) fn find(&self, id: Id) -> Result<&Live<T>, Error> {
        self.get(id).ok_or_else(|| Error::refused(FaultKind::Dead, Some(id)))
    }

    #[inline]
    pub(crate) fn find_mut(&mut self, id: Id) -> Result<&mut Live<T>, Error> {
        self.find(id)?;
        Ok(self.live(id.index()))
    }

    /// For an index that was just checked, or that a holder keeps alive.
    #[inline]
    pub(crate) fn live(&mut self, index: u32) -> &mut Live<T> {
        self.slots[index as usize].live.as_mut().expect("a held object is alive")
    }

    /// Releases one reference, which a holder had if `holds` is 1. Returns false, with the count
    /// still 1, if it was the last and the object's death concerns more than its own slot.
    #[inline(always)]
    pub(crate) fn release(&mut self, index: u32, holds: u32, unwind: &mut Unwind) -> bool {
        release(&mut self.slots, &mut self.free, index, holds, unwind)
    }

    /// Releases pool entries in order, and returns the position of the first at which
    /// [`release`](Self::release) would return false.
    #[inline]
    pub(crate) fn release_run(&mut self, entries: &[u32], unwind: &mut Unwind) -> Option<usize> {
        let slots = self.slots.as_mut_slice();
        entries.iter().position(|&index| !release(slots, &mut self.free, index, 1, unwind))
    }

    /// Ends an object's life, and returns what has to be cleared up.
    pub(crate) fn remove(&mut self, index: u32) -> (T, Traits) {
        let slot = &mut self.slots[index as usize];
        let live = slot.live.take().expect("an object dies once");
        slot.recycle(index, &mut self.free);
        (live.data, std::mem::take(&mut slot.traits))
    }
}

impl<T> Slot<T> {
    #[inline(always)]
    fn recycle(&mut self, index: u32, free: &mut Vec<u32>) {
        self.generation += 1;
        if self.generation != RETIRED {
            free.push(index);
        }
    }
}

/// Takes the slots as a slice, so that a loop over it keeps their address in a register.
#[inline(always)]
fn release<T>(
    slots: &mut [Slot<T>],
    free: &mut Vec<u32>,
    index: u32,
    holds: u32,
    unwind: &mut Unwind,
) -> bool {
    let slot = &mut slots[index as usize];
    let live = slot.live.as_mut().expect("a held object is alive");
    let still_held = live.holds - holds;
    if let Some(count) = NonZeroU32::new(live.count.get() - 1) {
        (live.count, live.holds) = (count, still_held);
    } else if still_held == 0 && slot.traits == Traits::default() {
        unwind.guard(|| slot.live = None);
        slot.recycle(index, free);
    } else {
        live.holds = still_held;
        return false;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{RuleSet, Runtime};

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
