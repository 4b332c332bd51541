//! The references that destructors will give back. With `~Owner() { _member->release(); }`, the
//! reference that the caller took to the member counts as the owner's for as long as the owner lives.

use crate::by_id::ById;
use poolproof_harness::program::{Callback, Id, Line, Model, Op, Verb};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(crate) struct Members {
    /// By owner and member: what the destructor gives away, less what it takes.
    releases: BTreeMap<(Id, Id), i64>,
    /// The same pairs, by member.
    owners: BTreeSet<(Id, Id)>,
    /// By member, over all owners that have not died.
    promised: ById<i64>,
}

fn pairs_of(id: Id) -> std::ops::RangeInclusive<(Id, Id)> {
    (id, Id(0))..=(id, Id(u32::MAX))
}

/// If `op` is a destructor line that calls or deletes: the owner, the member, and how many
/// references to the member it gives away.
pub(crate) fn promise_in(op: Op) -> Option<(Id, Id, i64)> {
    let (Callback::Destroy, owner, line) = op.callback()? else { return None };
    if let Line::Delete(member) = line {
        return Some((owner, member, 1));
    }
    let Line::Call(verb, member) = line else { return None };
    let change = match verb {
        Verb::Release | Verb::Autorelease => 1,
        Verb::New | Verb::Retain => -1,
        Verb::Create | Verb::Use => 0,
    };
    Some((owner, member, change))
}

impl Members {
    pub(crate) fn add_line(&mut self, owner: Id, member: Id, change: i64) {
        let releases = self.releases.entry((owner, member)).or_default();
        *self.promised.entry(member) += (*releases + change).max(0) - (*releases).max(0);
        *releases += change;
        self.owners.insert((member, owner));
    }

    pub(crate) fn forget(&mut self, owner: Id) {
        for ((_, member), releases) in self.releases.extract_if(pairs_of(owner), |_, _| true) {
            *self.promised.entry(member) -= releases.max(0);
            self.owners.remove(&(member, owner));
        }
    }

    /// How many of the caller's references to `member` no destructor will give back.
    pub(crate) fn unpromised(&self, member: Id, model: &Model) -> i64 {
        model.account(member).balance - self.promised.get(member).unwrap_or(&0)
    }

    /// How many references to `member` the destructor of `owner` gives back, if it has such lines.
    pub(crate) fn releases(&self, owner: Id, member: Id) -> i64 {
        self.releases[&(owner, member)]
    }

    pub(crate) fn of(&self, owner: Id, model: &Model) -> impl Iterator<Item = Id> {
        let members = self.releases.range(pairs_of(owner)).map(|(&(_, member), _)| member);
        members.filter(move |&member| self.holds(owner, member, model))
    }

    pub(crate) fn owners_of(&self, member: Id, model: &Model) -> impl Iterator<Item = Id> {
        let owners = self.owners.range(pairs_of(member)).map(|&(_, owner)| owner);
        owners.filter(move |&owner| self.holds(owner, member, model))
    }

    /// A destructor that would release what the caller does not own keeps nothing alive.
    fn holds(&self, owner: Id, member: Id, model: &Model) -> bool {
        model.count(owner) > 0
            && model.count(member) > 0
            && model.account(member).balance > 0
            && self.releases(owner, member) > 0
    }
}
