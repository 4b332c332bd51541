//! The versions that are compared, and what goes wrong in each.

use super::effects::{Effects, Placed, Runner};
use crate::finding::Level;
use crate::playback::operations;
use poolproof_harness::program::{Edition, Rule, RuleSet, Rules, versions_of};
use poolproof_harness::scenario::Scenario;

/// Versions that follow the same rules.
#[derive(Clone, Debug)]
pub struct Column {
    /// Their names, for a heading.
    pub versions: &'static str,
    /// The first fault or warning under each rule, earliest first. Unlisted steps count too.
    pub findings: Vec<FirstFinding>,
    pub(super) rule_set: RuleSet,
    pub(super) rules: Rules,
}

/// The first fault or warning under one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FirstFinding {
    /// Which of the two it is.
    pub level: Level,
    /// Its rule.
    pub rule: Rule,
    /// The line on which `check` would report it.
    pub line: u32,
}

impl Column {
    /// One for each rule set.
    pub(super) fn of_core(scenario: &Scenario) -> Vec<Column> {
        let column = |&rule_set: &RuleSet| {
            let mut column = Column::new(versions_of(rule_set), rule_set.edition(), scenario);
            // The services play no part, so none of their rows is a suspect.
            column.rules.services = Edition::V3_17.services();
            column
        };
        RuleSet::ALL.iter().map(column).collect()
    }

    /// One for each edition, named for the versions whose services were run.
    pub(super) fn of_services(scenario: &Scenario) -> Vec<Column> {
        let column = |&edition: &Edition| Column::new(heading(edition), edition, scenario);
        Edition::RUN.iter().map(column).collect()
    }

    fn new(versions: &'static str, edition: Edition, scenario: &Scenario) -> Column {
        let rules = scenario.setup(edition).rules();
        Column { versions, findings: Vec::new(), rule_set: edition.rule_set(), rules }
    }

    /// Takes note of what went wrong in the operation on `line`.
    pub(super) fn note(&mut self, outcome: &Effects, line: u32) {
        let faults =
            outcome.faults.iter().map(|fault| (Level::Fault, Rule::of_fault(fault.0), line));
        let warnings = outcome.warnings.iter().chain(&outcome.closing_warnings);
        let warnings = warnings.map(|warning| (Level::Warning, warning.rule, warning.line));
        for (level, rule, line) in faults.chain(warnings) {
            if !self.findings.iter().any(|known| known.rule == rule) {
                self.findings.push(FirstFinding { level, rule, line });
            }
        }
    }
}

/// The versions of one of [`Edition::RUN`] whose services were run.
pub(super) fn heading(edition: Edition) -> &'static str {
    match edition.rule_set() {
        RuleSet::V3_5 if edition == Edition::Axmol => "Axmol",
        RuleSet::V3_5 => "3.17, 4.0",
        RuleSet::V3_0 => "3.2",
        RuleSet::V2_2 => "2.2",
    }
}

/// The faults and warnings of `scenario` in `edition`, on the model alone.
pub(crate) fn findings(scenario: &Scenario, edition: Edition) -> Vec<FirstFinding> {
    let mut column = Column::new("", edition, scenario);
    let mut runner = Runner::new(column.rules);
    let mut ops = operations(scenario).peekable();
    while let Some((line, op)) = ops.next() {
        column.note(&runner.apply(Placed { op, line, is_last: ops.peek().is_none() }), line);
    }
    column.findings
}
