//! What a run has found, with repeats merged.

use super::finding::Finding;
use super::watcher::Incident;
use crate::program::{Id, Rule};
use crate::source::scenario::Names;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// An incident, with how often it happened on the same lines to objects of the same name.
pub(crate) struct Tallied {
    pub(crate) incident: Incident,
    pub(crate) expected: bool,
    pub(crate) count: u64,
}

/// The rule, the line, the line of the cause or action, the name, and whether it is expected.
type Likeness = (Rule, u32, Option<u32>, Option<Id>, bool);

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) incidents: Vec<Tallied>,
    positions: HashMap<Likeness, usize>,
    pub(crate) others: Vec<Finding>,
    /// The position in `others` of each `expect` line that has failed.
    failed: HashMap<u32, usize>,
}

impl Log {
    pub(crate) fn add(&mut self, incident: Incident, expected: bool, names: &Names) {
        let name = incident.objects.first().map(|&object| names.origin(object));
        let origin = incident.cause.map(|cause| cause.1).or(incident.action_line);
        match self.positions.entry((incident.rule, incident.line, origin, name, expected)) {
            Entry::Occupied(seen) => self.incidents[*seen.get()].count += 1,
            Entry::Vacant(first) => {
                first.insert(self.incidents.len());
                self.incidents.push(Tallied { incident, expected, count: 1 });
            }
        }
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
