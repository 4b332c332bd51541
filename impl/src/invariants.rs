//! What holds of the store between any two operations.

use crate::runtime::Runtime;
use crate::store::V2_2Entry;

impl<T> Runtime<T> {
    /// For the project's own tests. It takes time in proportion to the size of the store.
    ///
    /// # Panics
    /// If the store is inconsistent, which is a defect of the runtime.
    #[doc(hidden)]
    pub fn check_invariants(&self) {
        self.check_nothing_is_in_progress();
        self.slab.check_slots();
        self.slab.check_links();
        self.extras.check(&self.slab);
        self.check_pools();
        self.check_holds();
        self.mailbox.check();
    }

    fn check_nothing_is_in_progress(&self) {
        assert!(self.tasks.is_empty() && self.linked_tasks == 0, "a task is left over");
        assert!(
            self.dying.is_empty() && self.unborn.is_empty(),
            "an object is half dead or half made"
        );
        assert!(self.faults.is_empty() && self.unwind.0.is_none(), "a fault was not reported");
        assert!(!self.losing, "autoreleases are still being lost");
        self.removals.check_idle();
    }

    fn check_pools(&self) {
        let (entries, v2_2_entries) = (self.slab.lists.entries().len(), self.v2_2.len());
        let unused = if self.is_v2_2() { entries } else { v2_2_entries };
        assert_eq!(unused, 0, "the other version's pools have entries");
        assert!(self.marks.is_sorted(), "the pools are out of order");
        assert!(self.current_mark() <= entries + v2_2_entries, "a pool starts past the entries");
        self.v2_2.check();
    }

    /// Each object's number of holders is the number of places that refer to it, and all those
    /// places refer to live objects.
    fn check_holds(&self) {
        let mut holds = vec![0; self.slab.slots.len()];
        let mut count = |index: u32| holds[index as usize] += 1;
        self.slab.lists.entries().iter().copied().for_each(&mut count);
        for entry in self.v2_2.entries() {
            match entry {
                V2_2Entry::Object { index, .. } => count(*index),
                V2_2Entry::Orphans(children) => children.iter().copied().for_each(&mut count),
                V2_2Entry::ChildList(_) | V2_2Entry::Blank => {}
            }
        }
        for (slot, index) in self.slab.slots.iter().zip(0..) {
            if self.slab.parent(index).is_some() {
                count(index);
            }
            self.extras.fields(slot.attachments).for_each(|(_, value)| count(value));
            if let Some(extra) = self.extras.of(slot.attachments) {
                extra.items.iter().for_each(&mut count);
                extra.keys.iter().for_each(|(_, value)| count(value));
            }
        }
        for ((slot, found), index) in self.slab.slots.iter().zip(holds).zip(0..) {
            let counted = slot.live.as_ref().map_or(0, |live| live.counts.holds());
            assert_eq!(counted, found, "the holders of slot {index} are miscounted");
        }
    }
}
