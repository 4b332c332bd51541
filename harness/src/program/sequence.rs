//! A list of operations and the rules under which it runs.

use super::operation::{introduced, mentioned, rename, reword};
use poolproof_model::{Edition, Id, Model, Op, RuleSet, Rules, Word};
use std::collections::HashMap;
use std::num::NonZeroU32;

/// What a subject needs to know before a program starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// The rules to follow.
    pub rule_set: RuleSet,
    /// The count past which `count.overflow` strikes.
    pub max_count: NonZeroU32,
    /// Whose services to follow. It matters only to a subject that has opted in to some.
    pub edition: Edition,
}

impl Setup {
    /// `rule_set` with the usual maximum count.
    pub fn new(rule_set: RuleSet) -> Setup {
        Setup::of(rule_set.edition())
    }

    /// `edition` and its rule set, with the usual maximum count.
    pub fn of(edition: Edition) -> Setup {
        Setup { rule_set: edition.rule_set(), max_count: NonZeroU32::MAX, edition }
    }

    /// The model's form of this setup.
    pub fn rules(self) -> Rules {
        let mut rules = self.rule_set.rules();
        rules.max_count = self.max_count.get();
        rules.services = self.edition.services();
        rules
    }

    /// The model before the first operation.
    pub fn model(self) -> Model {
        Model::new(self.rules())
    }
}

/// Operations and their setup. It prints as a scenario, with the model's answers as `expect` lines.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// The rules under which it runs.
    pub setup: Setup,
    /// The operations, in order.
    pub ops: Vec<Op>,
}

impl Program {
    /// The program that a scenario can express: objects and words are renumbered in the order in which
    /// they are introduced, and an operation that names one too early, or makes it again, is left out.
    pub fn new(setup: Setup, ops: impl IntoIterator<Item = Op>) -> Program {
        let mut numbers: HashMap<Id, Id> = HashMap::new();
        let mut words: HashMap<Word, Word> = HashMap::new();
        let renumber = |op| {
            if !mentioned(op).all(|id| numbers.contains_key(&id)) {
                return None;
            }
            if let Some(id) = introduced(op) {
                if numbers.contains_key(&id) {
                    return None;
                }
                numbers.insert(id, Id(numbers.len() as u32));
            }
            let unused = Word(words.len() as u32);
            let op = reword(op, |word| *words.entry(word).or_insert(unused));
            Some(rename(op, |id| numbers[&id]))
        };
        Program { setup, ops: ops.into_iter().filter_map(renumber).collect() }
    }
}
