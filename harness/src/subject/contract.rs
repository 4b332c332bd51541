//! What an implementation must offer to be held against the model.

use crate::program::{Abilities, Fault, Id, Kind, Op, Setup};
use std::fmt;

/// An implementation under test. One value runs many programs, one after another.
///
/// A panic in any method counts as a divergence. `examples/rc_subject.rs` is a whole subject.
pub trait Subject {
    /// Forgets every object and returns to one empty pool. It may follow a failure or a panic.
    ///
    /// # Errors
    /// Whatever keeps the subject from starting.
    fn start(&mut self, setup: Setup) -> Result<(), Failure>;

    /// Carries out `op` and adds what happened to `seen`, which arrives empty.
    ///
    /// Ids count up from 0 in each program. `on-destroy` may name objects that a destructor has yet to
    /// make.
    ///
    /// # Errors
    /// Whatever keeps the subject from answering.
    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure>;

    /// The object's count: 0 if it is destroyed or yet to be made.
    fn count(&self, id: Id) -> u32;

    /// Fills `counts` with the [`count`](Self::count) of each object from the first on. A short
    /// program asks this after every operation, so a subject may have a quicker way than the default.
    fn counts(&self, counts: &mut [u32]) {
        for (id, count) in (0..).map(Id).zip(counts) {
            *count = self.count(id);
        }
    }

    /// What the subject can be sent. By default, fault-free programs with no [`Extension`](crate::Extension).
    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    /// How many pool entries, child lists, containers, members and services hold the
    /// object, if the subject keeps such a counter.
    fn holder_count(&self, _id: Id) -> Option<u32> {
        None
    }

    /// A live object's parent link, if the subject can tell: `Some(None)` for a node without one.
    fn parent_of(&self, _id: Id) -> Option<Option<Id>> {
        None
    }

    /// A live object's children, oldest first, if the subject can tell.
    fn children_of(&self, _id: Id) -> Option<Vec<Id>> {
        None
    }

    /// How many nested pools are open, if the subject can tell.
    fn pool_depth(&self) -> Option<u32> {
        None
    }

    /// Called after `start` if the program uses [`Extension::Services`](crate::Extension::Services)
    /// and the subject has opted in. `kinds` has each object's class, by id; any past its end is a node.
    ///
    /// # Errors
    /// Whatever keeps the subject from starting its services.
    fn start_services(&mut self, _kinds: &[Kind]) -> Result<(), Failure> {
        Ok(())
    }

    /// Offers the operations that `apply` will be given next, unless a divergence comes first. A
    /// subject that is far away can send them ahead. Its answers must still follow `apply`.
    fn foresee(&mut self, _ops: &mut dyn Iterator<Item = Op>) {}

    /// Called after the last operation of a program.
    ///
    /// # Errors
    /// Whatever goes wrong in the subject's clean-up.
    fn finish(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}

/// What a subject did during one operation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observation {
    /// The objects whose destruction began, in order.
    pub destroyed: Vec<Id>,
    /// The faults, in order.
    pub faults: Vec<Fault>,
    /// Any objects that the subject knows to have changed. They are compared at once, even in a
    /// program so large that not every object is.
    pub changed: Vec<Id>,
}

/// A subject's failure to give an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// What happened, as it reads after "the subject": "exited with status 3".
    pub what: String,
    /// The end of what the subject wrote to standard error, if it is a process.
    pub last_words: String,
}

impl Failure {
    /// A failure without last words.
    pub fn new(what: impl Into<String>) -> Failure {
        Failure { what: what.into(), last_words: String::new() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the subject {}", self.what)
    }
}

impl std::error::Error for Failure {}
