//! Two lists of slots in one array: the pool entries of 3.x, and the free slots.
//!
//! Entries come first and free slots after them, so `create` turns a free slot into an entry by
//! moving the border.

use std::ops::Range;

/// The border when there is no list of entries, because 2.2 keeps its own.
const CLOSED: usize = usize::MAX;

pub(crate) struct SlotLists {
    indices: Vec<u32>,
    border: usize,
}

impl SlotLists {
    pub(crate) fn with_entries() -> SlotLists {
        SlotLists { indices: Vec::new(), border: 0 }
    }

    pub(crate) fn without_entries() -> SlotLists {
        SlotLists { indices: Vec::new(), border: CLOSED }
    }

    /// The entries of all pools, outermost first.
    #[inline]
    pub(crate) fn entries(&self) -> &[u32] {
        self.indices.get(..self.border).unwrap_or_default()
    }

    pub(crate) fn free_slots(&self) -> &[u32] {
        &self.indices[self.entries().len()..]
    }

    /// Makes the first free slot the last entry.
    #[inline]
    pub(crate) fn enter_free_slot(&mut self) -> Option<u32> {
        let index = *self.indices.get(self.border)?;
        self.border += 1;
        Some(index)
    }

    /// Adds an entry. The free slot in its way moves to the end.
    #[inline]
    pub(crate) fn enter(&mut self, index: u32) {
        let last = self.indices.len();
        self.indices.push(index);
        self.indices.swap(self.border, last);
        self.border += 1;
    }

    /// Later entries move down, and the slots that were freed last fill the gap behind them.
    pub(crate) fn remove_entries(&mut self, entries: Range<usize>) {
        let gap = entries.len();
        let end = self.indices.len();
        self.indices.copy_within(entries.end..self.border, entries.start);
        self.indices.copy_within(self.border.max(end - gap).., self.border - gap);
        self.indices.truncate(end - gap);
        self.border -= gap;
    }

    #[inline]
    pub(crate) fn take_free_slot(&mut self) -> Option<u32> {
        if self.border == self.indices.len() { None } else { self.indices.pop() }
    }

    #[inline]
    pub(crate) fn free_range(&mut self, indices: Range<u32>) {
        self.indices.extend(indices);
    }

    #[inline]
    pub(crate) fn free(&mut self, index: u32) {
        self.indices.push(index);
    }

    /// Makes free slots of the last entries.
    #[inline]
    pub(crate) fn free_entries_from(&mut self, start: usize) {
        self.border = start;
    }

    /// Frees the slots of these entries, which stay until they are removed.
    #[inline]
    pub(crate) fn free_entries(&mut self, entries: Range<usize>) {
        self.indices.extend_from_within(entries);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn free_slots(mut lists: SlotLists) -> Vec<u32> {
        let mut slots: Vec<u32> = std::iter::from_fn(|| lists.take_free_slot()).collect();
        slots.sort_unstable();
        slots
    }

    #[test]
    fn removing_entries_keeps_the_others_in_order_and_every_free_slot() {
        for (entries, free) in (0..6).flat_map(|entries| (0..6).map(move |free| (entries, free))) {
            for (start, end) in (0..=entries).flat_map(|end| (0..=end).map(move |at| (at, end))) {
                let mut lists = SlotLists::with_entries();
                (100..100 + free).for_each(|index| lists.free(index));
                (0..entries).for_each(|index| lists.enter(index));
                lists.remove_entries(start as usize..end as usize);

                assert_eq!(lists.entries(), Vec::from_iter((0..start).chain(end..entries)));
                assert_eq!(free_slots(lists), Vec::from_iter(100..100 + free));
            }
        }
    }

    #[test]
    fn a_free_slot_becomes_an_entry_unless_entries_are_kept_elsewhere() {
        let (mut open, mut closed) = (SlotLists::with_entries(), SlotLists::without_entries());
        open.free(7);
        closed.free(7);
        assert_eq!((open.enter_free_slot(), open.entries()), (Some(7), &[7][..]));
        assert_eq!((closed.enter_free_slot(), closed.entries()), (None, &[][..]));
        assert_eq!((free_slots(open), free_slots(closed)), (vec![], vec![7]));
    }
}
