//! A state of the search, and when two are the same.

use crate::program::{Id, Kind, Kinds, Model, Op, introduced, roles};
use std::collections::BTreeSet;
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

impl Key {
    pub(super) fn bytes(&self) -> usize {
        self.0.capacity()
    }
}

impl State {
    pub(super) fn new(model: Model) -> State {
        State { model, introduced: 0, pending: Vec::new(), path: Vec::new() }
    }

    pub(super) fn followed_by(&self, op: Op, model: Model, pending: Vec<i64>) -> State {
        let introduced = self.introduced + u32::from(introduced(op).is_some());
        State { model, introduced, pending, path: [&self.path[..], &[op]].concat() }
    }

    /// Whether `op` would use an object both as an action and as a node, which no scenario can.
    pub(super) fn clashes_with(&self, op: Op) -> bool {
        let mut kinds = Kinds::of(self.path.iter().copied());
        kinds.note(op).is_err()
    }

    /// The future depends on the path only through the objects' kinds, and only if there are
    /// actions. `theorem.pending` ties the counters to the model.
    pub(super) fn key(&self, has_actions: bool) -> Key {
        let State { model, introduced, pending: _, path } = self;
        let mut key = Key(Vec::with_capacity(256));
        (introduced, model.identity()).hash(&mut key);
        if has_actions {
            let uses = path.iter().flat_map(|&op| roles(op));
            let is_action: BTreeSet<(Id, bool)> =
                uses.map(|(id, kind)| (id, kind == Kind::Action)).collect();
            is_action.hash(&mut key);
        }
        key.0.shrink_to_fit();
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
