//! What a run has found, with repeats merged.

use crate::cause::history::narrate;
use crate::finding::{Finding, Level};
use crate::warnings::incident::{Incident, Repeated};
use poolproof_harness::program::{Edition, Id, Rule};
use poolproof_harness::scenario::{Names, Scenario};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

/// The rule, the line, the line of the cause or callback, the name, and whether it is expected.
type Likeness = (Rule, u32, Option<u32>, Option<Id>, bool);

#[derive(Default)]
pub(crate) struct Log {
    incidents: Vec<Repeated>,
    positions: HashMap<Likeness, usize>,
    others: Vec<Finding>,
    /// The position in `others` of each `expect` line that has failed.
    failed: HashMap<u32, usize>,
}

impl Log {
    pub(crate) fn add(&mut self, incident: Incident, expected: bool, names: &Names) {
        let name = incident.object().map(|object| names.origin(object));
        let origin = incident.cause.map(|cause| cause.1).or(incident.callback_line.map(|it| it.1));
        match self.positions.entry((incident.rule(), incident.line, origin, name, expected)) {
            Entry::Occupied(seen) => self.incidents[*seen.get()].count += 1,
            Entry::Vacant(first) => {
                first.insert(self.incidents.len());
                self.incidents.push(Repeated { incident, expected, count: 1 });
            }
        }
    }

    pub(crate) fn add_divergence(&mut self, finding: Finding) {
        self.others.push(finding);
    }

    /// The findings, by line. A scenario that did not finish may yet have earned its warnings.
    pub(crate) fn findings(
        self,
        scenario: &Scenario,
        edition: Edition,
        finished: bool,
    ) -> Vec<Finding> {
        let mut findings = narrate(scenario, edition, &self.incidents);
        let expected: HashSet<Rule> = scenario.expected_warnings().map(|(_, rule)| rule).collect();
        let earned: HashSet<Rule> = findings.iter().filter_map(|finding| finding.rule).collect();
        for finding in &mut findings {
            finding.expected |= finding.rule.is_some_and(|rule| expected.contains(&rule));
        }
        for (line, rule) in scenario.expected_warnings() {
            if finished && !earned.contains(&rule) {
                let message =
                    format!("expected the warning `{rule}`, but the scenario did not earn it");
                findings.push(Finding::new(Level::Expectation, Some(rule), line, message));
            }
        }
        findings.extend(self.others);
        findings.sort_by_key(|finding| finding.line);
        findings
    }

    pub(crate) fn fail(&mut self, line: u32, finding: impl FnOnce() -> Finding) {
        match self.failed.entry(line) {
            Entry::Occupied(seen) => self.others[*seen.get()].count += 1,
            Entry::Vacant(first) => {
                first.insert(self.others.len());
                self.others.push(finding());
            }
        }
    }
}
