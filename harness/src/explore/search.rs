//! The breadth-first search.

use super::alphabet::Alphabet;
use super::bounds::Bounds;
use super::exploration::{Broken, Exploration};
#[cfg(feature = "memory-probe")]
use super::memory::room;
use super::state::{Key, State};
use super::theorem::{Theorem, update_pending};
use super::transition::Transition;
use super::visited::Visited;
use crate::program::{Edition, Op, Program, Setup, destroyed, introduced};
use crate::subject::Subject;
use std::panic::resume_unwind;
use std::thread;

/// About how many transitions the cores share out at a time.
const BATCH: usize = 16_384;
/// The bytes that are left for the work on one batch.
const MEMORY_FOR_BATCH: u64 = 32 << 20;
/// The bytes that must be left for each thread. glibc reserves up to 128 MB of address space at a
/// time for a thread's heap, and that counts against `ulimit -v`.
const MEMORY_FOR_THREAD: u64 = 160 << 20;

/// Visits every state within `bounds`, on all cores, until one breaks a theorem or the subject. It
/// follows only the transitions that the subject can be sent. With the feature `memory-probe`,
/// it ends with [`Broken::OutOfMemory`] once it holds about half of the memory that it could have.
///
/// No subject is sent one of [`Alphabet::SERVICES`]: those are searched on the model alone.
pub fn explore<S: Subject>(
    edition: impl Into<Edition>,
    bounds: Bounds,
    theorems: &[Theorem],
    make: impl Fn() -> S + Send + Sync + 'static,
) -> Exploration {
    let setup = Setup { max_count: bounds.count, ..Setup::new(edition) };
    if Alphabet::SERVICES.contains(&bounds.alphabet) {
        let on_model = |from: &State, op| Transition::new(from, op, theorems).on_model().map(Some);
        let found = search(setup, bounds, on_model);
        return Exploration { withheld: found.transitions, ..found };
    }
    search(setup, bounds, |from, op| {
        Transition::new(from, op, theorems).with_subject(setup, &mut make())
    })
}

/// Where an operation leads, or `None` if it is withheld.
type Outcome = Result<Option<State>, Broken>;

fn search(
    setup: Setup,
    bounds: Bounds,
    advance: impl Fn(&State, Op) -> Outcome + Sync,
) -> Exploration {
    let search = Search { setup, bounds, templates: bounds.alphabet.templates(), advance };
    let mut visited = Visited::starting_at(State::new(setup.model()).key(bounds.has_actions()));
    let mut found = Exploration { states: 0, transitions: 0, withheld: 0, refutation: None };
    let (mut expanded, mut has_freed) = (0, false);
    while expanded < visited.len() {
        // As much is left free as the search holds, because its tables grow by doubling, and
        // because other programs need memory too.
        let room = room().unwrap_or(u64::MAX);
        if room < visited.bytes() as u64 + MEMORY_FOR_BATCH {
            let depth = visited.path_to(expanded).len();
            let broken = Broken::OutOfMemory { checked_states: expanded as u64, depth };
            let refutation = Some((Program::new(setup, []), broken));
            return Exploration { states: visited.len() as u64, refutation, ..found };
        }
        let batch = search.batch(&visited, expanded);
        for expansion in search.expand_all(&batch, &visited, threads_within(room)) {
            found.transitions += expansion.checked;
            found.withheld += expansion.withheld;
            has_freed |= expansion.has_freed;
            if expansion.refutation.is_some() {
                let refutation = expansion.refutation;
                return Exploration { states: visited.len() as u64, refutation, ..found };
            }
            for (key, op) in expansion.successors {
                visited.add(key, expanded, op);
            }
            expanded += 1;
        }
    }
    if !has_freed {
        found.refutation = Some((Program::new(setup, []), Broken::NothingDestroyed));
    }
    Exploration { states: visited.len() as u64, ..found }
}

#[cfg(not(feature = "memory-probe"))]
fn room() -> Option<u64> {
    None
}

fn threads_within(room: u64) -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    (room / MEMORY_FOR_THREAD).clamp(1, cores as u64) as usize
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
    successors: Vec<(Key, Op)>,
    refutation: Option<(Program, Broken)>,
}

impl<F: Fn(&State, Op) -> Outcome + Sync> Search<F> {
    /// The next states from number `first` on, each with the operations to try in it.
    fn batch(&self, visited: &Visited, first: usize) -> Vec<(State, Vec<Op>)> {
        let (mut batch, mut transitions) = (Vec::new(), 0);
        for number in first..visited.len() {
            let state = self.replay(&visited.path_to(number));
            let ops = self.bounds.operations(&self.templates, &state);
            transitions += ops.len();
            batch.push((state, ops));
            if transitions >= BATCH {
                break;
            }
        }
        batch
    }

    fn replay(&self, path: &[Op]) -> State {
        let mut state = State::new(self.setup.model());
        for &op in path {
            state.model.apply_watched(op, |_, events| update_pending(&mut state.pending, events));
            state.introduced += u32::from(introduced(op).is_some());
            state.path.push(op);
        }
        state
    }

    /// In the order of `batch`, so that the result does not depend on the number of cores.
    fn expand_all(
        &self,
        batch: &[(State, Vec<Op>)],
        visited: &Visited,
        threads: usize,
    ) -> Vec<Expansion> {
        let expand_share = |share: &[(State, Vec<Op>)]| -> Vec<Expansion> {
            share.iter().map(|(state, ops)| self.expand(state, ops, visited)).collect()
        };
        if threads == 1 {
            return expand_share(batch);
        }
        thread::scope(|scope| {
            let shares = batch.chunks(batch.len().div_ceil(threads));
            let workers: Vec<_> = shares.map(|share| scope.spawn(|| expand_share(share))).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            joined.flat_map(|done| done.unwrap_or_else(|panic| resume_unwind(panic))).collect()
        })
    }

    fn expand(&self, from: &State, ops: &[Op], visited: &Visited) -> Expansion {
        let mut expansion = Expansion::default();
        for &op in ops {
            expansion.checked += 1;
            match (self.advance)(from, op) {
                Ok(Some(to)) => {
                    let is_delete = matches!(op, Op::Delete(_));
                    expansion.has_freed |=
                        !is_delete && destroyed(to.model.events()).next().is_some();
                    if self.bounds.contain(&to.model) {
                        let key = to.key(self.bounds.has_actions());
                        if !visited.contains(&key) {
                            expansion.successors.push((key, op));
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
