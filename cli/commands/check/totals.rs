//! What a run of `check` adds up to: its notes and its verdict.

use crate::args::{Check, Format};
use crate::console::{Status, counted};
use crate::render::shared::Assumed;
use crate::render::verdict;
use poolproof_check::{Diagnosis, Level, Report};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Totals {
    pub scenarios: u64,
    pub operations: u64,
    pub withheld: u64,
    pub expectations: u64,
    pub faults: u64,
    pub failed_expectations: u64,
    pub divergences: u64,
    pub warnings: u64,
    pub unprinted_warnings: bool,
    /// Whether a finding was printed once and counted for several versions.
    pub has_shared: bool,
    pub unusable: u64,
    /// The scenarios that leave references open, with no `shutdown` to look at them.
    pub leaks_unchecked: u64,
    /// The scenarios that reached a statement which the runtime does not have.
    pub model_alone: u64,
    /// The scenarios that ran under a mixture of rules, which the runtime cannot follow.
    pub mixed_on_model_alone: u64,
    pub assumed: Assumed,
    /// A clause for each version whose name left the answer open.
    pub open_versions: BTreeSet<String>,
    /// How many callback lines never ran under some version, and the place of the first.
    pub unrun_lines: u64,
    pub first_unrun: Option<String>,
    /// How much of each design was checked.
    pub coverage: Vec<String>,
    states: u64,
    /// The designs of which some orders were left out, under some version.
    pub partly_searched: u64,
}

impl Totals {
    pub fn add(&mut self, report: &Report<Diagnosis>) {
        self.operations += report.operations;
        self.withheld += report.unsent.map_or(0, |unsent| unsent.operations);
        self.expectations += report.expectations;
        if let Some(search) = &report.search {
            let of_features: usize = search.features.iter().map(|(_, it)| it.states).sum();
            self.states += (search.whole.states + of_features) as u64;
        }
        for Diagnosis { finding, .. } in report.findings.iter().filter(|it| !it.finding.expected) {
            *match finding.level {
                Level::Note => continue,
                Level::Fault => &mut self.faults,
                Level::Warning => &mut self.warnings,
                Level::Expectation => &mut self.failed_expectations,
                Level::Divergence => &mut self.divergences,
            } += 1;
        }
    }

    pub fn reached_nothing(&self) -> bool {
        self.withheld > 0 && self.withheld == self.operations
    }

    pub fn status(&self, args: &Check) -> Status {
        let denied = if args.deny_warnings { self.warnings } else { 0 };
        match self.faults + self.failed_expectations + self.divergences + denied {
            _ if self.unusable > 0 => Status::Unusable,
            0 if self.reached_nothing() => Status::Unusable,
            0 => Status::Fine,
            _ => Status::Failed,
        }
    }

    pub fn caveats(&self) -> Vec<String> {
        let mut caveats: Vec<_> = self.open_versions.iter().cloned().collect();
        if let Some(place) = &self.first_unrun {
            let lines = counted(self.unrun_lines, "callback line");
            caveats.push(format!("{lines} never ran, the first at {place}"));
        }
        if self.model_alone > 0 {
            let scenarios = counted(self.model_alone, "scenario");
            caveats.push(format!(
                "the services in {scenarios} ran on the model alone, not on the runtime"
            ));
        }
        if self.mixed_on_model_alone > 0 {
            let scenarios = counted(self.mixed_on_model_alone, "scenario");
            caveats.push(format!(
                "{scenarios} under mixed rules ran on the model alone, not on the runtime"
            ));
        }
        caveats
    }

    pub fn summary(&self, status: Status, format: Format) -> String {
        let work = [
            (self.scenarios, "scenario"),
            (self.operations, "operation"),
            (self.expectations, "expectation"),
        ];
        let if_any = [
            (self.states, "state"),
            (self.faults, "fault"),
            (self.failed_expectations, "failed expectation"),
            (self.divergences, "divergence"),
            (self.unusable, "unusable input"),
            (self.warnings, "warning"),
        ];
        let parts = work.into_iter().chain(if_any.into_iter().filter(|part| part.0 > 0));
        let mut parts: Vec<_> = parts.map(|(number, noun)| counted(number, noun)).collect();
        if self.partly_searched > 0 {
            parts
                .push(format!("{} searched only in part", counted(self.partly_searched, "design")));
        }
        let mut clauses = self.coverage.clone();
        if self.unprinted_warnings {
            clauses.push("--warnings shows the warnings that were not printed".to_owned());
        }
        if self.has_shared {
            clauses.push("a finding counts once for each version".to_owned());
        }
        if self.withheld > 0 {
            clauses
                .push(format!("{} not sent to the subject", counted(self.withheld, "operation")));
        }
        clauses.extend(self.caveats());
        clauses.extend(self.assumed.clauses());
        if self.leaks_unchecked > 0 {
            clauses.push(format!(
                "leaks were not checked in {} with references open and no `shutdown` at the end",
                counted(self.leaks_unchecked, "scenario")
            ));
        }
        // A file that cannot be used fails the run, whose other files still get their verdicts.
        let status = if status == Status::Unusable { Status::Failed } else { status };
        verdict(&clauses, status, &parts.join(", "), format)
    }
}
