//! The loop that carries out an operation one small step at a time.

use crate::event::{Event, Verdict};
use crate::op::Op;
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
        self.agenda.push(Step::Op(op));
        while let Some(step) = self.agenda.pop() {
            let seen = self.events.len();
            if let Err(fault) = self.step(step) {
                self.record(Event::Fault(fault));
            }
            watch(self, &self.events[seen..]);
        }
        self.drain = None;
        self.busy = None;
    }

    fn step(&mut self, step: Step) -> Verdict {
        match step {
            Step::Op(op) => self.operation(op)?,
            Step::RunDestructor(owner) => self.run_destructor(owner),
            Step::RunLine(owner, index) => self.run_line(owner, index)?,
            Step::BeginDrain(pool, reentry) => self.begin_drain(pool, reentry),
            Step::ReleaseNext(holder) => self.release_next(holder)?,
            Step::DisownChildren(parent) => self.disown_children(parent),
            Step::MakeCurrent(pool) => self.pool = pool,
        }
        Ok(())
    }

    /// `fault.refused`: every rule makes its checks before it changes anything.
    fn operation(&mut self, op: Op) -> Verdict {
        match op {
            Op::Call(verb, id) => self.call(verb, id)?,
            Op::Delete(id) => self.delete(id)?,
            Op::AddChild(parent, child) => self.add_child(parent, child)?,
            Op::RemoveChild(parent, child) => self.remove_child(parent, child)?,
            Op::RemoveChildren(parent) => self.remove_children(parent)?,
            Op::RemoveFromParent(child) => self.remove_from_parent(child)?,
            Op::Insert(container, item) => self.insert(container, item)?,
            Op::Erase(container, item) => self.erase(container, item)?,
            Op::Push => self.push(),
            Op::Pop => self.pop()?,
            Op::Drain => self.drain(),
            Op::Frame => self.frame()?,
            Op::Shutdown => self.shutdown(),
            Op::OnDestroy(owner, verb, id) => self.on_destroy(owner, verb, id)?,
        }
        Ok(())
    }
}
