//! Destruction and its order.

use crate::event::{Activity, Event, Fault, FaultKind, Verdict};
use crate::ledger::Order;
use crate::ledger::{AnyHolder, Holder, Time};
use crate::op::{Callback, Id, Line};
use crate::services::state::Task;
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
        self.require_not_running(id)?;
        self.drop_entries(id);
        self.object_mut(id).count = 0;
        self.record(Event::Destroyed(id));
        self.begin(Activity::Destruction(id));
        let service = |task| self.services.in_use.then_some(Step::Service(task));
        let parts = [
            Some(Step::RunDestructor(id)),
            service(Task::ReleaseFields(id)),
            // `destroy.items`
            Some(Step::ReleaseNext(Holder::Items(id))),
            service(Task::ReleaseKeys(id)),
            // `destroy.children`
            Some(Step::ClearParentLinks(id)),
            service(Task::Forget(id)),
            Some(Step::ReleaseOrphans(id)),
        ];
        self.schedule(parts.into_iter().flatten());
        Ok(())
    }

    /// `destroy.held`
    fn require_not_held(&self, id: Id) -> Verdict {
        let mut references = self.ledger.references(id);
        if references.any(|(holder, time)| !self.is_droppable(holder, time)) {
            return Err(Fault::on(id, FaultKind::Held));
        }
        Ok(())
    }

    /// `destroy.actions`, `callback.once`. An owner that is yet to be made is the exception to
    /// `object.dead`.
    pub(crate) fn add_line(&mut self, callback: Callback, owner: Id, line: Line) -> Verdict {
        if self.is_made(owner) {
            self.require_alive(&[owner])?;
        }
        self.introduce(owner);
        self.services.expect(callback, owner, self.object(owner).lines.len(), line);
        self.object_mut(owner).lines.push((callback, line));
        if let (Callback::Destroy, Line::Call(verb, operand)) = (callback, line) {
            self.object_mut(owner).actions.push((verb, operand));
        }
        Ok(())
    }

    /// `destroy.actions`
    pub(crate) fn run_destructor(&mut self, owner: Id) {
        let lines = &self.object(owner).lines;
        let own = (0..lines.len()).filter(|&index| lines[index].0 == Callback::Destroy).collect();
        self.run_lines(owner, own);
    }

    pub(crate) fn run_lines(&mut self, owner: Id, indices: Vec<usize>) {
        if !indices.is_empty() {
            self.begin(Activity::Callback(owner));
            self.schedule(indices.into_iter().map(|index| Step::RunLine(owner, index)));
        }
    }

    pub(crate) fn run_line(&mut self, owner: Id, index: usize) -> Verdict {
        let (callback, line) = self.object(owner).lines[index];
        self.record(Event::Action(owner, index));
        self.lines_run += 1;
        self.dying_caller = (callback == Callback::Destroy).then_some(owner);
        let verdict = self.operation(line.op());
        self.dying_caller = None;
        verdict
    }

    /// `pool.drain.order`, `destroy.order`: releases one reference, and comes back for the rest.
    pub(crate) fn release_next(&mut self, holder: Holder) -> Verdict {
        let (order, horizon) = match holder {
            Holder::Pool(_) => (self.rules.drain_order, self.drain_horizon()),
            Holder::Children(_) | Holder::Items(_) => (self.rules.release_order, Time::MAX),
        };
        let Some(time) = self.next_to_release(holder, order, horizon) else { return Ok(()) };
        self.schedule([Step::ReleaseNext(holder)]);
        self.let_go(holder, time)
    }

    /// The first or the last of the references that `holder` took before `horizon`.
    pub(crate) fn next_to_release(
        &self,
        holder: impl Into<AnyHolder>,
        order: Order,
        horizon: Time,
    ) -> Option<Time> {
        let mut times = self.ledger.during(holder.into(), 0..horizon).map(|(time, _)| time);
        match order {
            Order::OldestFirst => times.next(),
            Order::NewestFirst => times.next_back(),
        }
    }
}
