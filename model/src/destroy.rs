//! Destruction and its order.

use crate::event::{Activity, Event, Fault, FaultKind, Verdict};
use crate::ledger::{Held, Holder, Time};
use crate::op::{Id, Verb};
use crate::rules::Order;
use crate::state::{Model, Step};

impl Model {
    /// `object.delete`
    pub(crate) fn delete(&mut self, id: Id) -> Verdict {
        self.require_alive(&[id])?;
        self.destroy(id)
    }

    /// The four parts of a destruction. Scheduling them first is `destroy.depth`.
    pub(crate) fn destroy(&mut self, id: Id) -> Verdict {
        self.require_not_held(id)?;
        self.require_not_busy(id)?;
        self.drop_entries(id);
        self.object_mut(id).count = 0;
        self.record(Event::Destroyed(id));
        self.begin(Activity::Destruction(id));
        self.schedule([
            Step::RunDestructor(id),
            // `destroy.items`
            Step::ReleaseNext(Holder::Items(id)),
            Step::DisownChildren(id),
        ]);
        Ok(())
    }

    /// `destroy.held`
    fn require_not_held(&self, id: Id) -> Verdict {
        let mut references = self.ledger.holders(Held::Object(id));
        if references.any(|(holder, time)| !self.is_droppable(holder, time)) {
            return Err(Fault::on(id, FaultKind::Held));
        }
        Ok(())
    }

    /// `destroy.busy`
    fn require_not_busy(&self, id: Id) -> Verdict {
        if self.busy.contains(&id) {
            return Err(Fault::on(id, FaultKind::Busy));
        }
        Ok(())
    }

    /// `destroy.busy`: the object may not die until all that is scheduled after this call is done.
    pub(crate) fn keep_busy(&mut self, id: Id) {
        self.busy.push(id);
        self.schedule([Step::EndBusy]);
    }

    /// `destroy.actions`. An owner that is yet to be made is the exception to `object.dead`.
    pub(crate) fn on_destroy(&mut self, owner: Id, verb: Verb, operand: Id) -> Verdict {
        if self.is_made(owner) {
            self.require_alive(&[owner])?;
        }
        self.introduce(owner);
        self.object_mut(owner).actions.push((verb, operand));
        Ok(())
    }

    /// `destroy.actions`
    pub(crate) fn run_destructor(&mut self, owner: Id) {
        let lines = 0..self.object(owner).actions.len();
        if !lines.is_empty() {
            self.begin(Activity::Callback(owner));
            self.schedule(lines.map(|index| Step::RunLine(owner, index)));
        }
    }

    pub(crate) fn run_line(&mut self, owner: Id, index: usize) -> Verdict {
        let (verb, operand) = self.object(owner).actions[index];
        self.record(Event::Action(owner, index));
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
        self.schedule([Step::ReleaseNext(holder)]);
        self.let_go(holder, time, held)
    }
}
