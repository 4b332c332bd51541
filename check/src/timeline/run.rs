//! Choosing the finding that a timeline leads to.

use crate::designs::broken_rules;
use crate::finding::Finding;
use crate::incident::Incident;
use crate::play::{Limits, plain_form};
use crate::playback::operations;
use crate::run::{Repairs, diagnose_with};
use crate::timeline::chart::{Focus, Timeline, chart};
use poolproof_harness::RuntimeSubject;
use poolproof_harness::program::Engine;
use poolproof_harness::scenario::Scenario;

/// Runs `scenario` under `engine`, up to its first fault.
pub fn timeline(scenario: &Scenario, engine: &Engine) -> Timeline {
    timeline_within(scenario, engine, Limits::default())
}

/// [`timeline`], with limits for the search of a design. It shows the order of a design's first
/// finding or, if there is none, the lines above `play`.
pub fn timeline_within(scenario: &Scenario, engine: &Engine, limits: Limits) -> Timeline {
    if !scenario.is_design() {
        let first = incidents(scenario, engine).min_by_key(|(_, it)| (!it.is_fault(), it.step));
        return chart(scenario, engine, first.map(|(finding, it)| (finding, Focus::on(&it))));
    }
    let first = broken_rules(scenario, engine, limits).findings.into_iter().next();
    let order = first.as_ref().and_then(|finding| finding.order.as_ref());
    let plain = order.map_or_else(|| plain_form(scenario, engine), |order| order.plain.clone());
    let focus = first.as_ref().map(|finding| focus_in(&plain, engine, finding));
    chart(&plain, engine, first.zip(focus))
}

fn incidents(scenario: &Scenario, engine: &Engine) -> impl Iterator<Item = (Finding, Incident)> {
    let report = diagnose_with(scenario, engine, &mut RuntimeSubject::default(), Repairs::Skip);
    report
        .findings
        .into_iter()
        .filter_map(|diagnosis| Some((diagnosis.finding, diagnosis.incident?)))
}

/// Where a design's `finding` stands in the `plain` form of its order.
fn focus_in(plain: &Scenario, engine: &Engine, finding: &Finding) -> Focus {
    let cause_line = finding.cause.as_ref().map(|cause| cause.line);
    let is_it =
        |it: &Finding| (it.rule, it.objects.first()) == (finding.rule, finding.objects.first());
    match incidents(plain, engine).find(|(it, _)| is_it(it)) {
        Some((_, incident)) => Focus { cause_line, ..Focus::on(&incident) },
        None => {
            let step = operations(plain).count();
            Focus { step, ends_run: true, line: None, cause_line, object: None }
        }
    }
}
