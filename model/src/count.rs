//! The calls on one object.

use crate::event::Verdict;
use crate::kernel::Owner;
use crate::pool::DrainKind;
use crate::{Event, Fault, FaultKind, Holder, Id, Model, Reentry, Rule, Verb};

impl Model {
    /// A call by the program, or by one of its callbacks.
    pub(crate) fn call(&mut self, verb: Verb, id: Id) -> Verdict {
        match verb {
            // An id is made once.
            Verb::New | Verb::Create if self.account(id).made => {}
            Verb::New => {
                self.accept(verb, id, Rule::CountNew);
                self.make(id);
            }
            Verb::Create => {
                self.accept(verb, id, Rule::PoolCreate);
                self.make(id);
                self.autorelease(id);
            }
            Verb::Retain => {
                self.require_alive(id)?;
                self.require_room(id)?;
                self.accept(verb, id, Rule::CountRetain);
                self.books.retain(id);
            }
            Verb::Release => {
                self.require_alive(id)?;
                self.accept(verb, id, Rule::CountRelease);
                self.release(Owner::Caller, id);
            }
            Verb::Autorelease => {
                self.require_alive(id)?;
                self.accept(verb, id, Rule::PoolAutorelease);
                self.cite_if(
                    self.ledger().first(Holder::Pool(self.pool), id).is_some(),
                    Rule::PoolEntryRepeat,
                );
                self.autorelease(id);
            }
            Verb::Use => {
                self.require_usable(id)?;
                self.accept(verb, id, Rule::ObjectUse);
            }
        }
        Ok(())
    }

    fn accept(&mut self, verb: Verb, id: Id, rule: Rule) {
        self.cite(rule);
        self.books.events.push(Event::Call(verb, id, self.account(id).balance));
    }

    fn make(&mut self, id: Id) {
        self.introduce(id);
        self.books.make(id);
    }

    fn autorelease(&mut self, id: Id) {
        match self.drain.map(|drain| drain.kind) {
            Some(DrainKind::Open) => self.cite(Rule::PoolDrainReentry),
            Some(DrainKind::Closing) => self.cite(Rule::PoolPopReentry),
            None => {}
        }
        if self.reentry() == Some(Reentry::Lost) {
            self.books.lose(id);
        } else {
            self.books.autorelease(id, self.pool);
        }
    }

    /// Retains an object on a holder's behalf.
    pub(crate) fn hold(&mut self, holder: Holder, id: Id) -> Verdict {
        self.require_alive(id)?;
        self.require_room(id)?;
        self.books.hold(holder, id);
        Ok(())
    }

    pub(crate) fn require_alive(&self, id: Id) -> Verdict {
        Fault::on(id, FaultKind::Dead).unless(self.is_alive(id))
    }

    /// For an operand whose count the call leaves alone, and which it does not register.
    pub(crate) fn require_usable(&mut self, id: Id) -> Verdict {
        let is_own = self.caller == Some(id);
        self.cite_if(is_own, Rule::DestroyOwn);
        Fault::on(id, FaultKind::Dead).unless(is_own || self.is_alive(id))
    }

    pub(crate) fn require_room(&self, id: Id) -> Verdict {
        Fault::on(id, FaultKind::Overflow).unless(self.count(id) < self.rules.max_count)
    }
}
