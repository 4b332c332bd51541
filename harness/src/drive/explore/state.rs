//! A state of the search, and when two are the same.

use crate::program::{Model, Op, introduced};
use std::hash::{Hash, Hasher};

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) model: Model,
    /// How many objects the program has introduced.
    pub(super) introduced: u32,
    /// Each object's pending counter, kept from events alone (`theorem.pending`).
    pub(super) pending: Vec<i64>,
    /// The first way here that was found.
    pub(super) path: Vec<Op>,
}

/// A state's identity, spelled out in full, so that no two states collide.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Key(Vec<u8>);

impl State {
    pub(super) fn new(model: Model) -> State {
        State { model, introduced: 0, pending: Vec::new(), path: Vec::new() }
    }

    pub(super) fn followed_by(&self, op: Op, model: Model, pending: Vec<i64>) -> State {
        let introduced = self.introduced + u32::from(introduced(op).is_some());
        State { model, introduced, pending, path: [&self.path[..], &[op]].concat() }
    }

    /// The future does not depend on the path, and `theorem.pending` ties the counters to the model.
    pub(super) fn key(&self) -> Key {
        let State { model, introduced, pending: _, path: _ } = self;
        let mut key = Key(Vec::with_capacity(256));
        (introduced, model.identity()).hash(&mut key);
        key
    }
}

/// Keeps what it is given. `Hash` gives different bytes for values that differ.
impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is compared whole")
    }
}
