//! A tree's nodes, parents first, as they were when a walker began.

use super::id::Id;
use super::links::NONE;
use super::slab::Slab;
use super::slot::Slot;
use super::walk::Position;

/// A node, and where it was.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) index: u32,
    generation: u32,
    parent: u32,
    pub(crate) depth: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    runtime: u64,
    steps: Vec<Step>,
    /// Whether the next plan should guess its nodes from this one, as a walk does.
    is_wide: bool,
    /// The memory of the plan before this one.
    earlier: Vec<Step>,
    outer: Vec<u32>,
}

impl Plan {
    #[inline]
    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// More than the depth of any step.
    pub(crate) fn height(&self) -> usize {
        self.outer.len()
    }

    pub(crate) fn clear(&mut self) {
        self.steps.clear();
    }

    pub(crate) fn remake<T>(&mut self, slab: &Slab<T>, root: Id) {
        let (mut steps, slots) = (std::mem::take(&mut self.earlier), slab.slots.as_slice());
        let is_same = self.runtime == slab.runtime
            && self
                .steps
                .first()
                .is_some_and(|it| (it.index, it.generation) == (root.index(), root.generation()));
        let mut guesses = if is_same && self.is_wide { &self.steps[1..] } else { &[] };
        steps.clear();
        steps.push(Step {
            index: root.index(),
            generation: root.generation(),
            parent: NONE,
            depth: 0,
        });
        self.outer.resize(self.outer.len().max(2), 0);
        let mut at = Position::below(slots[root.index() as usize].links);
        let outer = &mut self.outer;
        let mut arrive = |index, slot: &Slot<T>, at: &mut Position| {
            let (generation, parent) = (slot.generation, slot.links.parent);
            steps.push(Step { index, generation, parent, depth: at.depth as u32 });
            if at.depth == outer.len() {
                outer.push(0);
            }
            at.pass(slot.links, outer);
        };
        while at.node != NONE {
            while let [guess, later @ ..] = guesses {
                let slot = &slots[guess.index as usize];
                if guess.index == at.node {
                    arrive(guess.index, slot, &mut at);
                } else if slot.generation == guess.generation && slot.links.parent != NONE {
                    break;
                }
                guesses = later;
            }
            let expected = guesses.first().map_or(NONE, |guess| guess.index);
            while at.node != expected
                && let Some(slot) = slots.get(at.node as usize)
            {
                arrive(at.node, slot, &mut at);
            }
        }
        (self.runtime, self.is_wide) = (slab.runtime, at.is_wide(steps.len()));
        self.earlier = std::mem::replace(&mut self.steps, steps);
    }

    /// The step's node, if it is alive and, unless it is the root, under the slot that it was under.
    #[inline]
    pub(crate) fn in_place<T>(&self, step: &Step, slab: &Slab<T>) -> Option<Id> {
        let id = Id::new(self.runtime, step.index, step.generation);
        let slot = slab.current(id)?;
        (slot.live.is_some() && (slot.links.parent == step.parent || step.depth == 0)).then_some(id)
    }
}
