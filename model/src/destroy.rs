//! Destruction and its order.

use crate::event::Verdict;
use crate::ledger::Time;
use crate::state::Step;
use crate::{Event, FaultKind, Held, Holder, Id, Model, Order, Verb};

impl Model {
    /// `object.delete`
    pub(crate) fn delete(&mut self, id: Id) -> Verdict {
        self.alive(&[id])?;
        self.destroy(id)
    }

    /// `destroy.held`, `destroy.busy`, `pool.entry.dropped`, `destroy.depth`, `destroy.items`
    pub(crate) fn destroy(&mut self, id: Id) -> Verdict {
        let held = Held::Object(id);
        let free = self.ledger.holders(held).all(|(holder, time)| self.droppable(holder, time));
        FaultKind::Held.unless(free, id)?;
        FaultKind::Busy.unless(self.busy != Some(id), id)?;
        for (holder, time) in self.ledger.holders(held).collect::<Vec<_>>() {
            self.ledger.remove(holder, time, held);
            self.events.push(Event::Dropped(id));
        }
        self.object(id).count = 0;
        self.events.push(Event::Destroyed(id));
        let actions = (0..self.object(id).actions.len()).map(|index| Step::Action(id, index));
        self.next(actions.chain([Step::ReleaseNext(Holder::Items(id)), Step::DisownChildren(id)]));
        Ok(())
    }

    /// `destroy.actions`, `object.dead`
    pub(crate) fn on_destroy(&mut self, owner: Id, verb: Verb, operand: Id) -> Verdict {
        if self.object(owner).made {
            self.alive(&[owner])?;
        }
        self.object(owner).actions.push((verb, operand));
        Ok(())
    }

    /// `destroy.actions`
    pub(crate) fn run_action(&mut self, owner: Id, index: usize) -> Verdict {
        let (verb, operand) = self.object(owner).actions[index];
        self.events.push(Event::Action(owner, index));
        self.call(verb, operand)
    }

    /// `pool.drain.order`, `destroy.order`: releases one reference, and comes back for the rest.
    pub(crate) fn release_next(&mut self, holder: Holder) -> Verdict {
        let (order, horizon) = match holder {
            Holder::Pool(_) => (self.rules.drain_order, self.drain_horizon()),
            Holder::Children(_) | Holder::Items(_) => (self.rules.release_order, Time::MAX),
        };
        let next = match order {
            Order::OldestFirst => self.ledger.before(holder, horizon).next(),
            Order::NewestFirst => self.ledger.before(holder, horizon).next_back(),
        };
        let Some((time, held)) = next else { return Ok(()) };
        self.next([Step::ReleaseNext(holder)]);
        self.let_go(holder, time, held)
    }
}
