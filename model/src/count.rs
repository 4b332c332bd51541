//! Counting.

use crate::event::Verdict;
use crate::ledger::Time;
use crate::{Event, FaultKind, Held, Holder, Id, Model, Verb};

impl Model {
    /// `count.new`, `count.retain`, `count.release`, `object.use`, `pool.create`
    pub(crate) fn call(&mut self, verb: Verb, id: Id) -> Verdict {
        match verb {
            Verb::New | Verb::Create if self.object(id).made => return Ok(()),
            Verb::New | Verb::Create => (self.object(id).made, self.object(id).count) = (true, 1),
            Verb::Retain => self.alive(&[id]).and_then(|()| self.retain(id))?,
            Verb::Release | Verb::Autorelease | Verb::Use => self.alive(&[id])?,
        }
        let balance = self.object(id).balance;
        self.events.push(Event::Call(verb, id, balance));
        match verb {
            Verb::New | Verb::Retain => self.object(id).balance += 1,
            Verb::Release | Verb::Autorelease => self.object(id).balance -= 1,
            Verb::Create | Verb::Use => {}
        }
        match verb {
            Verb::Create | Verb::Autorelease => self.autorelease(id),
            Verb::Release => self.release(id)?,
            Verb::New | Verb::Retain | Verb::Use => {}
        }
        Ok(())
    }

    /// `object.dead`
    pub(crate) fn alive(&self, operands: &[Id]) -> Verdict {
        operands.iter().try_for_each(|&id| FaultKind::Dead.unless(self.count(id) > 0, id))
    }

    /// `count.retain`, `count.overflow`
    pub(crate) fn retain(&mut self, id: Id) -> Verdict {
        FaultKind::Overflow.unless(self.count(id) < self.rules.max_count, id)?;
        self.object(id).count += 1;
        Ok(())
    }

    /// `count.release`, `destroy.zero`, `fault.spared`
    fn release(&mut self, id: Id) -> Verdict {
        if self.count(id) > 1 {
            self.object(id).count -= 1;
            return Ok(());
        }
        self.destroy(id).inspect_err(|_| self.object(id).spared += 1)
    }

    /// Enters in the ledger a reference that has already been counted.
    pub(crate) fn take(&mut self, holder: Holder, held: Held) {
        self.ledger.add(holder, held);
        self.events.push(Event::Took(holder, held));
    }

    /// Strikes a reference from the ledger, and then releases it.
    pub(crate) fn let_go(&mut self, holder: Holder, time: Time, held: Held) -> Verdict {
        self.ledger.remove(holder, time, held);
        self.events.push(Event::LetGo(holder, held));
        match held {
            Held::Object(id) => self.release(id)?,
            Held::ChildList(node) => self.release_child_list(node),
        }
        Ok(())
    }
}
