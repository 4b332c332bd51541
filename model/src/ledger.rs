//! Who holds each reference.

use crate::op::Id;
use std::collections::{BTreeMap, BTreeSet};

/// Something that holds references, in order, and owes each a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    /// This node's child list.
    Children(Id),
    /// This container's items.
    Items(Id),
    /// The pool at this depth. The base pool is 0.
    Pool(u32),
}

/// What a reference refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Held {
    /// An object.
    Object(Id),
    /// This node's child list (`tree.list.pooled`).
    ChildList(Id),
}

/// When a reference was taken. No two references have the same time.
pub(crate) type Time = u64;

/// One relation of (holder, time, held), sorted both ways.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    now: Time,
    by_holder: BTreeMap<(Holder, Time), Held>,
    by_held: BTreeSet<(Held, Holder, Time)>,
}

impl Ledger {
    /// Every reference, by holder and then oldest first.
    pub fn all(&self) -> impl Iterator<Item = (Holder, Held)> {
        self.by_holder.iter().map(|(&(holder, _), &held)| (holder, held))
    }

    /// The objects that `holder` holds, oldest first, once for each reference.
    pub fn objects(&self, holder: Holder) -> impl DoubleEndedIterator<Item = Id> {
        self.before(holder, Time::MAX).filter_map(|(_, held)| match held {
            Held::Object(id) => Some(id),
            Held::ChildList(_) => None,
        })
    }

    /// The references to `held`, in the order of [`Holder`], each with the time of its taking.
    pub fn holders(&self, held: Held) -> impl Iterator<Item = (Holder, u64)> {
        self.starting_at(held, Holder::Children(Id(0)))
    }

    /// All that tells one ledger from another. A new field must find a place here.
    pub(crate) fn in_order(&self) -> Vec<(Holder, Held)> {
        let Ledger { now: _, by_holder: _, by_held: _ } = self;
        self.all().collect()
    }

    /// The time that the next reference will have.
    pub(crate) fn now(&self) -> Time {
        self.now
    }

    /// When `holder` took the oldest of its references to `held`.
    pub(crate) fn first(&self, holder: Holder, held: Held) -> Option<Time> {
        let (found, time) = self.starting_at(held, holder).next()?;
        (found == holder).then_some(time)
    }

    fn starting_at(&self, held: Held, holder: Holder) -> impl Iterator<Item = (Holder, Time)> {
        let rows = self.by_held.range((held, holder, 0)..);
        rows.take_while(move |&&(of, ..)| of == held).map(|&(_, holder, time)| (holder, time))
    }

    /// The references that `holder` took before `end`, oldest first.
    pub(crate) fn before(
        &self,
        holder: Holder,
        end: Time,
    ) -> impl DoubleEndedIterator<Item = (Time, Held)> {
        self.by_holder.range((holder, 0)..(holder, end)).map(|(&(_, time), &held)| (time, held))
    }

    pub(crate) fn add(&mut self, holder: Holder, held: Held) {
        self.by_holder.insert((holder, self.now), held);
        self.by_held.insert((held, holder, self.now));
        self.now += 1;
    }

    pub(crate) fn remove(&mut self, holder: Holder, time: Time, held: Held) {
        self.by_holder.remove(&(holder, time));
        self.by_held.remove(&(held, holder, time));
    }
}
