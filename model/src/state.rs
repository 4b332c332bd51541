//! The state of a program.

use crate::aside::Shortcuts;
use crate::aside::locks::Locks;
use crate::aside::queue::Queue;
use crate::busy::Releasing;
use crate::kernel::Books;
use crate::pool::Drain;
use crate::step::Step;
use crate::{
    Account, Activity, Callback, Event, Holder, Id, Ledger, Line, Rule, Rules, Services, Word,
};
use std::collections::BTreeMap;

/// What the model knows of one object beside its [`Account`], before, during and after its life.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Object {
    /// Its parent link.
    pub parent: Option<Id>,
    /// Whether it ever had a child.
    pub had_child: bool,
    /// Every line that it was given, for its destructor or another callback.
    pub lines: Vec<(Callback, Line)>,
}

/// The state of a program.
#[derive(Debug, Default)]
pub struct Model {
    pub(crate) rules: Rules,
    pub(crate) books: Books,
    pub(crate) objects: Vec<Object>,
    /// The depth of the current pool.
    pub(crate) pool: u32,
    /// Each object's fields, in the order of their first `set`.
    pub(crate) fields: BTreeMap<Id, Queue<Word>>,
    pub(crate) services: Services,
    pub(crate) shortcuts: Shortcuts,
    /// Whether it pauses where the engine would call the program.
    pub(crate) pauses: bool,
    // The rest lasts for one operation. The agenda is a stack, which makes destruction depth first.
    pub(crate) agenda: Vec<Step>,
    /// No line can start a drain, so at most one is running.
    pub(crate) drain: Option<Drain>,
    /// What the engine is in the middle of.
    pub(crate) locks: Locks,
    pub(crate) releasing: BTreeMap<Holder, Releasing>,
    /// The dying object whose own line is being checked.
    pub(crate) caller: Option<Id>,
    pub(crate) lines_run: usize,
    pub(crate) cited: Vec<Rule>,
}

impl Model {
    /// No objects and one empty pool.
    pub fn new(rules: Rules) -> Model {
        Model { rules, ..Model::default() }
    }

    /// Changes the count at which `count.overflow` strikes. Counts that are above it stay so.
    pub fn set_max_count(&mut self, max_count: u32) {
        self.rules.max_count = max_count;
    }

    /// An object's count and its history.
    pub fn account(&self, id: Id) -> Account {
        self.books.account(id)
    }

    /// An object's count: 0 before it is made and from the moment its destruction begins.
    pub fn count(&self, id: Id) -> u32 {
        self.account(id).count
    }

    /// Who holds each reference.
    pub fn ledger(&self) -> &Ledger {
        self.books.ledger()
    }

    /// An object that has been made or given a line.
    pub fn object(&self, Id(id): Id) -> &Object {
        &self.objects[id as usize]
    }

    pub(crate) fn object_mut(&mut self, Id(id): Id) -> &mut Object {
        &mut self.objects[id as usize]
    }

    /// Makes room for an object that has not been named before.
    pub(crate) fn introduce(&mut self, Id(id): Id) {
        self.objects.resize_with(self.objects.len().max(id as usize + 1), Object::default);
    }

    pub(crate) fn is_alive(&self, id: Id) -> bool {
        self.count(id) > 0
    }

    pub(crate) fn cite(&mut self, rule: Rule) {
        self.cited.push(rule);
    }

    /// A rule counts only where it has a say: an order, say, when there are two things to order.
    pub(crate) fn cite_if(&mut self, has_a_say: bool, rule: Rule) {
        self.cited.extend(has_a_say.then_some(rule));
    }

    /// Begins an activity, which ends when all that is scheduled after this call has been done.
    pub(crate) fn begin(&mut self, activity: Activity) {
        self.books.events.push(Event::Began(activity));
        self.schedule([Step::End(activity)]);
    }

    /// Does `steps`, in order, before anything that was already waiting.
    #[inline]
    pub(crate) fn schedule(
        &mut self,
        steps: impl IntoIterator<Item = impl Into<Step>, IntoIter: DoubleEndedIterator>,
    ) {
        self.agenda.extend(steps.into_iter().rev().map(Into::into));
    }
}
