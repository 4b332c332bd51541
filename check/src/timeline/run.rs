//! Choosing the finding that a timeline leads to.

use crate::finding::Level;
use crate::run::check_without_repairs;
use crate::timeline::chart::{Timeline, chart};
use poolproof_harness::RuntimeSubject;
use poolproof_harness::program::Engine;
use poolproof_harness::scenario::Scenario;

/// Runs `scenario` under `engine`, up to its first fault.
pub fn timeline(scenario: &Scenario, engine: &Engine) -> Timeline {
    let mut findings =
        check_without_repairs(scenario, engine, &mut RuntimeSubject::default()).findings;
    findings.retain(|finding| matches!(finding.level, Level::Fault | Level::Warning));
    let finding =
        findings.into_iter().min_by_key(|finding| (finding.level != Level::Fault, finding.step));
    chart(scenario, engine, finding)
}
