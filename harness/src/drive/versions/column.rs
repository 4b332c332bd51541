//! The versions that are compared, and what goes wrong in each.

use super::outcome::Outcome;
use crate::diagnose::Level;
use crate::program::{Rule, RuleSet, Rules, versions_of};
use crate::source::scenario::Scenario;

/// Versions that follow the same rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Column {
    /// Their names, for a heading.
    pub versions: &'static str,
    /// The first fault or warning under each rule, earliest first. Unlisted steps count too.
    pub troubles: Vec<Trouble>,
    pub(super) rule_set: RuleSet,
    pub(super) rules: Rules,
}

/// A fault or a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trouble {
    /// Which of the two it is.
    pub level: Level,
    /// Its rule.
    pub rule: Rule,
    /// The line on which `check` would report it.
    pub line: u32,
}

impl Column {
    /// The columns for `scenario`, the oldest first.
    pub(super) fn all(scenario: &Scenario) -> Vec<Column> {
        let column = |&rule_set| Column {
            versions: versions_of(rule_set),
            troubles: Vec::new(),
            rule_set,
            rules: scenario.setup(rule_set.edition()).rules(),
        };
        RuleSet::ALL.iter().map(column).collect()
    }

    /// Takes note of what went wrong in the operation on `line`.
    pub(super) fn note(&mut self, outcome: &Outcome, line: u32) {
        let faults =
            outcome.faults.iter().map(|fault| (Level::Fault, Rule::of_fault(fault.0), line));
        let warnings = outcome.warnings.iter().chain(&outcome.closing_warnings);
        let warnings = warnings.map(|warning| (Level::Warning, warning.rule, warning.line));
        for (level, rule, line) in faults.chain(warnings) {
            if !self.troubles.iter().any(|known| known.rule == rule) {
                self.troubles.push(Trouble { level, rule, line });
            }
        }
    }
}
