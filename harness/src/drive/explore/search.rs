//! The breadth-first search.

use super::alphabet::Alphabet;
use super::bounds::Bounds;
use super::exploration::{Broken, Exploration};
use super::state::{Key, State};
use super::theorem::Theorem;
use super::transition::Transition;
use crate::program::{Edition, Op, Program, RuleSet, Setup, destroyed};
use crate::subject::Subject;
use std::collections::{HashSet, VecDeque};
use std::panic::resume_unwind;
use std::thread;

/// The states that the cores share out at a time. It bounds the memory for successors.
const BATCH: usize = 2048;

/// Visits every state within `bounds`, on all cores, until one breaks a theorem or the subject. It
/// follows only the transitions that the subject can be sent.
///
/// No subject is sent one of [`Alphabet::SERVICES`]: for those this is [`explore_model`].
pub fn explore<S: Subject>(
    rule_set: RuleSet,
    bounds: Bounds,
    theorems: &[Theorem],
    make: impl Fn() -> S + Send + Sync + 'static,
) -> Exploration {
    if Alphabet::SERVICES.contains(&bounds.alphabet) {
        return explore_model(rule_set.edition(), bounds, theorems);
    }
    let setup = Setup { max_count: bounds.count, ..Setup::new(rule_set) };
    search(setup, bounds, |from, op| {
        Transition::new(from, op, theorems).with_subject(setup, &mut make())
    })
}

/// Visits every state of the model within `bounds`, on all cores, until one breaks a theorem.
pub fn explore_model(edition: Edition, bounds: Bounds, theorems: &[Theorem]) -> Exploration {
    let setup = Setup { max_count: bounds.count, ..Setup::of(edition) };
    let found =
        search(setup, bounds, |from, op| Transition::new(from, op, theorems).on_model().map(Some));
    Exploration { withheld: found.transitions, ..found }
}

/// Where an operation leads, or `None` if it is withheld.
type Outcome = Result<Option<State>, Broken>;

fn search(
    setup: Setup,
    bounds: Bounds,
    advance: impl Fn(&State, Op) -> Outcome + Sync,
) -> Exploration {
    let search = Search { setup, bounds, templates: bounds.alphabet.templates(), advance };
    let start = State::new(setup.model());
    let mut seen = HashSet::from([start.key(bounds.has_actions())]);
    let mut queue = VecDeque::from([start]);
    let mut found = Exploration { states: 0, transitions: 0, withheld: 0, refutation: None };
    let mut has_freed = false;
    while !queue.is_empty() {
        let batch: Vec<State> = queue.drain(..queue.len().min(BATCH)).collect();
        for expansion in search.expand_all(&batch, &seen) {
            found.transitions += expansion.checked;
            found.withheld += expansion.withheld;
            has_freed |= expansion.has_freed;
            if expansion.refutation.is_some() {
                return Exploration {
                    states: seen.len() as u64,
                    refutation: expansion.refutation,
                    ..found
                };
            }
            for (key, state) in expansion.successors {
                if seen.insert(key) {
                    queue.push_back(state);
                }
            }
        }
    }
    if !has_freed {
        found.refutation = Some((Program::new(setup, []), Broken::NothingDestroyed));
    }
    Exploration { states: seen.len() as u64, ..found }
}

struct Search<F> {
    setup: Setup,
    bounds: Bounds,
    templates: Vec<Op>,
    advance: F,
}

/// The transitions out of one state, up to the first that breaks something.
#[derive(Default)]
struct Expansion {
    checked: u64,
    withheld: u64,
    /// Whether a count reached zero in one that the subject was sent.
    has_freed: bool,
    /// Those within the bounds that had not been seen.
    successors: Vec<(Key, State)>,
    refutation: Option<(Program, Broken)>,
}

impl<F: Fn(&State, Op) -> Outcome + Sync> Search<F> {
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
        for op in self.bounds.operations(&self.templates, from) {
            expansion.checked += 1;
            match (self.advance)(from, op) {
                Ok(Some(to)) => {
                    let is_delete = matches!(op, Op::Delete(_));
                    expansion.has_freed |=
                        !is_delete && destroyed(to.model.events()).next().is_some();
                    if self.bounds.contain(&to.model) {
                        let key = to.key(self.bounds.has_actions());
                        if !seen.contains(&key) {
                            expansion.successors.push((key, to));
                        }
                    }
                }
                Ok(None) => expansion.withheld += 1,
                Err(broken) => {
                    let mut path = [&from.path[..], &[op]].concat();
                    if matches!(&broken, Broken::Subject(divergence) if divergence.sent > path.len())
                    {
                        path.push(Op::Shutdown);
                    }
                    expansion.refutation = Some((Program::new(self.setup, path), broken));
                    break;
                }
            }
        }
        expansion
    }
}
