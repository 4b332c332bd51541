//! Choosing the finding that a timeline leads to.

use crate::run::{Repairs, diagnose_with};
use crate::timeline::chart::{Timeline, chart};
use poolproof_harness::RuntimeSubject;
use poolproof_harness::program::Engine;
use poolproof_harness::scenario::Scenario;

/// Runs `scenario` under `engine`, up to its first fault.
pub fn timeline(scenario: &Scenario, engine: &Engine) -> Timeline {
    let report = diagnose_with(scenario, engine, &mut RuntimeSubject::default(), Repairs::Skip);
    let ranked = report.findings.into_iter().filter_map(|diagnosis| {
        let incident = diagnosis.incident.as_ref()?;
        Some(((!incident.is_fault(), incident.step), diagnosis))
    });
    chart(scenario, engine, ranked.min_by_key(|(rank, _)| *rank).map(|(_, first)| first))
}
