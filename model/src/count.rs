//! Counting.

use crate::event::{Event, Fault, FaultKind, Verdict};
use crate::ledger::{AnyHeld, AnyHolder, Held, Holder, Keeper, Time};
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
                self.require_usable(&[id])?;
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

    /// `object.dead`, `destroy.own`: for operands whose count the call leaves alone.
    pub(crate) fn require_usable(&self, operands: &[Id]) -> Verdict {
        let mut others = operands.iter().filter(|&&id| self.dying_caller != Some(id));
        others.try_for_each(|&id| self.require_alive(&[id]))
    }

    /// `count.overflow`
    pub(crate) fn require_room(&self, id: Id) -> Verdict {
        if self.count(id) >= self.rules.max_count {
            return Err(Fault::on(id, FaultKind::Overflow));
        }
        Ok(())
    }

    /// `count.retain`
    fn retain(&mut self, id: Id) -> Verdict {
        self.require_room(id)?;
        self.object_mut(id).count += 1;
        Ok(())
    }

    /// `count.release`, `destroy.zero`, `fault.spared`
    fn release(&mut self, id: Id) -> Verdict {
        if self.count(id) > 1 {
            self.object_mut(id).count -= 1;
            self.note_lower_count(id);
        } else if let Err(fault) = self.destroy(id) {
            self.object_mut(id).spared += 1;
            self.journal.push(Event::Spared(id));
            return Err(fault);
        }
        Ok(())
    }

    /// Retains an object on a holder's behalf.
    pub(crate) fn hold(&mut self, holder: impl Into<AnyHolder>, id: Id) -> Verdict {
        self.require_alive(&[id])?;
        self.retain(id)?;
        self.take(holder.into(), id.into());
        Ok(())
    }

    /// Enters in the ledger a reference that has already been counted, or one to a helper object.
    pub(crate) fn take(&mut self, holder: AnyHolder, held: AnyHeld) {
        self.ledger.add(holder, held);
        self.record_change(holder, held, Event::Took, Event::KeeperTook);
    }

    /// Strikes a reference from the ledger, and then releases it.
    pub(crate) fn let_go(&mut self, holder: impl Into<AnyHolder>, time: Time) -> Verdict {
        let holder = holder.into();
        let held = self.ledger.remove(holder, time);
        self.record_change(holder, held, Event::LetGo, Event::KeeperLetGo);
        match held {
            AnyHeld::Core(Held::Object(id)) => {
                self.note_release(holder, time, id);
                self.release(id)?;
            }
            AnyHeld::Core(Held::ChildList(node)) => self.release_child_list(node),
            AnyHeld::Handler(node, number) => self.release_handler(node, number),
        }
        Ok(())
    }

    fn record_change(
        &mut self,
        holder: AnyHolder,
        held: AnyHeld,
        by_holder: fn(Holder, Held) -> Event,
        by_keeper: fn(Keeper, Id) -> Event,
    ) {
        if let (AnyHolder::Core(holder), AnyHeld::Core(held)) = (holder, held) {
            self.record(by_holder(holder, held));
        } else if let (AnyHolder::Service(keeper), Some(id)) = (holder, held.object()) {
            self.record(by_keeper(keeper, id));
        }
    }
}
