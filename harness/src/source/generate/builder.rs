//! A program under construction: the tape, the model that steers, and the choice of objects.

use super::space::{KnownFailure, Space, Temperament};
use crate::program::{
    Abilities, Event, Id, Model, Op, Program, Setup, Verb, all_ids, introduced, is_overdraft,
    mentioned,
};
use arbitrary::Unstructured;
use std::num::NonZeroU32;

/// No move starts once a program is this long, or has this many objects.
const MOST_OPS: usize = 400;
const MOST_OBJECTS: u32 = 64;
/// A fault-free program whose state leaves it few safe moves ends after this many retreats.
const MOST_RETREATS: u32 = 4;

pub(super) struct Builder<'a> {
    pub(super) space: &'a Space,
    pub(super) temperament: Temperament,
    pub(super) model: Model,
    setup: Setup,
    pub(super) tape: Unstructured<'a>,
    ops: Vec<Op>,
    /// The live objects, oldest first.
    live: Vec<Id>,
    /// For each id handed out, how many of the caller's references a destructor will give back.
    promised: Vec<i64>,
    retreats: u32,
}

impl<'a> Builder<'a> {
    pub(super) fn new(space: &'a Space, tape: &'a [u8]) -> Builder<'a> {
        use Temperament::{Disciplined, Hostile, Odd};
        let mut tape = Unstructured::new(tape);
        let mix = match space.abilities {
            Abilities { needs_discipline: true, .. } => &[Disciplined][..],
            Abilities { reports_faults: false, .. } => &[Disciplined, Odd],
            _ => &[Disciplined, Odd, Hostile, Hostile],
        };
        let drawn = *tape.choose(mix).unwrap_or(&Disciplined);
        let temperament = space.temperament.filter(|wanted| mix.contains(wanted)).unwrap_or(drawn);
        let mut setup = Setup::new(space.rule_set);
        if temperament == Hostile {
            let low = NonZeroU32::new(tape.int_in_range(0..=15).unwrap_or(0));
            setup.max_count = low.filter(|low| low.get() <= 4).unwrap_or(setup.max_count);
        }
        Builder {
            space,
            temperament,
            model: setup.model(),
            setup,
            tape,
            ops: Vec::new(),
            live: Vec::new(),
            promised: Vec::new(),
            retreats: 0,
        }
    }

    /// Whether another move may start.
    pub(super) fn goes_on(&self) -> bool {
        !self.tape.is_empty()
            && self.ops.len() < MOST_OPS
            && self.promised.len() < MOST_OBJECTS as usize
            && self.retreats < MOST_RETREATS
    }

    pub(super) fn finish(mut self) -> Program {
        self.wind_down();
        Program { setup: self.setup, ops: self.ops }
    }

    /// Tears most things down, so that the order of every list shows, and ends with `shutdown`.
    fn wind_down(&mut self) {
        if !self.ops.len().is_multiple_of(8) {
            self.repay_overdrafts();
            for id in all_ids(&self.model) {
                for _ in 0..self.spare(id) {
                    self.call(Verb::Release, id);
                }
            }
        }
        loop {
            if self.space.avoids(KnownFailure::NestedShutdown) {
                for _ in 0..self.model.current_pool() {
                    self.emit(Op::Pop);
                }
            }
            let length = self.ops.len();
            if self.emit(Op::Shutdown) || length == 0 {
                return;
            }
            self.rewind(length * 2 / 3);
        }
    }

    /// Appends `op`, unless the space or the temperament forbids it.
    pub(super) fn emit(&mut self, op: Op) -> bool {
        let premature = mentioned(op).any(|id| id.0 as usize >= self.promised.len());
        if premature || !self.space.allows(op, &self.model) {
            return false;
        }
        self.apply(op);
        let forbidden = |event: &Event| {
            matches!(event, Event::Fault(_)) && self.temperament != Temperament::Hostile
                || is_overdraft(event) && self.is_disciplined()
        };
        let events = self.model.events();
        if events.iter().any(forbidden) || self.space.overfills(events) {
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
            } else if let Event::Destroyed(id) = *event {
                self.live.retain(|&live| live != id);
            }
        }
        for event in self.model.events() {
            if let Event::Action(owner, index) = *event
                && let (Verb::Release | Verb::Autorelease, id) =
                    self.model.objects()[owner.0 as usize].actions[index]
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
        let object = self.model.objects().get(id.0 as usize).filter(|object| object.count > 0);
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
        let start = self.below(self.live.len().max(1));
        let (older, newer) = self.live.split_at(start);
        newer.iter().chain(older).copied().find(|&id| careless || suits(self, id))
    }

    pub(super) fn any(&mut self) -> Option<Id> {
        self.pick(|_, _| true)
    }
}

pub(super) fn done(emitted: bool) -> Option<()> {
    emitted.then_some(())
}
