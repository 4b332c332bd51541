//! The breadth-first search.

use super::bounds::Bounds;
use super::state::{Key, State};
use super::theorem::{Snapshot, Theorem, update_pending};
use crate::lockstep::{Divergence, Lockstep};
use crate::program::{Op, Program, RuleSet, Setup};
use crate::subject::Subject;
use std::collections::{HashSet, VecDeque};
use std::panic::resume_unwind;
use std::thread;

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

/// What a transition broke.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Broken {
    /// The theorem with this id.
    Theorem(&'static str),
    /// The agreement of the subject with the model.
    Subject(Divergence),
}

/// The states that the cores share out at a time. It bounds the memory for successors.
const BATCH: usize = 2048;

/// Visits every state within `bounds`, on all cores, until one breaks a theorem or the subject.
pub fn explore<S: Subject>(
    rule_set: RuleSet,
    bounds: Bounds,
    theorems: &[Theorem],
    make: impl Fn() -> S + Send + Sync + 'static,
) -> Exploration {
    let setup = Setup { rule_set, max_count: bounds.count };
    let search = Search { setup, bounds, theorems, make };
    let start = State::new(setup.model());
    let mut seen = HashSet::from([start.key()]);
    let mut queue = VecDeque::from([start]);
    let mut transitions = 0;
    while !queue.is_empty() {
        let batch: Vec<State> = queue.drain(..queue.len().min(BATCH)).collect();
        for Expansion { checked, successors, refutation } in search.expand_all(&batch, &seen) {
            transitions += checked;
            if refutation.is_some() {
                return Exploration { states: seen.len() as u64, transitions, refutation };
            }
            for (key, state) in successors {
                if seen.insert(key) {
                    queue.push_back(state);
                }
            }
        }
    }
    Exploration { states: seen.len() as u64, transitions, refutation: None }
}

struct Search<'a, F> {
    setup: Setup,
    bounds: Bounds,
    theorems: &'a [Theorem],
    make: F,
}

/// The transitions out of one state, up to the first that breaks something.
#[derive(Default)]
struct Expansion {
    checked: u64,
    /// Those within the bounds that had not been seen.
    successors: Vec<(Key, State)>,
    refutation: Option<(Program, Broken)>,
}

impl<S: Subject, F: Fn() -> S + Sync> Search<'_, F> {
    /// In the order of `states`, so that the result does not depend on the number of cores.
    fn expand_all(&self, states: &[State], seen: &HashSet<Key>) -> Vec<Expansion> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let expand_share = |share: &[State]| -> Vec<Expansion> {
            share.iter().map(|state| self.expand(state, seen)).collect()
        };
        thread::scope(|scope| {
            let shares = states.chunks(states.len().div_ceil(cores));
            let workers: Vec<_> = shares.map(|share| scope.spawn(|| expand_share(share))).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            joined.flat_map(|done| done.unwrap_or_else(|panic| resume_unwind(panic))).collect()
        })
    }

    fn expand(&self, from: &State, seen: &HashSet<Key>) -> Expansion {
        let mut expansion = Expansion::default();
        for op in self.bounds.operations(from) {
            expansion.checked += 1;
            match self.advance(from, op) {
                Ok(to) if self.bounds.contain(&to.model) => {
                    let key = to.key();
                    if !seen.contains(&key) {
                        expansion.successors.push((key, to));
                    }
                }
                Ok(_) => {}
                Err(broken) => {
                    let path = from.path.iter().copied().chain([op]);
                    expansion.refutation = Some((Program::new(self.setup, path), broken));
                    break;
                }
            }
        }
        expansion
    }

    fn advance(&self, from: &State, op: Op) -> Result<State, Broken> {
        let mut subject = (self.make)();
        let lockstep = Lockstep::resume(self.setup, &from.path, from.model.clone(), &mut subject);
        let mut lockstep = lockstep.map_err(Broken::Subject)?;
        let mut pending = from.pending.clone();
        let mut refuted = None;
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
        if let Some(theorem) = refuted {
            return Err(Broken::Theorem(theorem.id));
        }
        compared.and_then(|()| lockstep.finish()).map_err(Broken::Subject)?;
        Ok(from.followed_by(op, lockstep.model, pending))
    }
}
