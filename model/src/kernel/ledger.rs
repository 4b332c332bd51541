//! Who holds each reference: one relation of (holder, time, held), sorted both ways.

use crate::{Held, Holder, Id, Order, Time, Word};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

const FIRST_HOLDER: Holder = Holder::Children(Id(0));
const LAST_HOLDER: Holder = Holder::Handler(u32::MAX);

/// Who holds each reference.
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
        self.since(holder, 0).map(|(_, id)| id)
    }

    /// The references to `held`, in the order of [`Holder`], each with the time of its taking.
    pub fn holders(&self, held: Held) -> impl DoubleEndedIterator<Item = (Holder, Time)> {
        self.holders_from(held, FIRST_HOLDER)
    }

    /// The same, from the holder `first` on.
    pub fn holders_from(
        &self,
        held: Held,
        first: Holder,
    ) -> impl DoubleEndedIterator<Item = (Holder, Time)> {
        let rows = self.by_held.range((held, first, 0)..=(held, LAST_HOLDER, Time::MAX));
        rows.map(|&(_, holder, time)| (holder, time))
    }

    /// The references to `id` that services have.
    pub fn services_holding(&self, id: Id) -> impl DoubleEndedIterator<Item = Holder> {
        self.holders_from(Held::Object(id), Holder::Stack).map(|(holder, _)| holder)
    }

    /// The objects that the fields and then the keys of `owner` hold.
    pub fn members(&self, owner: Id) -> impl Iterator<Item = (Holder, Id)> {
        let fields =
            self.held_by(Holder::Field(owner, Word(0))..=Holder::Field(owner, Word(u32::MAX)));
        fields.chain(self.keys(owner)).map(|(holder, _, id)| (holder, id))
    }

    pub(crate) fn keys(&self, map: Id) -> impl Iterator<Item = (Holder, Time, Id)> {
        self.held_by(Holder::Key(map, Word(0))..=Holder::Key(map, Word(u32::MAX)))
    }

    fn held_by(&self, holders: RangeInclusive<Holder>) -> impl Iterator<Item = (Holder, Time, Id)> {
        let (first, last) = holders.into_inner();
        let rows = self.by_holder.range((first, 0)..=(last, Time::MAX));
        rows.filter_map(|(&(holder, time), held)| Some((holder, time, held.object()?)))
    }

    /// The time that the next reference will have.
    pub(crate) fn now(&self) -> Time {
        self.now
    }

    /// Whether anything holds `held`.
    pub fn is_held(&self, held: Held) -> bool {
        self.holders(held).next().is_some()
    }

    pub(crate) fn holds_any(&self, holder: Holder) -> bool {
        self.during(holder, 0..Time::MAX).next().is_some()
    }

    pub(crate) fn holds_twice(&self, holder: Holder, id: Id) -> bool {
        self.times(holder, id).nth(1).is_some()
    }

    /// When `holder` took each of its references to `id`, oldest first.
    fn times(&self, holder: Holder, id: Id) -> impl Iterator<Item = Time> {
        let rows = self.by_held.range((Held::Object(id), holder, 0)..);
        rows.map_while(move |&(held, by, time)| {
            (held == Held::Object(id) && by == holder).then_some(time)
        })
    }

    /// When `holder` took the oldest of its references to `id`.
    pub(crate) fn first(&self, holder: Holder, id: Id) -> Option<Time> {
        self.times(holder, id).next()
    }

    /// The first or the last of the references that `holder` took before `horizon`, and whether
    /// there are others.
    pub(crate) fn pick(&self, holder: Holder, order: Order, horizon: Time) -> Option<(Time, bool)> {
        let mut times = self.during(holder, 0..horizon).map(|(time, _)| time);
        let picked = match order {
            Order::OldestFirst => times.next(),
            Order::NewestFirst => times.next_back(),
        };
        Some((picked?, times.next().is_some()))
    }

    /// The objects that `holder` took at `start` or later, oldest first.
    pub(crate) fn since(
        &self,
        holder: Holder,
        start: Time,
    ) -> impl DoubleEndedIterator<Item = (Time, Id)> {
        let rows = self.during(holder, start..Time::MAX);
        rows.filter_map(|(time, held)| Some((time, held.object()?)))
    }

    /// What `holder` took at `time`.
    pub(crate) fn held(&self, holder: Holder, time: Time) -> Option<Held> {
        self.by_holder.get(&(holder, time)).copied()
    }

    fn during(
        &self,
        holder: Holder,
        times: Range<Time>,
    ) -> impl DoubleEndedIterator<Item = (Time, Held)> {
        let rows = self.by_holder.range((holder, times.start)..(holder, times.end));
        rows.map(|(&(_, time), &held)| (time, held))
    }

    /// All that tells one ledger from another. A new field must find a place here.
    pub(crate) fn in_order(&self) -> Vec<(Holder, Held)> {
        let Ledger { now: _, by_holder, by_held: _ } = self;
        let mut rows: Vec<_> = by_holder.iter().map(|(&place, &held)| (place, held)).collect();
        // The keys of one map have an order too.
        rows.sort_by_key(|&((holder, time), _)| match holder {
            Holder::Key(map, _) => (Holder::Key(map, Word(0)), time),
            _ => (holder, time),
        });
        rows.into_iter().map(|((holder, _), held)| (holder, held)).collect()
    }

    pub(super) fn add(&mut self, holder: Holder, held: Held) {
        self.by_holder.insert((holder, self.now), held);
        self.by_held.insert((held, holder, self.now));
        self.now += 1;
    }

    /// Strikes out the reference that `holder` took at `time`, and returns what it referred to.
    pub(super) fn remove(&mut self, holder: Holder, time: Time) -> Held {
        let held = self.by_holder.remove(&(holder, time)).expect("only a held reference is let go");
        self.by_held.remove(&(held, holder, time));
        held
    }
}
