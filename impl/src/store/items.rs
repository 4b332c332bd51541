//! A container's items: an ordered list with duplicates, whose `erase` is amortized O(1).
//!
//! A short list is searched. A long one gets an index, and erasing from it leaves a gap.

use super::hashing::Spread;
use super::releases::{Bookmark, ReleaseLog};
use std::collections::{BTreeSet, HashMap};
use std::iter::successors;

/// Up to this length, searching and closing up is quicker than keeping an index.
const SHORT: usize = 512;

/// What is left in the place of an item. No slot has this index.
const GAP: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct ItemList {
    order: Vec<u32>,
    gaps: usize,
    /// How many of the gaps are at the front.
    leading_gaps: usize,
    index: Option<Box<Index>>,
}

/// Chains the positions of each item, for as much of the list as `next` is long.
#[derive(Default)]
struct Index {
    /// The first and the last position of each chain.
    ends: HashMap<u32, (usize, usize), Spread>,
    /// By position. The last of a chain names itself.
    next: Vec<usize>,
    /// A purge has found each item before this position in use.
    scanned: usize,
    /// The positions of those that have lost a reference since, up to `read`.
    suspects: BTreeSet<usize>,
    read: Bookmark,
}

impl Index {
    fn first_position(&mut self, order: &[u32], item: u32) -> Option<usize> {
        for (position, &listed) in order.iter().enumerate().skip(self.next.len()) {
            self.next.push(position);
            let (_, last) = self.ends.entry(listed).or_insert((position, position));
            self.next[std::mem::replace(last, position)] = position;
        }
        let (first, last) = self.ends.get_mut(&item)?;
        while order[*first] == GAP && first != last {
            *first = self.next[*first];
        }
        (order[*first] == item).then_some(*first)
    }

    /// The next position from `from` on that a purge has to look at.
    fn next_suspect(&mut self, order: &[u32], from: usize, log: &mut ReleaseLog) -> Option<usize> {
        let released = log.since(self.read).unwrap_or_else(|| {
            self.scanned = 0;
            &[]
        });
        for &item in released {
            let first = self.first_position(order, item);
            let chain = successors(first, |&at| Some(self.next[at]).filter(|&next| next != at));
            self.suspects.extend(chain);
        }
        self.read = log.bookmark(order.len());
        let suspect = self.suspects.range(from..).next().copied();
        let position = suspect.unwrap_or(usize::MAX).min(self.scanned.max(from));
        self.suspects.remove(&position);
        self.scanned += usize::from(position == self.scanned && position < order.len());
        (position < order.len()).then_some(position)
    }

    fn clear(&mut self) {
        self.scanned = 0;
        self.suspects.clear();
        // Clearing costs the table's capacity, which must not stay at its peak.
        self.ends.clear();
        self.ends.shrink_to(self.next.len().saturating_mul(2));
        self.next.clear();
    }
}

/// `position`, in blocks that the compiler compares at once.
#[inline]
fn search(order: &[u32], item: u32) -> Option<usize> {
    const BLOCK: usize = 16;
    let lacks_item = |block: &&[u32; BLOCK]| block.iter().fold(true, |all, &it| all & (it != item));
    let passed = order.as_chunks().0.iter().take_while(lacks_item).count() * BLOCK;
    Some(passed + order[passed..].iter().position(|&listed| listed == item)?)
}

impl ItemList {
    /// Outside a purge, no list is all gaps.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    #[inline]
    pub(crate) fn push(&mut self, item: u32) {
        self.order.push(item);
    }

    /// A list with an index is long, since it shrinks only when it is compacted.
    fn is_short(&self) -> bool {
        self.order.len() <= SHORT
    }

    #[inline]
    fn first_position(&mut self, item: u32) -> Option<usize> {
        if self.is_short() {
            return search(&self.order, item);
        }
        // A queue needs no index.
        if self.order.get(self.leading_gaps) == Some(&item) {
            return Some(self.leading_gaps);
        }
        self.index.get_or_insert_default().first_position(&self.order, item)
    }

    pub(crate) fn contains(&mut self, item: u32) -> bool {
        self.first_position(item).is_some()
    }

    /// Removes the first occurrence of `item`, and says whether there was one.
    #[inline]
    pub(crate) fn erase(&mut self, item: u32) -> bool {
        let Some(position) = self.first_position(item) else { return false };
        if self.is_short() {
            self.order.remove(position);
            return true;
        }
        self.leave_gap(position);
        if self.gaps > self.order.len() / 2 {
            self.compact();
        }
        true
    }

    fn leave_gap(&mut self, position: usize) -> u32 {
        let item = std::mem::replace(&mut self.order[position], GAP);
        self.gaps += 1;
        self.leading_gaps +=
            self.order[self.leading_gaps..].iter().take_while(|&&it| it == GAP).count();
        item
    }

    /// Removes the first item from `from` on that `is_unused`, and returns it with its position.
    /// If there is none, the purge is over. Nothing else changes the list during a purge. Of a long
    /// list it asks only about the items that are new, or that `log` shows to have been released.
    pub(crate) fn purge_next(
        &mut self,
        mut from: usize,
        log: &mut ReleaseLog,
        mut is_unused: impl FnMut(u32) -> bool,
    ) -> Option<(usize, u32)> {
        while let Some(position) = self.next_to_ask_about(from, log) {
            if self.order[position] != GAP && is_unused(self.order[position]) {
                return Some((position, self.leave_gap(position)));
            }
            from = position + 1;
        }
        if self.is_short() || self.gaps > self.order.len() / 2 {
            self.compact();
        }
        None
    }

