//! The loop that carries out an operation one small step at a time.

use crate::busy::Lock;
use crate::event::Verdict;
use crate::pool::DrainKind;
use crate::services::{Cleanup, Task};
use crate::{Activity, Callback, Event, Holder, Id, Line, Model, Op, Order, Rule, Time};

/// Work that the running operation has yet to do.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    /// An operation, and the dying object in whose destructor it runs.
    Op(Op, Option<Id>),
    Pause(Callback, Id),
    RunDestructor(Id),
    RunLine(Id, usize),
    ReleaseContents(Id),
    ReleaseKeys(Id),
    Disown(Id),
    Hold(Holder, Id),
    LetGo(Holder, Time),
    ReleaseAll(Holder, Order),
    /// Parent, child, and when it was added.
    Unlink(Id, Id, Time),
    Clear(Id),
    /// The purge of this cache goes on with the items that it took at this time or later.
    Purge(Id, Time),
    BeginDrain(u32, DrainKind),
    DrainNext,
    MakeCurrent(u32),
    EndFrame,
    Unlock(Lock),
    EndReleasing(Holder),
    End(Activity),
    Service(Task),
}

impl Model {
    /// Carries out `op` and returns what happened.
    pub fn apply(&mut self, op: Op) -> &[Event] {
        self.apply_watched(op, |_, _| {});
        self.events()
    }

    /// Carries out `op`, showing `watch` the state after each step and that step's events.
    pub fn apply_watched(&mut self, op: Op, mut watch: impl FnMut(&Model, &[Event])) {
        self.books.events.clear();
        self.cited.clear();
        self.agenda.push(Step::Op(op, None));
        while let Some(step) = self.agenda.pop() {
            let seen = self.events().len();
            self.take_step(step);
            watch(self, &self.events()[seen..]);
        }
    }

    /// Every rule makes its checks before it changes anything.
    pub(crate) fn take_step(&mut self, step: Step) {
        if let Err(fault) = self.step(step) {
            self.cited.extend([Rule::of_fault(fault.0), Rule::FaultRefused]);
            self.books.refuse(fault);
        }
        self.caller = None;
    }

    fn step(&mut self, step: Step) -> Verdict {
        match step {
            Step::Op(op, caller) => self.operation(op, caller)?,
            Step::Pause(..) => {}
            Step::RunDestructor(owner) => self.run_destructor(owner),
            Step::RunLine(owner, index) => self.run_line(owner, index)?,
            Step::ReleaseContents(owner) => self.release_contents(owner)?,
            Step::ReleaseKeys(map) => self.release_keys(map),
            Step::Disown(parent) => self.disown(parent),
            Step::Hold(holder, id) => self.hold(holder, id)?,
            Step::LetGo(holder, time) => self.let_go(holder, time),
            Step::ReleaseAll(holder, order) => self.release_all(holder, order),
            Step::Unlink(parent, child, time) => self.unlink(parent, child, time),
            Step::Clear(parent) => self.clear(parent),
            Step::Purge(cache, from) => self.purge_from(cache, from),
            Step::BeginDrain(pool, kind) => self.begin_drain(pool, kind),
            Step::DrainNext => self.drain_next(),
            Step::MakeCurrent(pool) => self.pool = pool,
            Step::EndFrame => self.end_frame()?,
            Step::Unlock(lock) => self.locks.pop(lock),
            Step::EndReleasing(list) => self.end_releasing(list),
            Step::End(activity) => self.books.events.push(Event::Ended(activity)),
            Step::Service(task) => self.task(task)?,
        }
        Ok(())
    }

    pub(crate) fn operation(&mut self, op: Op, caller: Option<Id>) -> Verdict {
        self.caller = caller;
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
            Op::Frame => self.main_loop()?,
            Op::Shutdown => self.shutdown(),
            Op::OnDestroy(owner, verb, id) => {
                self.add_line(Callback::Destroy, owner, Line::Call(verb, id))?
            }
            Op::On(callback, owner, line) => self.add_line(callback, owner, line)?,
            Op::Member(call) => self.member(call)?,
            Op::Service(call) => self.service(call)?,
            Op::Touch(node) => self.touch(node)?,
            Op::Quit => self.quit()?,
        }
        Ok(())
    }
}
