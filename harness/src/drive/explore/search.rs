//! The breadth-first search.

use super::bounds::Bounds;
use super::state::{Key, State};
use super::theorem::{Snapshot, Theorem, update_pending};
use crate::lockstep::{Divergence, Lockstep};
use crate::program::{Op, Program, RuleSet, Setup, destroyed};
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
    /// How many of those were beyond the subject's [`Abilities`](crate::Abilities). The theorems
    /// were checked on them, but the subject was not sent them and the search did not follow them.
    pub withheld: u64,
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
    /// The search itself: the bounds or the subject's abilities let no count reach zero, so a
    /// subject that never frees would have agreed. The program is empty.
    NothingDestroyed,
}

/// The states that the cores share out at a time. It bounds the memory for successors.
const BATCH: usize = 2048;

/// Visits every state within `bounds`, on all cores, until one breaks a theorem or the subject. It
/// follows only the transitions that the subject can be sent.
pub fn explore<S: Subject>(
    rule_set: RuleSet,
    bounds: Bounds,
    theorems: &[Theorem],
    make: impl Fn() -> S + Send + Sync + 'static,
) -> Exploration {
    let setup = Setup { max_count: bounds.count, ..Setup::new(rule_set) };
    let search = Search { setup, bounds, theorems, make };
    let start = State::new(setup.model());
    let mut seen = HashSet::from([start.key()]);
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
    withheld: u64,
    /// Whether a count reached zero in one that the subject was sent.
    has_freed: bool,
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
                Ok(Some(to)) => {
                    let is_delete = matches!(op, Op::Delete(_));
                    expansion.has_freed |=
                        !is_delete && destroyed(to.model.events()).next().is_some();
                    if self.bounds.contain(&to.model) {
                        let key = to.key();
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

    /// `None` if the subject cannot be sent `op` here.
    fn advance(&self, from: &State, op: Op) -> Result<Option<State>, Broken> {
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
        compared.map_err(Broken::Subject)?;
        if !lockstep.following {
            return Ok(None);
        }
        // A subject that cannot report faults is promised that each program ends with `shutdown`.
        let mut before_shutdown = None;
        if !lockstep.abilities.reports_faults && op != Op::Shutdown {
            before_shutdown = Some(lockstep.model.clone());
            lockstep.step(Op::Shutdown).map_err(Broken::Subject)?;
        }
        lockstep.finish().map_err(Broken::Subject)?;
        Ok(Some(from.followed_by(op, before_shutdown.unwrap_or(lockstep.model), pending)))
    }
}
