//! The whole search of a design: all its orders, and then each independent feature's.

use super::events::Event;
use super::features::Features;
use super::graph::{Bounds, Failure, Graph};
use super::interpreter::{Game, Stop};
use super::leaks::LeakSearch;
use super::world::World;

/// The events that judging leaks may try, for each state that the search may find.
const LOOKAHEAD_EVENTS: usize = 8;
/// Proving one leak takes about this many, however small the search.
const LEAST_LOOKAHEAD_EVENTS: usize = 50_000;

/// Something that goes wrong, with the shortest order that was found to lead to it.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) order: Vec<Event>,
    pub(crate) symptom: Symptom,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// The last event, or the set-up, has this fault.
    Fault(Stop),
    FaultOnQuitting(Stop),
    /// Quitting leaks objects from these lines.
    Leak(Vec<u32>),
    /// The objects from this line pile up.
    Growth(u32),
    /// The caller gives away too many references to an object from this line.
    Overdrawn(u32),
}

impl Symptom {
    pub(crate) fn stop(&self) -> Option<Stop> {
        let (Symptom::Fault(stop) | Symptom::FaultOnQuitting(stop)) = self else { return None };
        Some(*stop)
    }

    pub(crate) fn leaked_lines(&self) -> &[u32] {
        if let Symptom::Leak(lines) = self { lines } else { &[] }
    }

    pub(crate) fn needs_quitting(&self) -> bool {
        !matches!(self, Symptom::Fault(_) | Symptom::Growth(_))
    }
}

/// How far a search went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// How many states were checked.
    pub states: usize,
    /// Unless it covered orders of any length: the length up to which it covered them.
    pub longest: Option<u32>,
    /// It did not go on from a state with objects, or waiting `later` blocks, that one of these
    /// lines made in more than three events.
    pub crowded_lines: Vec<u32>,
}

pub(crate) struct Searched {
    /// Faults first, and then the shortest orders.
    pub(crate) problems: Vec<Problem>,
    pub(crate) whole: Extent,
    /// If the whole was too large: the first line of each independent feature, and its search.
    pub(crate) features: Vec<(u32, Extent)>,
}

/// `start` is the state at `play`. The features share a second allowance of `most_states`.
pub(crate) fn search(
    game: &Game,
    start: &World,
    most_states: usize,
    progress: &dyn Fn(usize),
) -> Searched {
    let depth = game.design.play.and_then(|play| play.most_events).unwrap_or(u32::MAX);
    let mut problems = Vec::new();
    let mut search_within = |bounds| search_once(game, start, bounds, progress, &mut problems);
    let whole = search_within(Bounds { states: most_states, depth, admits: &|_, _| true });

    let all = Features::of(game.design);
    let parts = all.with_events(game.design);
    let mut features = Vec::new();
    if whole.longest.is_some_and(|longest| longest < depth) && parts.len() > 1 {
        let mut allowance = most_states;
        for (position, &(feature, line)) in parts.iter().enumerate() {
            let states = (allowance / (parts.len() - position)).max(1);
            let admits = |world: &World, event| all.has(feature, world, event);
            let extent = search_once(
                game,
                start,
                Bounds { states, depth, admits: &admits },
                progress,
                &mut problems,
            );
            allowance = allowance.saturating_sub(extent.states);
            features.push((line, extent));
        }
    }
    problems.sort_by_key(|it| (it.symptom.stop().is_none(), it.order.len()));
    Searched { problems, whole, features }
}

fn search_once(
    game: &Game,
    start: &World,
    bounds: Bounds,
    progress: &dyn Fn(usize),
    problems: &mut Vec<Problem>,
) -> Extent {
    let graph = Graph::search(game, start, bounds, progress);
    for &Failure { state, event, stop } in &graph.failures {
        let place = |stop: Stop| (stop.rule, stop.line);
        if problems.iter().all(|it| it.symptom.stop().map(place) != Some(place(stop))) {
            let order = graph.order(state).into_iter().chain(event).collect();
            let symptom = if event.is_some() { Symptom::Fault } else { Symptom::FaultOnQuitting };
            problems.push(Problem { order, symptom: symptom(stop) });
        }
    }
    let budget = bounds.states.saturating_mul(LOOKAHEAD_EVENTS).max(LEAST_LOOKAHEAD_EVENTS);
    let leaks_cut_at = LeakSearch { game, start, graph: &graph, budget }.run(problems);
    let mut crowded_lines: Vec<u32> =
        graph.states.iter().flat_map(|it| &it.crowded_lines).copied().collect();
    crowded_lines.sort_unstable();
    crowded_lines.dedup();
    let longest = [graph.cut_at, leaks_cut_at].into_iter().flatten().min();
    Extent { states: graph.states.len(), longest, crowded_lines }
}
