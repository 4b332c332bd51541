//! A program under construction: the tape, the model that steers, and the choice of objects.

use super::space::{KnownFailure, Space, Temperament};
use crate::program::{
    Event, Held, Holder, Id, Line, Model, Op, Program, Setup, Verb, introduced, is_overdraft,
    mentioned,
};
use arbitrary::Unstructured;
use std::num::NonZeroU32;

/// No move starts once a run of moves has made this many objects.
const MOST_OBJECTS: usize = 64;
/// A fault-free program whose state leaves it few safe moves ends after this many retreats.
const MOST_RETREATS: u32 = 4;

pub(super) struct Builder<'a> {
    pub(super) space: &'a Space,
    pub(super) temperament: Temperament,
    pub(super) model: Model,
    setup: Setup,
    pub(super) tape: Unstructured<'a>,
    ops: Vec<Op>,
    /// The live objects, oldest first, and those that have died since the last pick.
    live: Vec<Id>,
    /// Objects that picks prefer.
    pub(super) focus: Vec<Id>,
    /// How many operations are worth keeping if the program's end has to be taken back.
    kept: usize,
    /// For each id handed out, how many of the caller's references a destructor will give back.
    promised: Vec<i64>,
    retreats: u32,
}

impl<'a> Builder<'a> {
    /// For a small program. A hostile one may have a low maximum count.
    pub(super) fn small(space: &'a Space, tape: &'a [u8]) -> Builder<'a> {
        let mut b = Builder::new(space, tape, false);
        if b.temperament == Temperament::Hostile {
            let low = NonZeroU32::new(b.tape.int_in_range(0..=15).unwrap_or(0));
            b.setup.max_count = low.filter(|low| low.get() <= 4).unwrap_or(b.setup.max_count);
            b.model = b.setup.model();
        }
        b
    }

    /// A `bold` program has the worst temperament that the space allows.
    pub(super) fn new(space: &'a Space, tape: &'a [u8], bold: bool) -> Builder<'a> {
        let mut tape = Unstructured::new(tape);
        let temperament = space.draw_temperament(&mut tape, bold);
        let setup = space.setup();
        Builder {
            space,
            temperament,
            model: setup.model(),
            setup,
            tape,
            ops: Vec::new(),
            live: Vec::new(),
            focus: Vec::new(),
            kept: 0,
            promised: Vec::new(),
            retreats: 0,
        }
    }

    /// Starts a run of moves that adds about `length` operations, and tells whether it may go on.
    pub(super) fn allowance(&mut self, length: usize) -> impl Fn(&Builder) -> bool + use<> {
        self.retreats = 0;
        let (most_ops, most_objects) =
            (self.ops.len() + length, self.promised.len() + MOST_OBJECTS);
        move |b| {
            !b.tape.is_empty()
                && b.ops.len() < most_ops
                && b.promised.len() < most_objects
                && b.retreats < MOST_RETREATS
        }
    }

    /// Marks the program so far as the last part to be given up.
    pub(super) fn keep(&mut self) {
        self.kept = self.ops.len();
    }

    /// Tears most things down, so that the order of every list shows, and closes the program.
    pub(super) fn finish(mut self) -> Program {
        if !self.ops.len().is_multiple_of(8) {
            self.repay_overdrafts();
            for id in self.model.ids() {
                for _ in 0..self.spare(id) {
                    self.call(Verb::Release, id);
                }
            }
        }
        self.close()
    }

    /// Ends with `shutdown`, and takes back as much as that needs.
    pub(super) fn close(mut self) -> Program {
        loop {
            let length = self.ops.len();
            self.close_pools_if_needed();
            if self.emit(Op::Shutdown) || length == 0 {
                return Program { setup: self.setup, ops: self.ops };
            }
            if length <= self.kept {
                self.kept = 0;
            }
            self.rewind(self.kept + (length - self.kept) * 2 / 3);
        }
    }

    fn close_pools_if_needed(&mut self) {
        if self.space.avoids(KnownFailure::NestedShutdown) {
            for _ in 0..self.model.current_pool() {
                if !self.emit(Op::Pop) {
                    return;
                }
            }
        }
    }

    /// A `shutdown` that the program will outlive.
    pub(super) fn shut_down_early(&mut self) -> Option<()> {
        require(!self.space.avoids(KnownFailure::AfterShutdown))?;
        self.close_pools_if_needed();
        self.run([Op::Shutdown])
    }

    /// Appends operations up to the first that is forbidden.
    pub(super) fn run(&mut self, ops: impl IntoIterator<Item = Op>) -> Option<()> {
        ops.into_iter().try_for_each(|op| require(self.emit(op)))
    }

    /// Appends `op`, unless the space or the temperament forbids it.
    pub(super) fn emit(&mut self, op: Op) -> bool {
        let premature = mentioned(op).any(|id| id.0 as usize >= self.promised.len());
        if premature || !self.space.allows(op, &self.model) {
            return false;
        }
        // Seeing this fault coming saves a replay.
        if self.temperament != Temperament::Hostile && op.operands().any(|id| self.has_died(id)) {
            return false;
        }
        self.apply(op);
        let forbidden = |event: &Event| {
            matches!(event, Event::Fault(_)) && self.temperament != Temperament::Hostile
                || is_overdraft(event) && self.is_disciplined()
        };
        if self.model.events().iter().any(forbidden) || self.space.excludes(op, &self.model) {
            self.retreats += 1;
            self.rewind(self.ops.len() - 1);
            return false;
        }
        true
    }

    fn apply(&mut self, op: Op) {
        self.ops.push(op);
        if let Some(id) = introduced(op) {
            self.promised.resize(id.0 as usize + 1, 0);
        }
        if let Op::OnDestroy(_, Verb::Release | Verb::Autorelease, id) = op {
            self.promised[id.0 as usize] += 1;
        }
        for event in self.model.apply(op) {
            if let Event::Call(Verb::New | Verb::Create, id, _) = *event {
                self.live.push(id);
            }
        }
        for event in self.model.events() {
            if let Event::Line(owner, index) = *event
                && let (_, Line::Call(Verb::Release | Verb::Autorelease, id)) =
                    self.model.object(owner).lines[index]
            {
                self.promised[id.0 as usize] -= 1;
            }
        }
    }

    /// The model cannot undo, so this replays. The moves keep that rare.
    fn rewind(&mut self, length: usize) {
        let ops = std::mem::take(&mut self.ops);
        self.model = self.setup.model();
        self.live.clear();
        self.promised.clear();
        ops[..length].iter().for_each(|&op| self.apply(op));
    }

    pub(super) fn call(&mut self, verb: Verb, id: Id) -> bool {
        self.emit(Op::Call(verb, id))
    }

    /// Makes an object with `new` or `create`.
    pub(super) fn make(&mut self, verb: Verb) -> Option<Id> {
        let id = self.fresh();
        self.call(verb, id).then_some(id)
    }

    /// A new object whose reference the caller owns.
    pub(super) fn owned(&mut self) -> Option<Id> {
        self.make(Verb::New).or_else(|| self.make_then(Verb::Create, Verb::Retain))
    }

    /// A new object whose reference the current pool holds.
    pub(super) fn pooled(&mut self) -> Option<Id> {
        self.make(Verb::Create).or_else(|| self.make_then(Verb::New, Verb::Autorelease))
    }

    fn make_then(&mut self, making: Verb, next: Verb) -> Option<Id> {
        let id = self.make(making)?;
        self.call(next, id).then_some(id)
    }

    /// A new object that only `holder` holds, by way of `link`.
    pub(super) fn held_by(&mut self, holder: Id, link: fn(Id, Id) -> Op) -> Option<Id> {
        let id = self.owned()?;
        let linked = self.emit(link(holder, id));
        self.give_up(id);
        linked.then_some(id)
    }

    /// Releases a reference, if the caller has one to spare.
    pub(super) fn give_up(&mut self, id: Id) -> Option<()> {
        require(self.spare(id) > 0)?;
        self.run([Op::Call(Verb::Release, id)])
    }

    pub(super) fn has_died(&self, id: Id) -> bool {
        self.model.account(id).made && self.model.count(id) == 0
    }

    /// Whether a holder stands in the way of the object's death.
    pub(super) fn is_held(&self, id: Id) -> bool {
        let current = Holder::Pool(self.model.current_pool());
        let droppable = |holder| holder == current && self.space.setup().rules().drops_entries;
        !self.model.ledger().holders(Held::Object(id)).all(|(holder, _)| droppable(holder))
    }

    /// The id that the next object will have.
    pub(super) fn fresh(&self) -> Id {
        Id(self.promised.len() as u32)
    }

    /// Takes back what was given away in excess, so that a drain is safe.
    pub(super) fn repay_overdrafts(&mut self) {
        if self.temperament == Temperament::Odd {
            for id in self.live.clone() {
                for _ in self.spare(id)..0 {
                    self.call(Verb::Retain, id);
                }
            }
        }
    }

    /// The caller's references to a live object that no destructor will give back.
    pub(super) fn spare(&self, id: Id) -> i64 {
        let object = Some(self.model.account(id)).filter(|object| object.count > 0);
        object.map_or(0, |object| object.balance - self.promised[id.0 as usize])
    }

    pub(super) fn parent(&self, id: Id) -> Option<Id> {
        self.model.objects().get(id.0 as usize)?.parent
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

    /// Whether a hostile program ignores its better judgement this time.
    pub(super) fn misbehaves(&mut self) -> bool {
        self.temperament == Temperament::Hostile && self.once_in(4)
    }

    /// A live object for which `suits` holds. A careless pick is any id, stale or yet to be made.
    pub(super) fn pick(&mut self, suits: impl Fn(&Self, Id) -> bool) -> Option<Id> {
        let careless = self.misbehaves();
        if careless && self.once_in(3) && !self.promised.is_empty() {
            return Some(Id(self.below(self.promised.len()) as u32));
        }
        if !self.focus.is_empty() && !self.once_in(4) {
            let position = self.below(self.focus.len());
            let id = self.focus[position];
            if self.model.count(id) > 0 && suits(self, id) {
                return Some(id);
            }
        }
        self.live.retain(|&id| self.model.count(id) > 0);
        let start = self.below(self.live.len().max(1));
        let (older, newer) = self.live.split_at(start);
        newer.iter().chain(older).copied().find(|&id| careless || suits(self, id))
    }

    pub(super) fn any(&mut self) -> Option<Id> {
        self.pick(|_, _| true)
    }
}

/// Lets a move give up with `?`.
pub(super) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
