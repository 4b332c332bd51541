//! A list of operations and the rules under which it runs.

use super::mixture::Mixture;
use super::operation::{introduced, mentioned, rename, reword};
use super::rows::with_rows_from;
use super::rule::Rule;
use poolproof_model::{Edition, Id, Model, Op, RuleSet, Rules, Word};
use std::collections::HashMap;
use std::num::NonZeroU32;

/// What a subject needs to know before a program starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// The rules to follow. A subject that [takes any rules](crate::Abilities::takes_rules) must
    /// follow [`rows`](Self::rows) instead.
    pub rule_set: RuleSet,
    /// The count past which `count.overflow` strikes.
    pub max_count: NonZeroU32,
    /// Whose services to follow. It matters only to a subject that has opted in to some.
    pub edition: Edition,
    /// It has no row whose cell is that of `rule_set`.
    pub(crate) mixture: Mixture,
}

impl Setup {
    /// `rule_set` with the usual maximum count.
    pub fn new(rule_set: RuleSet) -> Setup {
        Setup::of(rule_set.edition())
    }

    /// `edition` and its rule set, with the usual maximum count.
    pub fn of(edition: Edition) -> Setup {
        let (rule_set, mixture) = (edition.rule_set(), Mixture::default());
        Setup { rule_set, max_count: NonZeroU32::MAX, edition, mixture }
    }

    /// The same, with each of `rows` of the core's table of versions taken from the rule set beside it.
    ///
    /// # Panics
    /// If a rule is not one of [`rows`](Self::rows).
    #[must_use]
    pub fn with_rows(mut self, rows: impl IntoIterator<Item = (Rule, RuleSet)>) -> Setup {
        let own = self.rule_set.rules();
        for (row, column) in rows {
            let differs = with_rows_from(own, &[row], column.rules()) != own;
            self.mixture.set(row, differs.then_some(column));
        }
        self
    }

    /// Each row of the core's table of versions, with a rule set whose cell applies.
    pub fn rows(self) -> impl Iterator<Item = (Rule, RuleSet)> {
        let column = move |row| self.mixture.column_of(row).unwrap_or(self.rule_set);
        Mixture::ROWS.iter().map(move |&row| (row, column(row)))
    }

    /// Whether any row differs from that of [`rule_set`](Self::rule_set).
    pub fn is_mixed(self) -> bool {
        self.mixture != Mixture::default()
    }

    /// The same, with every row from its own rule set.
    pub(crate) fn unmixed(self) -> Setup {
        Setup { mixture: Mixture::default(), ..self }
    }

    /// The model's form of this setup.
    pub fn rules(self) -> Rules {
        let mut rules = self.mixture.applied_to(self.rule_set.rules());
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
