//! Who holds each reference.

use crate::op::{Id, Word};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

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

impl Holder {
    /// The object that it is part of, unless it is a pool.
    pub fn owner(self) -> Option<Id> {
        match self {
            Holder::Children(id) | Holder::Items(id) => Some(id),
            Holder::Pool(_) => None,
        }
    }
}

/// What a reference refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Held {
    /// An object.
    Object(Id),
    /// This node's child list (`tree.list.pooled`).
    ChildList(Id),
}

/// A holder that the services add: it too holds references, in order, and owes each a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Keeper {
    /// This field of this object.
    Field(Id, Word),
    /// This key of this map.
    Key(Id, Word),
    /// The Director's stack of scenes.
    Stack,
    /// The Director, for the running scene.
    RunningScene,
    /// The action manager, for the nodes that have actions.
    Targets,
    /// The action manager, for this node's actions.
    Actions(Id),
    /// The action manager, for an action that was stopped during its own step.
    Stepping,
    /// The scheduler.
    Scheduler,
    /// A touch handler (`touch.handler`). Those of one node have different numbers.
    Handler(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum AnyHolder {
    Core(Holder),
    Service(Keeper),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum AnyHeld {
    Core(Held),
    /// This node's touch handler with this number. Only pools list it.
    Handler(Id, u32),
}

impl From<Holder> for AnyHolder {
    fn from(holder: Holder) -> AnyHolder {
        AnyHolder::Core(holder)
    }
}

impl From<Keeper> for AnyHolder {
    fn from(keeper: Keeper) -> AnyHolder {
        AnyHolder::Service(keeper)
    }
}

impl From<Held> for AnyHeld {
    fn from(held: Held) -> AnyHeld {
        AnyHeld::Core(held)
    }
}

impl From<Id> for AnyHeld {
    fn from(id: Id) -> AnyHeld {
        AnyHeld::Core(Held::Object(id))
    }
}

impl AnyHeld {
    pub(crate) fn object(self) -> Option<Id> {
        let AnyHeld::Core(Held::Object(id)) = self else { return None };
        Some(id)
    }
}

/// The end from which a sequence is worked through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// From the first that was added.
    OldestFirst,
    /// From the last that was added.
    NewestFirst,
}

/// When a reference was taken. No two references have the same time.
pub(crate) type Time = u64;

const FIRST_HOLDER: Holder = Holder::Children(Id(0));
const FIRST_KEEPER: Keeper = Keeper::Field(Id(0), Word(0));
const LAST_KEEPER: Keeper = Keeper::Handler(u32::MAX);

/// One relation of (holder, time, held), sorted both ways.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    now: Time,
    by_holder: BTreeMap<(AnyHolder, Time), AnyHeld>,
    by_held: BTreeSet<(AnyHeld, AnyHolder, Time)>,
}

impl Ledger {
    /// Every reference that a [`Holder`] has, by holder and then oldest first.
    pub fn all(&self) -> impl Iterator<Item = (Holder, Held)> {
        self.by_holder.iter().filter_map(|(&(holder, _), &held)| match (holder, held) {
            (AnyHolder::Core(holder), AnyHeld::Core(held)) => Some((holder, held)),
            _ => None,
        })
    }

    /// The objects that `holder` holds, oldest first, once for each reference.
    pub fn objects(&self, holder: Holder) -> impl DoubleEndedIterator<Item = Id> {
        self.since(holder, 0).map(|(_, id)| id)
    }

    /// The references to `held`, in the order of [`Holder`], each with the time of its taking.
    pub fn holders(&self, held: Held) -> impl Iterator<Item = (Holder, u64)> {
        self.references(held).map_while(|(holder, time)| match holder {
            AnyHolder::Core(holder) => Some((holder, time)),
            AnyHolder::Service(_) => None,
        })
    }

    /// Every reference that a [`Keeper`] has, by keeper and then oldest first.
    pub fn all_kept(&self) -> impl Iterator<Item = (Keeper, Id)> {
        self.kept_by(FIRST_KEEPER..=LAST_KEEPER).map(|(keeper, _, id)| (keeper, id))
    }

    /// The objects that `keeper` holds, oldest first, once for each reference.
    pub fn kept(&self, keeper: Keeper) -> impl DoubleEndedIterator<Item = Id> {
        self.since(keeper, 0).map(|(_, id)| id)
    }

    /// The objects that the fields and keys of `owner` hold.
    pub fn members(&self, owner: Id) -> impl Iterator<Item = (Keeper, Id)> {
        let all = |kind: fn(Id, Word) -> Keeper| kind(owner, Word(0))..=kind(owner, Word(u32::MAX));
        let rows = self.kept_by(all(Keeper::Field)).chain(self.kept_by(all(Keeper::Key)));
        rows.map(|(keeper, _, id)| (keeper, id))
    }

