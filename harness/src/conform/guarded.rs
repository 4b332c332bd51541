//! A subject whose constructor and `Drop` are under test too.

use super::panics::{attempt, failure_of};
use crate::program::{Abilities, Id, Kind, Op, Setup};
use crate::subject::{Failure, Observation, Subject};

/// Makes a subject as each program starts and drops it as the program ends, so that a panic in
/// either belongs to that program.
pub(super) struct Guarded<'a, S> {
    make: &'a dyn Fn() -> S,
    abilities: Abilities,
    subject: Option<S>,
}

/// What the subjects from `make` can be sent.
pub(super) fn abilities_of<S: Subject>(make: &dyn Fn() -> S) -> Result<Abilities, Failure> {
    let subject = attempt(make).map_err(failure_of("its constructor"))?;
    let abilities = attempt(|| subject.abilities()).map_err(failure_of("`abilities`"));
    // No program has started, so there is none to blame. The first will drop a subject too.
    _ = attempt(|| drop(subject));
    abilities
}

impl<'a, S> Guarded<'a, S> {
    pub(super) fn new(make: &'a dyn Fn() -> S, abilities: &Abilities) -> Self {
        Guarded { make, abilities: abilities.clone(), subject: None }
    }

    /// Drops the subject, if there is one.
    pub(super) fn close(&mut self) -> Result<(), Failure> {
        attempt(|| drop(self.subject.take())).map_err(failure_of("`Drop`"))
    }

    fn started(&mut self) -> &mut S {
        self.subject.as_mut().expect("a program begins with `start`")
    }
}

impl<S> Drop for Guarded<'_, S> {
    fn drop(&mut self) {
        // A subject is left only by a program that has failed already.
        _ = self.close();
    }
}

impl<S: Subject> Subject for Guarded<'_, S> {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        _ = self.close();
        let subject = attempt(self.make).map_err(failure_of("its constructor"))?;
        self.subject.insert(subject).start(setup)
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.started().apply(op, seen)
    }

    fn count(&self, id: Id) -> u32 {
        self.subject.as_ref().map_or(0, |subject| subject.count(id))
    }

    fn counts(&self, counts: &mut [u32]) {
        match &self.subject {
            Some(subject) => subject.counts(counts),
            None => counts.fill(0),
        }
    }

    fn abilities(&self) -> Abilities {
        self.subject.as_ref().map_or_else(|| self.abilities.clone(), S::abilities)
    }

    fn holder_count(&self, id: Id) -> Option<u32> {
        self.subject.as_ref()?.holder_count(id)
    }

    fn parent_of(&self, id: Id) -> Option<Option<Id>> {
        self.subject.as_ref()?.parent_of(id)
    }

    fn children_of(&self, id: Id) -> Option<Vec<Id>> {
        self.subject.as_ref()?.children_of(id)
    }

    fn pool_depth(&self) -> Option<u32> {
        self.subject.as_ref()?.pool_depth()
    }

    fn start_services(&mut self, kinds: &[Kind]) -> Result<(), Failure> {
        self.started().start_services(kinds)
    }

    fn foresee(&mut self, ops: &mut dyn Iterator<Item = Op>) {
        self.started().foresee(ops);
    }

    fn finish(&mut self) -> Result<(), Failure> {
        self.started().finish()?;
        self.close()
    }
}
