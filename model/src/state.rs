//! The state of a program.

use crate::event::{Activity, Event};
use crate::ledger::{AnyHolder, Holder, Ledger, Time};
use crate::op::{Callback, Id, Line, Op, Verb};
use crate::rules::{Reentry, Rules};
use crate::services::state::{Services, Task};
use std::collections::{BTreeMap, BTreeSet};

/// What the model knows of one object, before, during and after its life.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Object {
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
    /// Its parent link.
    pub parent: Option<Id>,
    /// Whether it ever had a child.
    pub had_child: bool,
    /// Those of its destructor's lines that are a [`Verb`].
    pub actions: Vec<(Verb, Id)>,
    /// Every line that it was given, for its destructor or another callback.
    pub lines: Vec<(Callback, Line)>,
}

/// Work that the running operation has yet to do.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Op(Op),
    RunDestructor(Id),
    RunLine(Id, usize),
    BeginDrain(u32, Reentry),
    ReleaseNext(Holder),
    LetGo(AnyHolder, Time),
    /// Parent, child, and when it was added.
    Unlink(Id, Id, Time),
    ClearChildren(Id),
    ClearParentLinks(Id),
    ReleaseOrphans(Id),
    MakeCurrent(u32),
    EndFrame,
    EndDrain,
    EndBusy(Id),
    EndReleasing(Holder),
    End(Activity),
    Service(Task),
}

impl From<Task> for Step {
    fn from(task: Task) -> Step {
        Step::Service(task)
    }
}

/// A child list or container that is in the middle of releasing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Releasing {
    /// How many others were releasing when it began.
    pub(crate) nesting: usize,
    /// The first object that it released, which the engine still lists, and when that was added.
    pub(crate) first: Option<(Time, Id)>,
    pub(crate) has_released_more: bool,
}

/// A drain that is running.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drain {
    pub(crate) pool: u32,
    pub(crate) began: Time,
    pub(crate) reentry: Reentry,
}

/// What saves a purge from scanning its cache.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unused {
    /// The containers that have ever been purged.
    pub(crate) caches: BTreeSet<Id>,
    /// By cache and time, all of their items that have count 1, and perhaps others.
    pub(crate) candidates: BTreeSet<(Id, Time)>,
}

/// The state of a program.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) rules: Rules,
    pub(crate) objects: Vec<Object>,
    pub(crate) ledger: Ledger,
    pub(crate) pool: u32,
    pub(crate) services: Services,
    /// From a node to one of its ancestors. They only save time.
    pub(crate) shortcuts: BTreeMap<Id, Id>,
    pub(crate) unused: Unused,
    // The rest lasts for one operation. The agenda is a stack, which makes destruction depth first.
    pub(crate) agenda: Vec<Step>,
    /// The drains that are running, innermost last.
    pub(crate) drains: Vec<Drain>,
    /// The objects that the engine will still touch, and for how many reasons.
    pub(crate) busy: BTreeMap<Id, u32>,
    pub(crate) releasing: BTreeMap<Holder, Releasing>,
    /// The live nodes whose child lists are among those, innermost last. They only save time.
    pub(crate) releasing_parents: Vec<Id>,
    pub(crate) lines_run: usize,
    /// The dying object whose own line is being checked.
    pub(crate) dying_caller: Option<Id>,
    pub(crate) events: Vec<Event>,
    pub(crate) journal: Vec<Event>,
}

impl Model {
    /// No objects and one empty pool.
    pub fn new(rules: Rules) -> Model {
        Model {
            rules,
            objects: Vec::new(),
            ledger: Ledger::default(),
            pool: 0,
            services: Services::default(),
            shortcuts: BTreeMap::new(),
            unused: Unused::default(),
            agenda: Vec::new(),
            drains: Vec::new(),
            busy: BTreeMap::new(),
            releasing: BTreeMap::new(),
            releasing_parents: Vec::new(),
            lines_run: 0,
            dying_caller: None,
            events: Vec::new(),
            journal: Vec::new(),
        }
    }

    /// The rules that it follows.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// What happened during the latest operation.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The same [events](Self::events), with the beginning and the end of each [`Activity`] among
    /// them, so that every event has a known cause.
    pub fn journal(&self) -> &[Event] {
        &self.journal
    }

    /// The objects, indexed by id.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// An object's count: 0 before it is made and from the moment its destruction begins.
    pub fn count(&self, id: Id) -> u32 {
        self.objects.get(id.0 as usize).map_or(0, |object| object.count)
    }

    /// Who holds each reference.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The depth of the current pool, which is the number of nested pools that are open.
    pub fn current_pool(&self) -> u32 {
        self.pool
    }

    /// What the Director, the action manager, the scheduler and the dispatcher know. The references
    /// that they hold are in the [ledger](Self::ledger).
    pub fn services(&self) -> &Services {
        &self.services
    }

    pub(crate) fn is_alive(&self, id: Id) -> bool {
        self.count(id) > 0
    }

    pub(crate) fn is_made(&self, id: Id) -> bool {
        self.objects.get(id.0 as usize).is_some_and(|object| object.made)
    }

    /// Makes room for an object that has not been named before.
    pub(crate) fn introduce(&mut self, Id(id): Id) {
        if id as usize >= self.objects.len() {
            self.objects.resize_with(id as usize + 1, Object::default);
        }
    }

    pub(crate) fn object(&self, Id(id): Id) -> &Object {
        &self.objects[id as usize]
    }

    pub(crate) fn object_mut(&mut self, Id(id): Id) -> &mut Object {
        &mut self.objects[id as usize]
    }

    pub(crate) fn record(&mut self, event: Event) {
        self.events.push(event);
        self.journal.push(event);
    }

    /// Begins an activity, which ends when all that is scheduled after this call has been done.
    pub(crate) fn begin(&mut self, activity: Activity) {
        self.journal.push(Event::Began(activity));
        self.schedule([Step::End(activity)]);
    }

    /// Does `steps`, in order, before anything that was already waiting.
    pub(crate) fn schedule(&mut self, steps: impl IntoIterator<Item = impl Into<Step>>) {
        let waiting = self.agenda.len();
        self.agenda.extend(steps.into_iter().map(Into::into));
        self.agenda[waiting..].reverse();
    }
}
