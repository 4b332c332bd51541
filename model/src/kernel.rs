//! The kernel: the only moves that change a count or the ledger, as in proof/Rules/Kernel.lean.
//!
//! It knows nothing of versions, trees or the order of things. Its fields are private, so every rule
//! has to go through a move, and each move asserts its guard (`theorem.kernel`).

mod ledger;

pub use ledger::Ledger;

use crate::aside::copy::clone_by_field;
use crate::{Event, Fault, Held, Holder, Id, Time};

/// An object's count, and where its references came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Account {
    /// Whether it has been made.
    pub made: bool,
    /// Its count. It is alive exactly while this is above 0.
    pub count: u32,
    /// The references that the caller took, less those that it gave away.
    pub balance: i64,
    /// How many of its references were lost.
    pub lost: i64,
    /// How many times it was spared.
    pub spared: i64,
}

/// Whose reference is released.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Caller,
    /// The one that this holder took at this time.
    Holder(Holder, Time),
}

/// What a release does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Survives,
    Spared(Fault),
    /// Its entries in the pool `drops`, if there is one, go with it.
    Dies {
        drops: Option<u32>,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Books {
    accounts: Vec<Account>,
    ledger: Ledger,
    /// What has happened in the running operation. No rule reads it.
    pub(crate) events: Vec<Event>,
}

clone_by_field! { Books { accounts, ledger, events } }

impl Books {
    pub(crate) fn account(&self, Id(id): Id) -> Account {
        self.accounts.get(id as usize).copied().unwrap_or_default()
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The caller makes an object.
    pub(crate) fn make(&mut self, id: Id) {
        assert!(!self.account(id).made, "an object is made once");
        let length = self.accounts.len().max(id.0 as usize + 1);
        self.accounts.resize(length, Account::default());
        self.accounts[id.0 as usize] =
            Account { made: true, count: 1, balance: 1, lost: 0, spared: 0 };
    }

    /// The caller retains.
    pub(crate) fn retain(&mut self, id: Id) {
        self.live(id).count += 1;
        self.live(id).balance += 1;
    }

    /// The caller gives a reference to a pool.
    pub(crate) fn autorelease(&mut self, id: Id, pool: u32) {
        self.live(id).balance -= 1;
        self.take(Holder::Pool(pool), Held::Object(id));
    }

    /// The caller gives a reference to nobody.
    pub(crate) fn lose(&mut self, id: Id) {
        self.live(id).balance -= 1;
        self.live(id).lost += 1;
        self.events.push(Event::Lost(id));
    }

    /// A holder retains.
    pub(crate) fn hold(&mut self, holder: Holder, id: Id) {
        self.live(id).count += 1;
        self.take(holder, Held::Object(id));
    }

    /// The caller can give up any reference, its own or not. A holder can give up only its own.
    pub(crate) fn release(&mut self, owner: Owner, id: Id, fate: Fate) {
        assert_eq!(fate == Fate::Survives, self.live(id).count > 1);
        match owner {
            Owner::Caller => self.live(id).balance -= 1,
            Owner::Holder(holder, time) => assert_eq!(self.strike(holder, time), Held::Object(id)),
        }
        match fate {
            Fate::Survives => self.live(id).count -= 1,
            Fate::Spared(fault) => {
                self.live(id).spared += 1;
                self.events.extend([Event::Spared(id), Event::Fault(fault)]);
            }
            Fate::Dies { drops } => self.delete(id, drops),
        }
    }

    /// The object dies, whatever its count.
    pub(crate) fn delete(&mut self, id: Id, drops: Option<u32>) {
        let references: Vec<_> = self.ledger.holders(Held::Object(id)).collect();
        for (holder, time) in references {
            assert_eq!(Some(holder), drops.map(Holder::Pool), "no reference may dangle");
            self.ledger.remove(holder, time);
            self.events.push(Event::Dropped(id));
        }
        self.live(id).count = 0;
        self.events.push(Event::Destroyed(id));
    }

    /// This and the next are for what is held but has no count.
    pub(crate) fn take_helper(&mut self, holder: Holder, helper: Held) {
        assert_eq!(helper.object(), None);
        self.take(holder, helper);
    }

    pub(crate) fn let_go_helper(&mut self, holder: Holder, time: Time) {
        assert_eq!(self.strike(holder, time).object(), None);
    }

    pub(crate) fn refuse(&mut self, fault: Fault) {
        self.events.push(Event::Fault(fault));
    }

    fn live(&mut self, Id(id): Id) -> &mut Account {
        self.accounts
            .get_mut(id as usize)
            .filter(|it| it.count > 0)
            .expect("only a live object moves")
    }

    fn take(&mut self, holder: Holder, held: Held) {
        self.ledger.add(holder, held);
        self.events.push(Event::Took(holder, held));
    }

    fn strike(&mut self, holder: Holder, time: Time) -> Held {
        let held = self.ledger.remove(holder, time);
        self.events.push(Event::LetGo(holder, held));
        held
    }
}
