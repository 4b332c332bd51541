//! One breadth-first search of a design's orders.

use super::events::Event;
use super::fingerprint::{Fingerprint, fingerprint};
use super::interpreter::{Game, Stop};
use super::remainder::Remainder;
use super::world::World;
use foldhash::HashMap;
use rayon::prelude::*;
use std::collections::VecDeque;

/// How many states the cores share out at a time. The result does not depend on how many there are.
const BATCH: usize = 256;
/// Fewer states than this are not worth waking another core for.
const LEAST_FOR_A_CORE: usize = 8;

/// A state that the search found. Its world is not kept, since its order leads to it again.
pub(crate) struct State {
    /// The state before it, and the event between them.
    from: Option<(u32, Event)>,
    /// The length of its order.
    pub(crate) depth: u32,
    /// `None` if quitting faults.
    pub(crate) remainder: Option<Remainder>,
    pub(crate) crowded_lines: Vec<u32>,
    /// Where each event leads that is no stray touch. It is empty if the state was not continued.
    pub(crate) next: Vec<u32>,
}

/// A fault, with the state and the event that lead to it. With no event it comes of quitting.
#[derive(Clone, Copy)]
pub(crate) struct Failure {
    pub(crate) state: u32,
    pub(crate) event: Option<Event>,
    pub(crate) stop: Stop,
}

/// How far a search may go, and with which events.
#[derive(Clone, Copy)]
pub(crate) struct Bounds<'a> {
    pub(crate) states: usize,
    pub(crate) depth: u32,
    pub(crate) admits: &'a (dyn Fn(&World, Event) -> bool + Sync),
}

pub(crate) struct Graph {
    /// In the order of their finding, and so by depth.
    pub(crate) states: Vec<State>,
    pub(crate) failures: Vec<Failure>,
    /// If a bound ended the search: the length up to which it had covered every order.
    pub(crate) cut_at: Option<u32>,
    known: HashMap<Fingerprint, u32>,
}

/// What one event does to a state.
enum Successor {
    Known(u32),
    New(Fingerprint, Box<World>),
    Fault(Stop),
}

/// All that a core finds out about one state.
struct Visit {
    crowded_lines: Vec<u32>,
    /// Each event, whether it is a stray touch, and what it does.
    successors: Vec<(Event, bool, Successor)>,
    remainder: Result<Remainder, Stop>,
}

impl Graph {
    /// `progress` is told how many more states have been checked.
    pub(crate) fn search(
        game: &Game,
        start: &World,
        bounds: Bounds,
        progress: &dyn Fn(usize),
    ) -> Graph {
        let mut graph = Graph {
            states: Vec::new(),
            failures: Vec::new(),
            cut_at: None,
            known: HashMap::default(),
        };
        graph.add(fingerprint(game.design, start), None);
        let mut waiting = VecDeque::from([Box::new(start.clone())]);
        let mut position = 0;
        while !waiting.is_empty() {
            let batch: Vec<_> = waiting.drain(..waiting.len().min(BATCH)).collect();
            let goes_on = graph.cut_at.is_none();
            let visit = |world: Box<World>| graph.visit(game, *world, goes_on, bounds);
            let visits: Vec<_> =
                batch.into_par_iter().with_min_len(LEAST_FOR_A_CORE).map(visit).collect();
            progress(visits.len());
            for visit in visits {
                graph.take_in(position, visit, bounds, &mut waiting);
                position += 1;
            }
        }
        graph
    }

    fn visit(&self, game: &Game, world: World, goes_on: bool, bounds: Bounds) -> Visit {
        let crowded_lines = world.crowded_lines(game.design);
        let mut events = Vec::new();
        if goes_on && crowded_lines.is_empty() {
            events = world.events(game.design);
            events.retain(|&event| (bounds.admits)(&world, event));
        }
        let successor = |event| {
            let mut next = world.clone();
            if let Err(stop) = next.happen(game, event, None) {
                return Successor::Fault(stop);
            }
            let fingerprint = fingerprint(game.design, &next);
            match self.known.get(&fingerprint) {
                Some(&known) => Successor::Known(known),
                None => Successor::New(fingerprint, Box::new(next)),
            }
        };
        let successors =
            events.into_iter().map(|it| (it, world.is_stray(it), successor(it))).collect();
        Visit { crowded_lines, successors, remainder: world.remainder(game) }
    }

    fn take_in(
        &mut self,
        state: u32,
        visit: Visit,
        bounds: Bounds,
        waiting: &mut VecDeque<Box<World>>,
    ) {
        let depth = self.states[state as usize].depth;
        let remainder = visit.remainder.map_err(|stop| self.fail(state, None, stop)).ok();
        let mut next = Vec::new();
        for (event, is_stray, successor) in visit.successors {
            let known = match successor {
                Successor::Known(known) => Some(known),
                Successor::New(fingerprint, _) if self.known.contains_key(&fingerprint) => {
                    self.known.get(&fingerprint).copied()
                }
                Successor::Fault(stop) if depth < bounds.depth => {
                    self.fail(state, Some(event), stop);
                    None
                }
                Successor::New(fingerprint, world)
                    if depth < bounds.depth && self.states.len() < bounds.states =>
                {
                    waiting.push_back(world);
                    Some(self.add(fingerprint, Some((state, event))))
                }
                Successor::New(..) | Successor::Fault(_) => {
                    self.cut_at.get_or_insert(depth);
                    None
                }
            };
            next.extend(known.filter(|_| !is_stray));
        }
        let state = &mut self.states[state as usize];
        (state.remainder, state.crowded_lines, state.next) = (remainder, visit.crowded_lines, next);
    }

    fn add(&mut self, fingerprint: Fingerprint, from: Option<(u32, Event)>) -> u32 {
        let position = self.states.len() as u32;
        let depth = from.map_or(0, |(before, _)| self.states[before as usize].depth + 1);
        self.states.push(State {
            from,
            depth,
            remainder: None,
            crowded_lines: Vec::new(),
            next: Vec::new(),
        });
        self.known.insert(fingerprint, position);
        position
    }

    /// Keeps the first failure, whose order is the shortest, of each rule on each line.
    fn fail(&mut self, state: u32, event: Option<Event>, stop: Stop) {
        let is_same = |it: &Failure| (it.stop.rule, it.stop.line) == (stop.rule, stop.line);
        if !self.failures.iter().any(is_same) {
            self.failures.push(Failure { state, event, stop });
        }
    }

    /// The shortest order that leads to a state.
    pub(crate) fn order(&self, state: u32) -> Vec<Event> {
        let from = |state: u32| self.states[state as usize].from;
        let steps = std::iter::successors(from(state), |&(before, _)| from(before));
        let mut order: Vec<Event> = steps.map(|(_, event)| event).collect();
        order.reverse();
        order
    }

    /// The state with this fingerprint, if the search found it.
    pub(crate) fn find(&self, fingerprint: Fingerprint) -> Option<&State> {
        self.known.get(&fingerprint).map(|&position| &self.states[position as usize])
    }
}
