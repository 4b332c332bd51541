//! The operations that one order ran, from which a plain scenario can be written.

use super::design::Design;
use super::world::{Environment, Pointer, World};
use poolproof_harness::scenario::Expectation;
use poolproof_harness::{Callback, Id, Op, Verb};
use std::collections::HashMap;

/// Its operands are objects.
#[derive(Clone, Debug)]
pub(crate) enum Traced {
    /// An operation at the top level, in an `event` or `later`, or of the search's own.
    Direct(Op),
    /// One that ran in this callback of this object, during the `Direct` before it.
    Within(Callback, Id, Op),
    /// So many frames in which only time passed.
    Frames(u32),
    Expect(Expectation),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// Each with its line.
    pub(crate) steps: Vec<(u32, Traced)>,
    /// How often each callback has been called during the running direct operation.
    calls: HashMap<(Callback, Id), u32>,
    /// The first line that ran in a second call of one callback during one operation. A plain
    /// scenario cannot say that, since all of its lines run in the first.
    pub(crate) second_call: Option<u32>,
    /// Whether an `if`, a `let` or a `call` has read a pointer to a dead object.
    pub(crate) has_read_dead: bool,
}

impl Trace {
    pub(crate) fn note_operation(&mut self, line: u32, op: Op, callback: Option<(Callback, Id)>) {
        let Some((callback, owner)) = callback else {
            self.calls.clear();
            return self.steps.push((line, Traced::Direct(op)));
        };
        if self.calls.get(&(callback, owner)).is_some_and(|&calls| calls > 1) {
            self.second_call.get_or_insert(line);
        }
        self.steps.push((line, Traced::Within(callback, owner, op)));
    }

    pub(crate) fn note_callback(&mut self, callback: Callback, owner: Id) {
        *self.calls.entry((callback, owner)).or_default() += 1;
    }

    pub(crate) fn note_frames(&mut self, line: u32, frames: u32) {
        self.steps.push((line, Traced::Frames(frames)));
    }

    /// A name that is listed several times stands for the latest objects that were made with it.
    pub(crate) fn note_expectation(
        &mut self,
        line: u32,
        what: &Expectation,
        design: &Design,
        world: &World,
        environment: Environment,
    ) {
        let listed: Vec<Id> = what.names().into_iter().map(|it| design.mention(it).name).collect();
        let mut position = 0;
        let resolved = what.rename(|mention| {
            let name = listed[position];
            position += 1;
            let later = listed[position..].iter().filter(|&&it| it == name).count();
            let mut made = world.ids().rev().filter(|&id| world.origin(id).name == Some(name));
            let Pointer::To(now) = world.read(design.mention(mention).place, environment) else {
                unreachable!("a null pointer stops the run")
            };
            if later == 0 { now } else { made.nth(later).unwrap_or(now) }
        });
        self.steps.push((line, Traced::Expect(resolved)));
    }

    /// Each operation with its line, whether or not it ran in a callback.
    pub(crate) fn operations(&self) -> impl DoubleEndedIterator<Item = (u32, Op)> {
        self.steps.iter().filter_map(|(line, traced)| match *traced {
            Traced::Direct(op) | Traced::Within(_, _, op) => Some((*line, op)),
            Traced::Frames(_) | Traced::Expect(_) => None,
        })
    }

    pub(crate) fn direct_calls(&self) -> impl Iterator<Item = (Verb, Id)> {
        self.steps.iter().filter_map(|(_, traced)| match *traced {
            Traced::Direct(Op::Call(verb, id)) => Some((verb, id)),
            _ => None,
        })
    }
}
