//! A program as stretches that repeat, which is how a large one is printed and shrunk.
//!
//! Growing a structure makes a new object at each step, so no two steps are alike. They become
//! alike once a name is used again when its object will never be mentioned again.

use crate::program::{Id, Op, Program, Setup, introduced, rename_introducing};
use std::collections::{BTreeSet, HashMap};

/// The longest stretch that is looked for, in statements.
const LONGEST_BODY: usize = 48;
/// The fewest statements that a `repeat` must save.
const LEAST_SAVING: usize = 7;

/// Statements, and how many times in a row they come.
#[derive(Clone)]
pub(crate) struct Stretch<T> {
    pub(crate) body: Vec<T>,
    pub(crate) times: usize,
}

impl<T> Stretch<T> {
    pub(crate) fn length(&self) -> usize {
        self.body.len() * self.times
    }
}

/// Finds what repeats. Every other statement is a stretch of its own.
pub(crate) fn fold<T: Clone + PartialEq>(mut rest: &[T]) -> Vec<Stretch<T>> {
    let mut stretches = Vec::new();
    while !rest.is_empty() {
        let (mut length, mut times) = (1, 1);
        for period in 1..=LONGEST_BODY.min(rest.len() / 2) {
            let passes = rest.chunks(period).take_while(|&pass| pass == &rest[..period]).count();
            if period * (passes - 1) >= LEAST_SAVING.max(length * (times - 1) + 1) {
                length = period;
                times = passes;
            }
        }
        stretches.push(Stretch { body: rest[..length].to_vec(), times });
        rest = &rest[length * times..];
    }
    stretches
}

/// The operations with names for operands. Each new object takes the first name that is free.
pub(crate) fn with_few_names(ops: &[Op]) -> Vec<Op> {
    let mentions =
        ops.iter().enumerate().flat_map(|(at, op)| op.operands().map(move |id| (id, at)));
    let last_mention: HashMap<Id, usize> = mentions.collect();
    let mut names: HashMap<Id, Id> = HashMap::new();
    let mut free = BTreeSet::new();
    let mut named = Vec::with_capacity(ops.len());
    for (at, &op) in ops.iter().enumerate() {
        for id in op.operands() {
            let unused = Id((names.len() + free.len()) as u32);
            names.entry(id).or_insert_with(|| free.pop_first().unwrap_or(unused));
        }
        named.push(op.rename(|id| names[&id]));
        for id in op.operands().filter(|id| last_mention[id] == at) {
            free.extend(names.remove(&id));
        }
    }
    named
}

/// The program that stretches with names stand for, less any operation on a name with no object.
pub(crate) fn unfold(setup: Setup, stretches: &[Stretch<Op>]) -> Program {
    const NO_OBJECT: Id = Id(u32::MAX);
    let mut objects: HashMap<Id, Id> = HashMap::new();
    let mut ops = Vec::new();
    for Stretch { body, times } in stretches {
        for &op in body.iter().cycle().take(body.len() * times) {
            let object = |name| objects.get(&name).copied().unwrap_or(NO_OBJECT);
            let fresh = Id(ops.len() as u32);
            let Some(name) = introduced(op) else {
                ops.push(op.rename(object));
                continue;
            };
            ops.push(rename_introducing(op, fresh, object));
            objects.insert(name, fresh);
        }
    }
    Program::new(setup, ops)
}
