//! A state of the search, and when two are the same.

use crate::lockstep::Divergence;
use crate::program::{Model, Op, introduced};
use std::hash::{Hash, Hasher};

/// What a transition broke.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Broken {
    /// The theorem with this id.
    Theorem(&'static str),
    /// The agreement of the subject with the model.
    Subject(Divergence),
}

#[derive(Clone, Debug)]
pub(super) struct State {
    pub(super) model: Model,
    /// How many objects the program has introduced.
    pub(super) introduced: u32,
    /// Each object's pending counter, kept from events alone (`theorem.pending`).
    pub(super) pending: Vec<i64>,
    /// The first way here that was found. It is not part of the state's identity.
    pub(super) path: Vec<Op>,
    pub(super) broken: Option<Broken>,
}

impl State {
    pub(super) fn new(model: Model) -> State {
        State { model, introduced: 0, pending: Vec::new(), path: Vec::new(), broken: None }
    }

    pub(super) fn followed_by(&self, op: Op, model: Model, pending: Vec<i64>) -> State {
        let introduced = self.introduced + u32::from(introduced(op).is_some());
        State { model, introduced, pending, path: [&self.path[..], &[op]].concat(), broken: None }
    }

    pub(super) fn broken_by(&self, op: Op, broken: Broken) -> State {
        State { broken: Some(broken), ..self.followed_by(op, self.model.clone(), Vec::new()) }
    }
}

/// Covers all that the future can depend on. That leaves out the times in the ledger, of which only
/// the order matters, and all that is known of a dead object but that it is dead. Pending counters
/// follow from the ledger, or the state is broken.
impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Without the verdict, a subject that ignores an operation would lead to a state already
        // seen, and the search would discard the evidence.
        (self.broken.is_some(), self.introduced, self.model.current_pool()).hash(hasher);
        let unmade = Default::default();
        for id in 0..self.introduced as usize {
            let object = self.model.objects().get(id).unwrap_or(&unmade);
            Some(object).filter(|object| object.count > 0 || !object.made).hash(hasher);
        }
        self.model.ledger().all().for_each(|reference| reference.hash(hasher));
    }
}

/// stateright tells states apart by their hashes, and asks for this only to hold a path.
impl PartialEq for State {
    fn eq(&self, other: &State) -> bool {
        self.path == other.path
    }
}
