//! The state, and the loop that carries out an operation one step at a time.

use crate::event::Verdict;
use crate::pool::Drain;
use crate::{Event, Holder, Id, Ledger, Op, Reentry, Rules, Verb};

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
    /// What its destructor does.
    pub actions: Vec<(Verb, Id)>,
}

/// Work that the running operation has yet to do.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Op(Op),
    Action(Id, usize),
    BeginDrain(u32, Reentry),
    ReleaseNext(Holder),
    DisownChildren(Id),
    MakeCurrent(u32),
}

/// The state of a program.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) rules: Rules,
    pub(crate) objects: Vec<Object>,
    pub(crate) ledger: Ledger,
    pub(crate) pool: u32,
    // The rest lasts for one operation. The agenda is a stack, which makes destruction depth first.
    pub(crate) agenda: Vec<Step>,
    pub(crate) drain: Option<Drain>,
    pub(crate) busy: Option<Id>,
    pub(crate) events: Vec<Event>,
}

impl Model {
    /// No objects and one empty pool.
    pub fn new(rules: Rules) -> Model {
        let (objects, ledger, agenda, events) = Default::default();
        Model { rules, objects, ledger, pool: 0, agenda, drain: None, busy: None, events }
    }

    /// Carries out `op` and returns what happened.
    pub fn apply(&mut self, op: Op) -> &[Event] {
        self.apply_watched(op, |_, _| {});
        &self.events
    }

    /// Carries out `op`, showing `watch` the state after each step and that step's events.
    pub fn apply_watched(&mut self, op: Op, mut watch: impl FnMut(&Model, &[Event])) {
        self.events.clear();
        self.agenda.push(Step::Op(op));
        while let Some(step) = self.agenda.pop() {
            let seen = self.events.len();
            if let Err(fault) = self.step(step) {
                self.events.push(Event::Fault(fault));
            }
            watch(self, &self.events[seen..]);
        }
        (self.drain, self.busy) = (None, None);
    }

    /// What happened during the latest operation.
    pub fn events(&self) -> &[Event] {
        &self.events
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

    /// `fault.refused`: every rule makes its checks before it changes anything.
    fn step(&mut self, step: Step) -> Verdict {
        match step {
            Step::Op(Op::Call(verb, id)) => self.call(verb, id)?,
            Step::Op(Op::Delete(id)) => self.delete(id)?,
            Step::Op(Op::AddChild(parent, child)) => self.add_child(parent, child)?,
            Step::Op(Op::RemoveChild(parent, child)) => self.remove_child(parent, child)?,
            Step::Op(Op::RemoveChildren(parent)) => self.remove_children(parent)?,
            Step::Op(Op::RemoveFromParent(child)) => self.remove_from_parent(child)?,
            Step::Op(Op::Insert(container, item)) => self.insert(container, item)?,
            Step::Op(Op::Erase(container, item)) => self.erase(container, item)?,
            Step::Op(Op::Push) => self.push(),
            Step::Op(Op::Pop) => self.pop()?,
            Step::Op(Op::Drain) => self.drain(),
            Step::Op(Op::Frame) => self.frame()?,
            Step::Op(Op::Shutdown) => self.shutdown(),
            Step::Op(Op::OnDestroy(owner, verb, id)) => self.on_destroy(owner, verb, id)?,
            Step::Action(owner, index) => self.run_action(owner, index)?,
            Step::BeginDrain(pool, reentry) => self.begin_drain(pool, reentry),
            Step::ReleaseNext(holder) => self.release_next(holder)?,
            Step::DisownChildren(parent) => self.disown_children(parent),
            Step::MakeCurrent(pool) => self.pool = pool,
        }
        Ok(())
    }

    /// Does `steps`, in order, before anything that was already waiting.
    pub(crate) fn next(&mut self, steps: impl IntoIterator<Item = Step>) {
        let waiting = self.agenda.len();
        self.agenda.extend(steps);
        self.agenda[waiting..].reverse();
    }

    pub(crate) fn object(&mut self, Id(id): Id) -> &mut Object {
        self.objects.resize_with(self.objects.len().max(id as usize + 1), Object::default);
        &mut self.objects[id as usize]
    }
}
