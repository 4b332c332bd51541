//! The breadth-first search.

use super::bounds::Bounds;
use super::state::{Broken, State};
use super::theorem::{Snapshot, Theorem, update_pending};
use crate::lockstep::Lockstep;
use crate::program::{Op, Program, RuleSet, Setup};
use crate::subject::Subject;
use stateright::{Checker, HasDiscoveries, Property};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// What a search found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exploration {
    /// The distinct states within the bounds. Fewer, if a refutation ended the search.
    pub states: u64,
    /// The transitions that were checked, those that leave the bounds included.
    pub transitions: u64,
    /// A program that refutes a theorem or the subject, and what it breaks.
    pub refutation: Option<(Program, Broken)>,
}

/// Visits every state within `bounds`, on all cores, until one breaks a theorem or the subject.
pub fn explore<S: Subject>(
    rule_set: RuleSet,
    bounds: Bounds,
    theorems: &[Theorem],
    make: impl Fn() -> S + Send + Sync + 'static,
) -> Exploration {
    let setup = Setup { rule_set, max_count: bounds.count };
    let transitions = Arc::new(AtomicU64::new(0));
    let search = Search {
        setup,
        bounds,
        theorems: theorems.to_vec(),
        make,
        transitions: Arc::clone(&transitions),
    };
    let checker = stateright::Model::checker(search)
        .threads(std::thread::available_parallelism().map_or(1, usize::from))
        .finish_when(HasDiscoveries::AnyFailures)
        .spawn_bfs()
        .join();
    let (states, transitions) =
        (checker.unique_state_count() as u64, transitions.load(Ordering::Relaxed));
    let refutation = checker.discovery(INTACT).and_then(|path| {
        let State { path, broken, .. } = path.last_state().clone();
        Some((Program::new(setup, path), broken?))
    });
    Exploration { states, transitions, refutation }
}

const INTACT: &str = "every theorem holds and the subject agrees";

struct Search<F> {
    setup: Setup,
    bounds: Bounds,
    theorems: Vec<Theorem>,
    make: F,
    /// Relaxed: it is read after the threads are joined.
    transitions: Arc<AtomicU64>,
}

impl<S: Subject, F: Fn() -> S> Search<F> {
    fn advance(&self, from: &State, op: Op) -> Result<State, Broken> {
        let mut subject = (self.make)();
        let lockstep = Lockstep::resume(self.setup, &from.path, from.model.clone(), &mut subject);
        let mut lockstep = lockstep.map_err(Broken::Subject)?;
        let (mut pending, mut refuted) = (from.pending.clone(), None);
        let mut check = |model: &_, events: &[_], finished| {
            update_pending(&mut pending, events);
            let snapshot = Snapshot { before: &from.model, op, model, finished, pending: &pending };
            refuted = refuted
                .or_else(|| self.theorems.iter().find(|theorem| !(theorem.holds)(&snapshot)));
        };
        // A step without events changes nothing that the next snapshot does not show as well.
        let compared = lockstep.step_watched(op, |model, events| {
            if !events.is_empty() {
                check(model, events, false);
            }
        });
        check(&lockstep.model, &[], true);
        refuted.map_or(Ok(()), |theorem| Err(Broken::Theorem(theorem.id)))?;
        compared.and_then(|()| lockstep.finish()).map_err(Broken::Subject)?;
        Ok(from.followed_by(op, lockstep.model, pending))
    }
}

impl<S: Subject, F: Fn() -> S> stateright::Model for Search<F> {
    type State = State;
    type Action = Op;

    fn init_states(&self) -> Vec<State> {
        vec![State::new(self.setup.model())]
    }

    fn actions(&self, state: &State, ops: &mut Vec<Op>) {
        if state.broken.is_none() {
            self.bounds.operations(state, ops);
        }
    }

    fn next_state(&self, from: &State, op: Op) -> Option<State> {
        self.transitions.fetch_add(1, Ordering::Relaxed);
        Some(self.advance(from, op).unwrap_or_else(|broken| from.broken_by(op, broken)))
    }

    fn within_boundary(&self, state: &State) -> bool {
        state.broken.is_some() || self.bounds.contain(&state.model)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always(INTACT, |_, state: &State| state.broken.is_none())]
    }
}
