//! Telling a leak from what a player leaves behind by quitting in the middle of something.

use super::design::Trigger;
use super::events::Event;
use super::fingerprint::{Fingerprint, fingerprint};
use super::graph::{Graph, State};
use super::interpreter::Game;
use super::search::{Problem, Symptom};
use super::wait::Wait;
use super::work::{Spent, Work};
use super::world::World;
use foldhash::HashSet;

/// Something is a leak only if no order of this many more events makes it less, and nor does
/// waiting, whether at once or after one event such as `uncover`.
const LOOKAHEAD: u32 = 4;
/// How many states with a pile from one line are tried, before that line is taken to shrink.
const MOST_PILES_TRIED: usize = 8;

pub(crate) struct LeakSearch<'a> {
    pub(crate) game: &'a Game<'a>,
    pub(crate) start: &'a World,
    pub(crate) graph: &'a Graph,
    pub(crate) work: &'a mut Work,
}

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
        let world = self.world_after(&order)?;
        if !self.faults_on_uncovering(&world) && !self.can_reach(&world, is_smaller)? {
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
            let world = self.world_after(&order)?;
            if world.pile(self.game, line).is_some() {
                tried.push(line);
                let alive = world.alive_from(line).count();
                if !self.can_reach(&world, |later, _| later.alive_from(line).count() < alive)? {
                    problems.push(Problem { order, symptom: Symptom::Growth(line) });
                }
            }
        }
        Ok(())
    }

    /// The way back to a covered scene is what tidies it. If that faults, the fault is the finding.
    fn faults_on_uncovering(&self, world: &World) -> bool {
        world.events(self.game.design).contains(&Event::Uncover)
            && world.clone().happen(self.game, Event::Uncover, None).is_err()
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

    /// The cheapest ways come first.
    fn can_reach(
        &mut self,
        from: &World,
        is_better: impl Fn(&World, Fingerprint) -> bool,
    ) -> Result<bool, Spent> {
        Ok(self.reaches_within(1, from, &is_better)?
            || self.reaches_by_waiting(from, &is_better)?
            || self.reaches_within(LOOKAHEAD, from, &is_better)?)
    }

    fn reaches_by_waiting(
        &mut self,
        from: &World,
        is_better: impl Fn(&World, Fingerprint) -> bool,
    ) -> Result<bool, Spent> {
        for event in self.events_to_try(from) {
            let mut next = from.clone();
            let outcome = next.happen(self.game, event, None);
            self.work.spend(next.cost_of_event())?;
            if outcome.is_err() {
                continue;
            }
            let mut wait = Wait::new(self.game, next);
            while let Some(Ok(fingerprint)) = wait.next_state(self.work)? {
                if is_better(&wait.world, fingerprint) {
                    return Ok(true);
                }
                self.work.spend(wait.world.cost_of_state())?;
            }
        }
        Ok(false)
    }

    /// A layer holds orders and not worlds, of which there can be too many to keep.
    fn reaches_within(
        &mut self,
        most_events: u32,
        from: &World,
        is_better: impl Fn(&World, Fingerprint) -> bool,
    ) -> Result<bool, Spent> {
        let design = self.game.design;
        let mut seen = HashSet::from_iter([fingerprint(design, from)]);
        let mut layer = vec![Vec::new()];
        for _ in 0..most_events {
            for order in std::mem::take(&mut layer) {
                let world = self.replay(from, &order)?;
                for event in self.events_to_try(&world) {
                    let mut next = world.clone();
                    let outcome = next.happen(self.game, event, None);
                    self.work.spend(next.cost_of_event())?;
                    if outcome.is_err() {
                        continue;
                    }
                    let fingerprint = fingerprint(design, &next);
                    if seen.insert(fingerprint) {
                        if is_better(&next, fingerprint) {
                            return Ok(true);
                        }
                        self.work.spend(next.cost_of_state())?;
                        layer.push([&order[..], &[event]].concat());
                    }
                }
            }
        }
        Ok(false)
    }

    /// What is left over most often waits for a `later`, so those come first.
    fn events_to_try(&self, world: &World) -> Vec<Event> {
        let design = self.game.design;
        let trigger = |position: u32| design.block(world.attached[position as usize].block).trigger;
        let is_later =
            |event| matches!(event, Event::Block(it) if matches!(trigger(it), Trigger::Later(_)));
        let mut events = world.events(design);
        events.retain(|&event| !world.is_stray(event));
        events.sort_by_key(|&event| !is_later(event));
        events
    }

    fn world_after(&mut self, order: &[Event]) -> Result<World, Spent> {
        self.replay(self.start, order)
    }

    fn replay(&mut self, from: &World, order: &[Event]) -> Result<World, Spent> {
        let mut world = from.clone();
        for &event in order {
            world.happen(self.game, event, None).expect("the order leads to a state");
            self.work.spend(world.cost_of_replayed_event())?;
        }
        Ok(world)
    }
}
