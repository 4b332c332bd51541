//! A container's items: an ordered list with duplicates, whose `erase` is amortized O(1).
//!
//! A short list is searched. A long one erases lazily: erasing always takes the first occurrence,
//! so it is enough to know how many occurrences of each item are gone.

use std::collections::HashMap;

/// Up to this length, a search is quicker than a hash.
const SHORT: usize = 32;

/// What a purge leaves in an item's place until it is over. No slot has this index.
const PURGED: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Occurrences {
    listed: u32,
    /// The first this many occurrences in `order` no longer count.
    erased: u32,
}

#[derive(Default)]
pub(crate) struct ItemList {
    order: Vec<u32>,
    /// Either empty, or a count of every item in `order`.
    occurrences: HashMap<u32, Occurrences>,
    /// The sum of every item's `erased`.
    erased: usize,
}

impl ItemList {
    pub(crate) fn push(&mut self, item: u32) {
        self.order.push(item);
        if !self.occurrences.is_empty() {
            self.occurrences.entry(item).or_default().listed += 1;
        }
    }

    /// Whether the list is best searched. If not, this sees to it that its items are counted.
    fn is_searched(&mut self) -> bool {
        if self.occurrences.is_empty() {
            if self.order.len() <= SHORT {
                return true;
            }
            for &listed in &self.order {
                self.occurrences.entry(listed).or_default().listed += 1;
            }
        }
        false
    }

    pub(crate) fn contains(&mut self, item: u32) -> bool {
        if self.is_searched() {
            return self.order.contains(&item);
        }
        self.occurrences.get(&item).is_some_and(|of_item| of_item.erased < of_item.listed)
    }

    /// Removes the first occurrence of `item`, and says whether there was one.
    pub(crate) fn erase(&mut self, item: u32) -> bool {
        if self.is_searched() {
            let Some(position) = self.order.iter().position(|&listed| listed == item) else {
                return false;
            };
            self.order.remove(position);
            return true;
        }
        match self.occurrences.get_mut(&item) {
            Some(of_item) if of_item.erased < of_item.listed => of_item.erased += 1,
            _ => return false,
        }
        self.erased += 1;
        if self.erased > self.order.len() / 2 {
            self.compact();
        }
        true
    }

    /// Removes the first item from `from` on that `is_unused`, and returns it with its position.
    /// If there is none, the purge is over. The list is [`compact`](Self::compact) when a purge
    /// begins, and nothing else changes it meanwhile.
    pub(crate) fn purge_next(
        &mut self,
        from: usize,
        mut is_unused: impl FnMut(u32) -> bool,
    ) -> Option<(usize, u32)> {
        let Some(position) = (from..self.order.len()).find(|&at| is_unused(self.order[at])) else {
            self.order.retain(|&item| item != PURGED);
            self.occurrences = HashMap::new();
            return None;
        };
        let item = std::mem::replace(&mut self.order[position], PURGED);
        if let Some(of_item) = self.occurrences.get_mut(&item) {
            of_item.listed -= 1;
        }
        Some((position, item))
    }

    pub(crate) fn iter(&self) -> Cursor<'_> {
        Cursor { rest: self.order.iter(), occurrences: &self.occurrences, passed: HashMap::new() }
    }

    /// The plain list, with nothing erased in it.
    pub(crate) fn compact(&mut self) -> &mut Vec<u32> {
        if !self.occurrences.is_empty() {
            let length = self.order.len();
            self.order.retain(|item| {
                let of_item = self.occurrences.get_mut(item).expect("every item is counted");
                let is_erased = of_item.erased > 0;
                if is_erased {
                    of_item.erased -= 1;
                }
                !is_erased
            });
            self.erased = 0;
            self.occurrences.clear();
            // Clearing costs the table's capacity, which must not stay at its peak.
            self.occurrences.shrink_to(length.saturating_mul(2));
        }
        &mut self.order
    }
}

pub(crate) struct Cursor<'a> {
    rest: std::slice::Iter<'a, u32>,
    occurrences: &'a HashMap<u32, Occurrences>,
    /// How many occurrences have gone by, of each item that has erased ones.
    passed: HashMap<u32, u32>,
}

impl Iterator for Cursor<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        for &item in &mut self.rest {
            let erased = self.occurrences.get(&item).map_or(0, |of_item| of_item.erased);
            if erased == 0 {
                return Some(item);
            }
            let passed = self.passed.entry(item).or_default();
            *passed += 1;
            if *passed > erased {
                return Some(item);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn erased_items_do_not_pile_up() {
        let mut items = ItemList::default();
        (0..100).for_each(|item| items.push(item));
        let mut compactions = 0;
        for item in 100..10_100 {
            items.push(item);
            assert!(items.erase(item - 100));
            assert!(items.order.len() <= 202);
            compactions += usize::from(items.occurrences.is_empty());
        }
        assert!(items.iter().eq(10_000..10_100));
        assert!(compactions <= 100, "a compaction is paid for by the erasures before it");
    }
}
