//! Running an operation of the model, and the program's destructors wherever it pauses for them.

use super::{Oracle, Reply, dead};
use crate::api::outcome::{Answer, Note, Panic};
use crate::api::program::{Destructor, Step};
use crate::api::verb::Verb;
use poolproof_model::{Callback, Fault, FaultKind, Id, Op, Pause, Pending};

/// What is left to do. It is kept on a stack, since a chain of destructors may be of any length.
enum Work {
    /// An operation, and the object whose destructor asked for it.
    Start(Op, Option<Id>),
    Resume(Op, Pending),
    RunDestructor(Id, Destructor),
    AddDestructor(Id, Option<Destructor>),
    DropData(Id),
}

impl Oracle {
    /// Runs `op` with all that follows from it, and says whether it was refused.
    pub(super) fn run(&mut self, op: Op) -> bool {
        let pending = self.model.start(op, None);
        let Some(pause) = self.model.resume(&pending) else { return false };
        let mut agenda = vec![Work::Resume(op, pending)];
        self.attend(op, pause, &mut agenda);
        while let Some(work) = agenda.pop() {
            self.work(work, &mut agenda);
        }
        match pause {
            // These spare an object, except that they refuse a `delete`.
            Pause::Fault(Fault(FaultKind::Held | FaultKind::Busy, _)) => {
                matches!(op, Op::Delete(_))
            }
            Pause::Fault(_) => true,
            Pause::Callback(..) => false,
        }
    }

    fn work(&mut self, work: Work, agenda: &mut Vec<Work>) {
        match work {
            Work::Start(op, dying) => agenda.push(Work::Resume(op, self.model.start(op, dying))),
            Work::Resume(op, pending) => {
                if let Some(pause) = self.model.resume(&pending) {
                    agenda.push(Work::Resume(op, pending));
                    self.attend(op, pause, agenda);
                }
            }
            Work::RunDestructor(dying, destructor) => {
                agenda.extend(self.run_destructor(dying, &destructor).into_iter().rev());
            }
            Work::AddDestructor(id, destructor) => match self.data_mut(id) {
                Ok(data) => data.destructors.extend(destructor),
                Err(_) => self.faults.push(dead(id)),
            },
            Work::DropData(id) => {
                let data = self.data.entry(id).or_default();
                self.log.push(Note::Dropped(id));
                self.dropped.extend(data.handles.drain(..));
                self.panic = self.panic.or(data.panics.then_some(Panic::Data(id)));
            }
        }
    }

    fn attend(&mut self, op: Op, pause: Pause, agenda: &mut Vec<Work>) {
        match pause {
            Pause::Fault(fault) => self.faults.push(fault),
            Pause::Callback(Callback::Destroy, id) => {
                if op == Op::Delete(id) {
                    self.settle_handles(id);
                }
                let destructors = self.data.entry(id).or_default().destructors.drain(..);
                agenda.push(Work::DropData(id));
                agenda.extend(destructors.rev().map(|it| Work::RunDestructor(id, it)));
            }
            Pause::Callback(..) => unreachable!("no scene is running"),
        }
    }

    /// Does what a `Context` does at once, and returns what waits until the destructor has returned.
    fn run_destructor(&mut self, dying: Id, steps: &[Step]) -> Vec<Work> {
        self.log.push(Note::Destructor(dying, self.data[&dying].number));
        let (mut asked, mut made) = (Vec::new(), Vec::new());
        for step in steps {
            self.asked.insert(step.verb);
            let [first, second, ..] = step.operands;
            match step.verb {
                Verb::Panic => {
                    self.panic.get_or_insert(Panic::Destructor(dying));
                    break;
                }
                Verb::Clone => self.clone_handle(first, second),
                Verb::Drop => self.assign(first, None),
                Verb::OnDestroy => {
                    asked.push(Work::AddDestructor(self.id(first), step.destructor.clone()));
                }
                Verb::Get | Verb::Write | Verb::Field | Verb::Value => {
                    let reply = self.answer_at_once(step, dying, &made);
                    self.log.push(Note::Read(reply));
                }
                _ => {
                    let Some(op) = self.operation(step) else { continue };
                    if matches!(step.verb, Verb::Alloc | Verb::Create) {
                        made.push(Id(first));
                    }
                    asked.push(Work::Start(op, Some(dying)));
                }
            }
        }
        asked
    }

    /// `made` is what this destructor has asked to be made, which the model has yet to hear of.
    fn answer_at_once(&mut self, step: &Step, dying: Id, made: &[Id]) -> Reply {
        let id = self.id(step.operands[0]);
        let is_member = matches!(step.verb, Verb::Field | Verb::Value);
        if !(made.contains(&id) || is_member && id == dying) {
            self.require_alive(id)?;
        }
        Ok(match step.verb {
            Verb::Get => Answer::Data(vec![(id, self.data[&id].number)]),
            Verb::Write => {
                self.data.entry(id).or_default().number = step.operands[1];
                Answer::Nothing
            }
            _ => self.member(id, step),
        })
    }

    /// The objects whose data is dropped with the runtime, and those of them that panic then.
    pub(in crate::api) fn survivors(&self) -> (Vec<Id>, Vec<Id>) {
        let armed = self.alive().filter(|id| self.data[id].panics);
        (self.alive().collect(), armed.collect())
    }
}
