//! Counting.

use crate::event::{Event, Fault, FaultKind, Verdict};
use crate::ledger::{Held, Holder, Time};
use crate::op::{Id, Verb};
use crate::state::Model;

impl Model {
    /// A call by the program, or by one of its destructors.
    pub(crate) fn call(&mut self, verb: Verb, id: Id) -> Verdict {
        match verb {
            // An id is made once.
            Verb::New | Verb::Create if self.is_made(id) => {}
            // `count.new`
            Verb::New => {
                self.make(id);
                self.book(verb, id, 1);
            }
            // `count.retain`
            Verb::Retain => {
                self.require_alive(&[id])?;
                self.retain(id)?;
                self.book(verb, id, 1);
            }
            // `count.release`
            Verb::Release => {
                self.require_alive(&[id])?;
                self.book(verb, id, -1);
                self.release(id)?;
            }
            // `object.use`
            Verb::Use => {
                self.require_alive(&[id])?;
                self.book(verb, id, 0);
            }
            // `pool.autorelease`
            Verb::Autorelease => {
                self.require_alive(&[id])?;
                self.book(verb, id, -1);
                self.autorelease(id);
            }
            // `pool.create`
            Verb::Create => {
                self.make(id);
                self.book(verb, id, 0);
                self.autorelease(id);
            }
        }
        Ok(())
    }

    fn make(&mut self, id: Id) {
        self.introduce(id);
        let object = self.object_mut(id);
        object.made = true;
        object.count = 1;
    }

    /// Accepts a call, which changes the caller's balance by `change`.
    fn book(&mut self, verb: Verb, id: Id, change: i64) {
        self.record(Event::Call(verb, id, self.object(id).balance));
        self.object_mut(id).balance += change;
    }

    /// `object.dead`
    pub(crate) fn require_alive(&self, operands: &[Id]) -> Verdict {
        match operands.iter().find(|&&id| !self.is_alive(id)) {
            Some(&dead) => Err(Fault::on(dead, FaultKind::Dead)),
            None => Ok(()),
        }
    }

    /// `count.retain`, `count.overflow`
    pub(crate) fn retain(&mut self, id: Id) -> Verdict {
        if self.count(id) >= self.rules.max_count {
            return Err(Fault::on(id, FaultKind::Overflow));
        }
        self.object_mut(id).count += 1;
        Ok(())
    }

    /// `count.release`, `destroy.zero`, `fault.spared`
    fn release(&mut self, id: Id) -> Verdict {
        if self.count(id) > 1 {
            self.object_mut(id).count -= 1;
        } else if let Err(fault) = self.destroy(id) {
            self.object_mut(id).spared += 1;
            self.journal.push(Event::Spared(id));
            return Err(fault);
        }
        Ok(())
    }

    /// Enters in the ledger a reference that has already been counted.
    pub(crate) fn take(&mut self, holder: Holder, held: Held) {
        self.ledger.add(holder, held);
        self.record(Event::Took(holder, held));
    }

    /// Strikes a reference from the ledger, and then releases it.
    pub(crate) fn let_go(&mut self, holder: Holder, time: Time, held: Held) -> Verdict {
        self.ledger.remove(holder, time, held);
        self.record(Event::LetGo(holder, held));
        match held {
            Held::Object(id) => self.release(id)?,
            Held::ChildList(node) => self.release_child_list(node),
        }
        Ok(())
    }
}
