//! The loop that carries out an operation one small step at a time.

use crate::event::{Event, Verdict};
use crate::op::{Callback, Line, Op};
use crate::services::state::Cleanup;
use crate::state::{Model, Step};

impl Model {
    /// Carries out `op` and returns what happened.
    pub fn apply(&mut self, op: Op) -> &[Event] {
        self.apply_watched(op, |_, _| {});
        &self.events
    }

    /// Carries out `op`, showing `watch` the state after each step and that step's events.
    pub fn apply_watched(&mut self, op: Op, mut watch: impl FnMut(&Model, &[Event])) {
        self.events.clear();
        self.journal.clear();
        self.lines_run = 0;
        self.agenda.push(Step::Op(op));
        while let Some(step) = self.agenda.pop() {
            let seen = self.events.len();
            if let Err(fault) = self.step(step) {
                self.record(Event::Fault(fault));
            }
            watch(self, &self.events[seen..]);
        }
    }

    fn step(&mut self, step: Step) -> Verdict {
        match step {
            Step::Op(op) => self.operation(op)?,
            Step::RunDestructor(owner) => self.run_destructor(owner),
            Step::RunLine(owner, index) => self.run_line(owner, index)?,
            Step::BeginDrain(pool, reentry) => self.begin_drain(pool, reentry),
            Step::ReleaseNext(holder) => self.release_next(holder)?,
            Step::LetGo(holder, time) => self.let_go(holder, time)?,
            Step::Unlink(parent, child, time) => self.unlink(parent, child, time)?,
            Step::ClearChildren(parent) => self.clear_children(parent),
            Step::ClearParentLinks(parent) => self.clear_parent_links(parent),
            Step::ReleaseOrphans(parent) => self.release_orphans(parent),
            Step::MakeCurrent(pool) => self.pool = pool,
            Step::EndFrame => self.end_frame()?,
            Step::EndDrain => _ = self.drains.pop(),
            Step::EndBusy(id) => self.end_busy(id),
            Step::EndReleasing(holder) => self.end_releasing(holder),
            Step::Service(task) => self.task(task)?,
            Step::End(activity) => self.journal.push(Event::Ended(activity)),
        }
        Ok(())
    }

    /// `fault.refused`: every rule makes its checks before it changes anything.
    pub(crate) fn operation(&mut self, op: Op) -> Verdict {
        match op {
            Op::Call(verb, id) => self.call(verb, id)?,
            Op::Delete(id) => self.delete(id)?,
            Op::AddChild(parent, child) => self.add_child(parent, child)?,
            Op::RemoveChild(parent, child) => self.remove_child(parent, child, Cleanup::With)?,
            Op::RemoveChildren(parent) => self.remove_children(parent, Cleanup::With)?,
            Op::RemoveFromParent(child) => self.remove_from_parent(child, Cleanup::With)?,
            Op::Insert(container, item) => self.insert(container, item)?,
            Op::Erase(container, item) => self.erase(container, item)?,
            Op::Push => self.push(),
            Op::Pop => self.pop()?,
            Op::Drain => self.drain(),
            Op::Frame if self.services.in_use => self.main_loop()?,
            Op::Frame => self.end_frame()?,
            Op::Shutdown => self.shutdown(),
            Op::OnDestroy(owner, verb, id) => {
                self.add_line(Callback::Destroy, owner, Line::Call(verb, id))?;
            }
            Op::On(callback, owner, line) => self.add_line(callback, owner, line)?,
            Op::Service(service) => self.service(service)?,
            Op::Touch(node) => self.touch(node)?,
            Op::Quit => self.quit()?,
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::op::{Id, Verb};
    use crate::rules::RuleSet;

    /// No destructor line can start a drain, so this slips `inner` into the agenda at
    /// the first death of `outer`.
    fn nest(model: &mut Model, outer: Op, inner: Op) -> Vec<Event> {
        let mut inner = Some(Step::Op(inner));
        model.events.clear();
        model.agenda.push(Step::Op(outer));
        while let Some(step) = model.agenda.pop() {
            if let Err(fault) = model.step(step) {
                model.record(Event::Fault(fault));
            }
            if matches!(model.events.last(), Some(Event::Destroyed(_))) {
                model.agenda.extend(inner.take());
            }
        }
        model.events.clone()
    }

    #[test]
    fn an_inner_drain_leaves_the_outer_drains_rule_in_force() {
        let [owner, late] = [Id(0), Id(1)];
        let mut model = Model::new(RuleSet::V3_5.rules());
        model.apply(Op::Push);
        model.apply(Op::Call(Verb::Create, owner));
        model.apply(Op::OnDestroy(owner, Verb::Create, late));

        // `drain` would keep what `pop` loses.
        assert!(nest(&mut model, Op::Pop, Op::Drain).contains(&Event::Lost(late)));
    }
}
