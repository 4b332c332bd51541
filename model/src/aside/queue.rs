//! A set that remembers the order in which its members came. No rule is here.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

#[derive(Clone, Debug)]
pub(crate) struct Queue<T> {
    by_place: BTreeMap<u64, T>,
    places: BTreeMap<T, u64>,
}

impl<T: Copy + Ord> Queue<T> {
    /// Adds `member` at the end, unless it is there already.
    pub(crate) fn push(&mut self, member: T) {
        let end = self.by_place.last_key_value().map_or(0, |(place, _)| place + 1);
        self.by_place.insert(*self.places.entry(member).or_insert(end), member);
    }

    /// Returns whether it was there.
    pub(crate) fn remove(&mut self, member: T) -> bool {
        self.places.remove(&member).and_then(|place| self.by_place.remove(&place)).is_some()
    }

    pub(crate) fn contains(&self, member: T) -> bool {
        self.places.contains_key(&member)
    }

    pub(crate) fn first(&self) -> Option<T> {
        self.iter().next()
    }

    pub(crate) fn after(&self, member: T) -> Option<T> {
        self.by_place.range(self.places.get(&member)? + 1..).next().map(|(_, &next)| next)
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = T> {
        self.by_place.values().copied()
    }
}

impl<T> Default for Queue<T> {
    fn default() -> Queue<T> {
        Queue { by_place: BTreeMap::new(), places: BTreeMap::new() }
    }
}

/// Only the order matters, not the numbers that stand for it.
impl<T: PartialEq> PartialEq for Queue<T> {
    fn eq(&self, other: &Queue<T>) -> bool {
        self.by_place.values().eq(other.by_place.values())
    }
}

impl<T: Eq> Eq for Queue<T> {}

impl<T: Hash> Hash for Queue<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.by_place.len().hash(state);
        self.by_place.values().for_each(|member| member.hash(state));
    }
}
