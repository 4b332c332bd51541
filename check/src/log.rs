//! What a run has found, with repeats merged.

use crate::finding::{Finding, Level};
use crate::incident::{Incident, Repeated};
use poolproof_harness::program::{Id, Rule};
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
                self.incidents.push(Repeated { incident, expected, count: 1, remedy: None });
            }
        }
    }

    pub(crate) fn add_divergence(&mut self, finding: Finding) {
        self.others.push(finding);
    }

    /// The faults and warnings, and the other findings. A scenario that did not finish may yet have
    /// earned its warnings.
    pub(crate) fn close(
        mut self,
        scenario: &Scenario,
        finished: bool,
    ) -> (Vec<Repeated>, Vec<Finding>) {
        let expected: HashSet<Rule> = scenario.expected_warnings().map(|(_, rule)| rule).collect();
        let earned: HashSet<Rule> = self.incidents.iter().map(|it| it.incident.rule()).collect();
        for repeated in &mut self.incidents {
            repeated.expected |= expected.contains(&repeated.incident.rule());
        }
        let mut others = Vec::new();
        for (line, rule) in scenario.expected_warnings() {
            if finished && !earned.contains(&rule) {
                let message =
                    format!("expected the warning `{rule}`, but the scenario did not earn it");
                others.push(Finding::new(Level::Expectation, Some(rule), line, message));
            }
        }
        others.extend(self.others);
        (self.incidents, others)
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
