//! The states that a search has found, numbered from 0 in that order.

use super::state::Key;
use crate::program::Op;
use std::collections::HashSet;

/// A model is several times larger than its key, so only the way to each state is kept.
pub(super) struct Visited {
    keys: HashSet<Key>,
    bytes_in_keys: usize,
    /// For each state: the state from which it was found, and the operation. The first has none.
    arrivals: Vec<Option<(usize, Op)>>,
}

impl Visited {
    pub(super) fn starting_at(key: Key) -> Visited {
        Visited { bytes_in_keys: key.bytes(), keys: HashSet::from([key]), arrivals: vec![None] }
    }

    pub(super) fn len(&self) -> usize {
        self.arrivals.len()
    }

    pub(super) fn contains(&self, key: &Key) -> bool {
        self.keys.contains(key)
    }

    /// Adds the state to which `op` leads from state number `from`, unless it is known.
    pub(super) fn add(&mut self, key: Key, from: usize, op: Op) {
        let bytes = key.bytes();
        if self.keys.insert(key) {
            self.bytes_in_keys += bytes;
            self.arrivals.push(Some((from, op)));
        }
    }

    /// The first way to state `number` that was found.
    pub(super) fn path_to(&self, number: usize) -> Vec<Op> {
        let arrivals =
            std::iter::successors(self.arrivals[number], |&(from, _)| self.arrivals[from]);
        let mut path: Vec<Op> = arrivals.map(|(_, op)| op).collect();
        path.reverse();
        path
    }

    /// About how much memory it holds.
    pub(super) fn bytes(&self) -> usize {
        self.bytes_in_keys
            + self.keys.capacity() * size_of::<Key>()
            + self.arrivals.capacity() * size_of::<Option<(usize, Op)>>()
    }
}
