//! A program under construction, whose steps can be rehearsed and taken back.

use crate::generate::space::{KnownFailure, Space, Temperament};
use crate::program::{
    Event, Extension, Id, Kind, Model, Op, Program, Setup, Verb, faults, introduced, is_overdraft,
};
use arbitrary::Unstructured;
use std::num::NonZeroU32;

/// A few operations that belong together. It gives up, with `None`, if it finds no operands.
pub(super) type Phrase = fn(&mut Draft) -> Option<Vec<Op>>;

/// The most steps that an action takes, unless it runs for ever.
pub(super) const MOST_STEPS: usize = 3;

pub(super) struct Draft<'a> {
    space: &'a Space,
    /// The program uses this extension, and those before it that the subject has.
    pub(super) extension: Extension,
    temperament: Temperament,
    setup: Setup,
    tape: Unstructured<'a>,
    pub(super) model: Model,
    ops: Vec<Op>,
    /// What each id was handed out as.
    kinds: Vec<Kind>,
    /// The objects that picks prefer.
    pub(super) cast: Vec<Id>,
    /// Whether the phrase that is being chosen will be a callback's lines.
    pub(super) in_callback: bool,
    /// Whether this move may fault.
    is_reckless: bool,
}

impl<'a> Draft<'a> {
    pub(super) fn new(space: &'a Space, extension: Extension, tape: &'a [u8]) -> Draft<'a> {
        let mut tape = Unstructured::new(tape);
        let temperament = space.draw_temperament(&mut tape, false);
        let mut setup = space.setup();
        if temperament == Temperament::Hostile {
            let low = NonZeroU32::new(tape.int_in_range(0..=15).unwrap_or(0));
            setup.max_count =
                low.filter(|low| (2..=4).contains(&low.get())).unwrap_or(setup.max_count);
        }
        Draft {
            space,
            extension,
            temperament,
            setup,
            tape,
            model: setup.model(),
            ops: Vec::new(),
            kinds: Vec::new(),
            cast: Vec::new(),
            in_callback: false,
            is_reckless: false,
        }
    }

    /// Whether the tape lasts, and the program is below both limits.
    pub(super) fn has_room(&self, operations: usize, objects: usize) -> bool {
        !self.tape.is_empty() && self.ops.len() < operations && self.kinds.len() < objects
    }

    pub(super) fn begin_move(&mut self) {
        self.cast.clear();
        self.is_reckless = self.is_hostile() && self.once_in(2);
    }

    /// Takes back all that `change` did if it gives up.
    pub(super) fn attempt<T>(&mut self, change: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (model, length, objects) = (self.model.clone(), self.ops.len(), self.kinds.len());
        let result = change(self);
        if result.is_none() {
            self.model = model;
            self.ops.truncate(length);
            self.kinds.truncate(objects);
            self.cast.retain(|id| (id.0 as usize) < objects);
        }
        result
    }

    /// Appends `ops`. If it gives up, the model is spoilt until the enclosing attempt ends.
    pub(super) fn emit(&mut self, ops: &[Op]) -> Option<()> {
        let empty = self.setup.model();
        let mut model = std::mem::replace(&mut self.model, empty);
        ops.iter().try_for_each(|&op| self.step(&mut model, op, self.is_reckless))?;
        self.model = model;
        self.ops.extend(ops);
        Some(())
    }

    /// The journal that `ops` would leave, if they may come next and the program could then end.
    pub(super) fn rehearse(&self, ops: &[Op]) -> Option<Vec<Event>> {
        let mut model = self.model.clone();
        let mut journal = Vec::new();
        for &op in ops {
            self.step(&mut model, op, self.is_reckless)?;
            journal.extend(model.events());
        }
        self.closing(model, self.frames_to_settle())?;
        Some(journal)
    }

    fn step(&self, model: &mut Model, op: Op, may_fault: bool) -> Option<()> {
        if Extension::of(op) > Some(self.extension) || !self.space.allows(op, model) {
            return None;
        }
        let events = model.apply(op);
        let is_forbidden = !may_fault && faults(events).next().is_some()
            || self.is_disciplined() && events.iter().any(is_overdraft)
            || self.space.excludes(op, model);
        (!is_forbidden).then_some(())
    }

    /// Looking this far ahead keeps a program from a state in which no frame can pass.
    fn frames_to_settle(&self) -> usize {
        let has_frames = self.space.abilities.missing(Op::Frame).is_none();
        if has_frames && self.extension == Extension::Services { MOST_STEPS } else { 0 }
    }

    /// The operations that end the program from `model`, after up to this many frames.
    fn closing(&self, mut model: Model, frames: usize) -> Option<Vec<Op>> {
        let may_fault = self.is_hostile();
        let mut ops = Vec::new();
        while ops.last() != Some(&Op::Shutdown) {
            let op = if ops.len() < frames && !model.services().has_quit() {
                Op::Frame
            } else if model.current_pool() > 0 && self.space.avoids(KnownFailure::NestedShutdown) {
                Op::Pop
            } else if self.space.abilities.missing(Op::Shutdown).is_none() {
                Op::Shutdown
            } else {
                break;
            };
            self.step(&mut model, op, may_fault)?;
            ops.push(op);
        }
        Some(ops)
    }

    pub(super) fn close(mut self) -> Program {
        let frames = [0, self.frames_to_settle()];
        let closing = frames.into_iter().find_map(|it| self.closing(self.model.clone(), it));
        self.ops.extend(closing.expect("every move was rehearsed to the end"));
        Program::new(self.setup, self.ops)
    }

    pub(super) fn may_shut_down_early(&self) -> bool {
        !self.space.avoids(KnownFailure::AfterShutdown)
    }

    pub(super) fn is_hostile(&self) -> bool {
        self.temperament == Temperament::Hostile
    }

    pub(super) fn is_disciplined(&self) -> bool {
        self.temperament == Temperament::Disciplined
    }

    /// A number below `bound`, which is at least 1.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.tape.choose_index(bound).unwrap_or(0)
    }

    /// True once in `times`. An empty tape says no.
    pub(super) fn once_in(&mut self, times: usize) -> bool {
        self.below(times) == times - 1
    }

    pub(super) fn one_of<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        self.tape.choose(choices).ok().copied()
    }

    /// The id of an object that the phrase will make.
    pub(super) fn fresh(&mut self, kind: Kind) -> Id {
        self.kinds.push(kind);
        Id(self.kinds.len() as u32 - 1)
    }

    /// A new object, with the operations that make it and that leave it to what `link` gives it to.
    pub(super) fn with_new(
        &mut self,
        kind: Kind,
        link: impl FnOnce(&mut Self, Id) -> Vec<Op>,
    ) -> Vec<Op> {
        let id = self.fresh(kind);
        let style = self.below(8);
        let mut ops = vec![Op::Call(if style < 4 { Verb::Create } else { Verb::New }, id)];
        ops.extend(link(self, id));
        // In the last style the caller keeps its reference.
        if (4..7).contains(&style) && ops.len() > 1 {
            ops.push(Op::Call(Verb::Release, id));
        }
        // So that whatever is said before the rest may name the new objects.
        ops.sort_by_key(|&op| introduced(op).is_none());
        ops
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.kinds.len() as u32).map(Id)
    }

    pub(super) fn kind(&self, id: Id) -> Kind {
        self.kinds[id.0 as usize]
    }

    pub(super) fn parent(&self, id: Id) -> Option<Id> {
        self.model.objects().get(id.0 as usize)?.parent
    }

    /// The caller's references to a live object.
    pub(super) fn owned(&self, id: Id) -> i64 {
        let object = Some(self.model.account(id)).filter(|object| object.count > 0);
        object.map_or(0, |object| object.balance)
    }

    /// A callback may also name an object that another line has yet to make.
    fn is_available(&self, id: Id) -> bool {
        let is_made = self.model.account(id).made;
        self.model.count(id) > 0 || self.in_callback && !is_made && self.cast.contains(&id)
    }

    /// An object of one of these kinds, for which `suits` holds unless the pick is careless.
    pub(super) fn pick(&mut self, kinds: &[Kind], suits: impl Fn(&Self, Id) -> bool) -> Option<Id> {
        let is_careless = self.once_in(if self.in_callback { 5 } else { 12 });
        let may_be_dead = is_careless && self.is_reckless && self.once_in(3);
        let fits = |&id: &Id| {
            kinds.contains(&self.kind(id))
                && (may_be_dead || self.is_available(id))
                && (is_careless || suits(self, id))
        };
        let near: Vec<Id> = self.cast.iter().copied().filter(fits).collect();
        let all: Vec<Id> = self.ids().filter(fits).collect();
        let choices = if near.is_empty() || self.once_in(4) { all } else { near };
        self.one_of(&choices)
    }

    /// An object of any kind.
    pub(super) fn object(&mut self, suits: impl Fn(&Self, Id) -> bool) -> Option<Id> {
        self.pick(&[Kind::Node, Kind::Scene, Kind::Action], suits)
    }

    /// A node, which may be a scene.
    pub(super) fn node(&mut self, suits: impl Fn(&Self, Id) -> bool) -> Option<Id> {
        self.pick(&[Kind::Node, Kind::Scene], suits)
    }
}

/// For a pick that any object suits.
pub(super) fn any(_: &Draft, _: Id) -> bool {
    true
}
