//! Telling a leak from what a player leaves behind by quitting in the middle of something.

use super::events::Event;
use super::fingerprint::{Fingerprint, fingerprint};
use super::graph::{Graph, State};
use super::interpreter::Game;
use super::search::{Problem, Symptom};
use super::world::World;
use foldhash::HashSet;

/// Something is a leak only if no order of this many more events makes it less.
const LOOKAHEAD: u32 = 4;
/// How many states with a pile from one line are tried, before that line is taken to shrink.
const MOST_PILES_TRIED: usize = 8;

pub(crate) struct LeakSearch<'a> {
    pub(crate) game: &'a Game<'a>,
    pub(crate) start: &'a World,
    pub(crate) graph: &'a Graph,
    /// How many more events it may try, beyond those of the graph.
    pub(crate) budget: usize,
}

/// The budget ran out.
struct Spent;

impl LeakSearch<'_> {
    /// Adds the warnings of the graph's states to `problems`. If it cannot judge them all, it gives
    /// the length of the orders up to which it did.
    pub(crate) fn run(mut self, problems: &mut Vec<Problem>) -> Option<u32> {
        let mut piles_tried = Vec::new();
        for (state, position) in self.graph.states.iter().zip(0..) {
            let judged = self
                .judge_remainder(state, position, problems)
                .and_then(|()| self.judge_piles(state, position, &mut piles_tried, problems));
            if judged.is_err() {
                return Some(state.depth.saturating_sub(1));
            }
        }
        None
    }

    fn judge_remainder(
        &mut self,
        state: &State,
        position: u32,
        problems: &mut Vec<Problem>,
    ) -> Result<(), Spent> {
        let Some(remainder) = &state.remainder else { return Ok(()) };
        if let Some(symptom) = remainder.overdrawn.map(Symptom::Overdrawn)
            && problems.iter().all(|it| it.symptom != symptom)
        {
            problems.push(Problem { order: self.graph.order(position), symptom });
        }
        let is_reported = |line| problems.iter().any(|it| it.symptom.leaked_lines().contains(line));
        if remainder.lines.iter().all(is_reported)
            || self.shrinks_in_graph(position, remainder.size)
        {
            return Ok(());
        }
        let (game, graph) = (self.game, self.graph);
        let is_smaller = |world: &World, fingerprint| {
            let size = match graph.find(fingerprint) {
                Some(known) => known.remainder.as_ref().map(|it| it.size),
                None => world.clone().remainder(game).ok().map(|it| it.size),
            };
            size.is_some_and(|size| size < remainder.size)
        };
        let order = graph.order(position);
        if !self.can_reach(self.world_after(&order), is_smaller)? {
            problems.push(Problem { order, symptom: Symptom::Leak(remainder.lines.clone()) });
        }
        Ok(())
    }

    fn judge_piles(
        &mut self,
        state: &State,
        position: u32,
        tried: &mut Vec<u32>,
        problems: &mut Vec<Problem>,
    ) -> Result<(), Spent> {
        if state.remainder.as_ref().is_none_or(|it| it.excused == 0) {
            return Ok(());
        }
        for &line in &state.crowded_lines {
            let is_settled = problems.iter().any(|it| it.symptom == Symptom::Growth(line))
                || tried.iter().filter(|&&it| it == line).count() == MOST_PILES_TRIED;
            if is_settled {
                continue;
            }
            let order = self.graph.order(position);
            let world = self.world_after(&order);
            if world.pile(self.game, line).is_some() {
                tried.push(line);
                let alive = world.alive_from(line).count();
                if !self.can_reach(world, |later, _| later.alive_from(line).count() < alive)? {
                    problems.push(Problem { order, symptom: Symptom::Growth(line) });
                }
            }
        }
        Ok(())
    }

    /// Most remainders are seen to shrink by events that the search has tried already.
    fn shrinks_in_graph(&self, position: u32, size: u64) -> bool {
        let state = |position: u32| &self.graph.states[position as usize];
        let (mut layer, mut seen) = (vec![position], HashSet::default());
        (0..LOOKAHEAD).any(|_| {
            let next = layer.iter().flat_map(|&it| &state(it).next).copied();
            layer = next.filter(|&it| seen.insert(it)).collect();
            layer.iter().any(|&it| state(it).remainder.as_ref().is_some_and(|it| it.size < size))
        })
    }

    fn can_reach(
        &mut self,
        from: World,
        is_better: impl Fn(&World, Fingerprint) -> bool,
    ) -> Result<bool, Spent> {
        let design = self.game.design;
        let mut seen = HashSet::from_iter([fingerprint(design, &from)]);
        let mut layer = vec![from];
        for _ in 0..LOOKAHEAD {
            for world in std::mem::take(&mut layer) {
                for event in world.events(design).into_iter().filter(|&it| !world.is_stray(it)) {
                    self.budget = self.budget.checked_sub(1).ok_or(Spent)?;
                    let mut next = world.clone();
                    if next.happen(self.game, event, None).is_err() {
                        continue;
                    }
                    let fingerprint = fingerprint(design, &next);
                    if seen.insert(fingerprint) {
                        if is_better(&next, fingerprint) {
                            return Ok(true);
                        }
                        layer.push(next);
                    }
                }
            }
        }
        Ok(false)
    }

    fn world_after(&self, order: &[Event]) -> World {
        let mut world = self.start.clone();
        for &event in order {
            world.happen(self.game, event, None).expect("the order leads to a state");
        }
        world
    }
}
