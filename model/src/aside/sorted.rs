//! A sorted map that is quick to search and to copy while it is small. No rule is here.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// With more entries than this, a tree is quicker than shifting a list.
const FEW: usize = 96;

/// The entries are all in `few`, or all in `many`.
#[derive(Clone, Debug)]
pub(crate) struct Sorted<K, V> {
    few: Vec<(K, V)>,
    many: BTreeMap<K, V>,
}

impl<K: Copy + Ord, V: Copy> Sorted<K, V> {
    pub(crate) fn len(&self) -> usize {
        self.few.len() + self.many.len()
    }

    /// The key must be new.
    pub(crate) fn insert(&mut self, key: K, value: V) {
        if self.few.len() == FEW {
            self.many.extend(std::mem::take(&mut self.few));
        }
        if self.many.is_empty() {
            self.few.insert(self.position(key), (key, value));
        } else {
            self.many.insert(key, value);
        }
    }

    pub(crate) fn remove(&mut self, key: K) -> Option<V> {
        let position = self.position(key);
        match self.few.get(position) {
            Some(&(found, _)) if found == key => Some(self.few.remove(position).1),
            _ => self.many.remove(&key),
        }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = V> {
        self.few.iter().map(|&(_, value)| value).chain(self.many.values().copied())
    }

    /// The values of these keys, in order.
    #[inline(always)]
    pub(crate) fn range(&self, keys: RangeInclusive<K>) -> impl DoubleEndedIterator<Item = V> {
        let rest = &self.few[self.position(*keys.start())..];
        let few = &rest[..rest.iter().take_while(|(key, _)| key <= keys.end()).count()];
        let many = if self.many.is_empty() { Default::default() } else { self.many.range(keys) };
        few.iter().map(|&(_, value)| value).chain(many.map(|(_, &value)| value))
    }

    fn position(&self, key: K) -> usize {
        self.few.partition_point(|&(other, _)| other < key)
    }
}

impl<K, V> Default for Sorted<K, V> {
    fn default() -> Self {
        Sorted { few: Vec::new(), many: BTreeMap::new() }
    }
}