    /// The keepers that hold `id`, in the order of [`Keeper`], once for each reference.
    pub fn keepers(&self, id: Id) -> impl DoubleEndedIterator<Item = Keeper> {
        self.keepers_from(id, FIRST_KEEPER)
    }

    pub(crate) fn keepers_from(
        &self,
        id: Id,
        from: Keeper,
    ) -> impl DoubleEndedIterator<Item = Keeper> {
        let (held, last) = (AnyHeld::from(id), LAST_KEEPER.into());
        let rows = self.by_held.range((held, from.into(), 0)..=(held, last, Time::MAX));
        rows.filter_map(|&(_, holder, _)| keeper_in(holder))
    }

    pub(crate) fn kept_by(
        &self,
        keepers: RangeInclusive<Keeper>,
    ) -> impl Iterator<Item = (Keeper, Time, Id)> {
        let (first, last) = keepers.into_inner();
        let rows = self.by_holder.range((first.into(), 0)..=(last.into(), Time::MAX));
        rows.filter_map(|(&(holder, time), held)| Some((keeper_in(holder)?, time, held.object()?)))
    }

    /// All that tells one ledger from another. A new field must find a place here.
    pub(crate) fn in_order(&self) -> Vec<(AnyHolder, AnyHeld)> {
        let Ledger { now: _, by_holder, by_held: _ } = self;
        let mut rows: Vec<_> = by_holder.iter().map(|(&place, &held)| (place, held)).collect();
        // The keys of one map have an order too.
        rows.sort_by_key(|&((holder, time), _)| match keeper_in(holder) {
            Some(Keeper::Key(map, _)) => (Keeper::Key(map, Word(0)).into(), time),
            Some(_) | None => (holder, time),
        });
        rows.into_iter().map(|((holder, _), held)| (holder, held)).collect()
    }

    /// The time that the next reference will have.
    pub(crate) fn now(&self) -> Time {
        self.now
    }

    /// The references that holders and keepers have to `held`.
    pub(crate) fn references(
        &self,
        held: impl Into<AnyHeld>,
    ) -> impl Iterator<Item = (AnyHolder, Time)> {
        self.starting_at(held.into(), FIRST_HOLDER.into())
    }

    /// When `holder` took the oldest of its references to `id`.
    pub(crate) fn first(&self, holder: impl Into<AnyHolder>, id: Id) -> Option<Time> {
        let holder = holder.into();
        let (found, time) = self.starting_at(id.into(), holder).next()?;
        (found == holder).then_some(time)
    }

    fn starting_at(
        &self,
        held: AnyHeld,
        holder: AnyHolder,
    ) -> impl Iterator<Item = (AnyHolder, Time)> {
        let rows = self.by_held.range((held, holder, 0)..);
        rows.take_while(move |&&(of, ..)| of == held).map(|&(_, holder, time)| (holder, time))
    }

    /// The references that `holder` took during `times`, oldest first.
    pub(crate) fn during(
        &self,
        holder: AnyHolder,
        times: Range<Time>,
    ) -> impl DoubleEndedIterator<Item = (Time, AnyHeld)> {
        let rows = self.by_holder.range((holder, times.start)..(holder, times.end));
        rows.map(|(&(_, time), &held)| (time, held))
    }

    /// The objects that `holder` took at `start` or later, oldest first.
    pub(crate) fn since(
        &self,
        holder: impl Into<AnyHolder>,
        start: Time,
    ) -> impl DoubleEndedIterator<Item = (Time, Id)> {
        let rows = self.during(holder.into(), start..Time::MAX);
        rows.filter_map(|(time, held)| Some((time, held.object()?)))
    }

    pub(crate) fn add(&mut self, holder: AnyHolder, held: AnyHeld) {
        self.by_holder.insert((holder, self.now), held);
        self.by_held.insert((held, holder, self.now));
        self.now += 1;
    }

    /// Strikes out the reference that `holder` took at `time`, and returns what it referred to.
    pub(crate) fn remove(&mut self, holder: AnyHolder, time: Time) -> AnyHeld {
        let held = self.by_holder.remove(&(holder, time)).expect("only a held reference is let go");
        self.by_held.remove(&(held, holder, time));
        held
    }
}

fn keeper_in(holder: AnyHolder) -> Option<Keeper> {
    let AnyHolder::Service(keeper) = holder else { return None };
    Some(keeper)
}