    #[inline]
    fn next_to_ask_about(&mut self, from: usize, log: &mut ReleaseLog) -> Option<usize> {
        if self.is_short() {
            return (from < self.order.len()).then_some(from);
        }
        self.index.get_or_insert_default().next_suspect(&self.order, from, log)
    }

    #[inline]
    pub(crate) fn iter(&self) -> Cursor<'_> {
        Cursor(self.order[self.leading_gaps..].iter())
    }

    /// The plain list, with no gaps and nothing indexed.
    #[inline]
    pub(crate) fn compact(&mut self) -> &mut Vec<u32> {
        if std::mem::take(&mut self.gaps) != 0 {
            self.order.retain(|&item| item != GAP);
            self.leading_gaps = 0;
        }
        if let Some(index) = self.index.as_mut().filter(|it| !it.next.is_empty() || it.scanned != 0)
        {
            index.clear();
        }
        &mut self.order
    }

    pub(crate) fn check(&self) {
        assert_eq!(self.gaps, self.order.len() - self.iter().count(), "the number of gaps");
        let leading_gaps = self.order.iter().take_while(|&&item| item == GAP).count();
        assert_eq!(self.leading_gaps, leading_gaps, "the number of gaps at the front");
        let most_gaps = if self.is_short() { 0 } else { self.order.len() / 2 };
        assert!(self.gaps <= most_gaps, "gaps pile up");
        let Some(index) = &self.index else { return };
        assert!(index.next.len().max(index.scanned) <= self.order.len(), "the index is stale");
        let mut chained = 0;
        for (&item, &(first, _)) in &index.ends {
            let chain = successors(Some(first), |&at| Some(index.next[at]).filter(|&it| it != at));
            for listed in chain.map(|at| self.order[at]).filter(|&listed| listed != GAP) {
                assert_eq!(listed, item, "an item is in the chain of another");
                chained += 1;
            }
        }
        let indexed = Cursor(self.order[..index.next.len()].iter());
        assert_eq!(chained, indexed.count(), "an item is in no chain");
    }
}

#[derive(Default)]
pub(crate) struct Cursor<'a>(std::slice::Iter<'a, u32>);

impl Iterator for Cursor<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.0.find(|&&item| item != GAP).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn erased_items_do_not_pile_up() {
        let mut items = ItemList::default();
        (0..1000).for_each(|item| items.push(item));
        let mut compactions = 0;
        for item in 1000..11_000 {
            items.push(item);
            assert!(items.erase(item - 1000));
            assert!(items.order.len() <= 2002);
            compactions += usize::from(items.gaps == 0);
        }
        assert!(items.iter().eq(10_000..11_000));
        assert!(compactions <= 10, "a compaction is paid for by the erasures before it");
    }

    #[test]
    fn short_and_long_lists_behave_like_a_vector() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut items, mut expected) = (ItemList::default(), Vec::new());
        for length in [3 * SHORT, 0, SHORT + 1, SHORT - 9, 2 * SHORT, SHORT] {
            while expected.len() != length {
                let item = random.u32(..300);
                if random.u8(..4) < if expected.len() < length { 3 } else { 1 } {
                    items.push(item);
                    expected.push(item);
                } else {
                    let item =
                        expected.get(item as usize % 7).filter(|_| random.bool()).unwrap_or(&item);
                    let (item, position) = (*item, expected.iter().position(|it| it == item));
                    assert_eq!(items.erase(item), position.map(|at| expected.remove(at)).is_some());
                }
                assert!(items.iter().eq(expected.iter().copied()));
                assert_eq!(items.is_empty(), expected.is_empty());
            }

            items.compact();
            let (mut from, mut purged) = (0, 0);
            while let Some((position, item)) =
                items.purge_next(from, &mut ReleaseLog::default(), |_| random.u8(..8) == 0)
            {
                assert_eq!(expected.remove(position - purged), item);
                assert_eq!(items.contains(item), expected.contains(&item));
                (from, purged) = (position + 1, purged + 1);
            }
            assert!(items.iter().eq(expected.iter().copied()));
        }
    }

    #[test]
    fn a_purge_asks_only_about_what_is_new_or_was_released() {
        let (mut items, mut log) = (ItemList::default(), ReleaseLog::default());
        let rounds = 20_000;
        let mut questions = 0;
        for round in 0..rounds {
            // Each round adds two items, and gives up one of those from half as long ago.
            let unused = round / 2 * 2;
            items.push(2 * round);
            items.push(2 * round + 1);
            let is_listed = items.contains(unused);
            log.note(&[unused]);
            let (mut from, mut purged) = (0, Vec::new());
            while let Some((position, item)) = items.purge_next(from, &mut log, |item| {
                questions += 1;
                item == unused
            }) {
                from = position + 1;
                purged.push(item);
            }
            assert_eq!(purged, Vec::from_iter(is_listed.then_some(unused)));
        }
        assert!(questions < 20 * rounds, "{questions}");
    }
}
