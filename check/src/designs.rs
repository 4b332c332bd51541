//! A design's findings in the order in which they are shown, and a design on a subject.

use crate::finding::{Diagnosis, Finding, Level, Report};
use crate::play::{Limits, check_design, written_order};
use crate::run::check_without_repairs;
use poolproof_harness::scenario::{Control, Scenario, Statement};
use poolproof_harness::{Engine, Subject};

/// The line of the scenario's `play`, if it has one.
pub fn play_line(scenario: &Scenario) -> Option<u32> {
    scenario.statements().find_map(|(statement, line)| {
        matches!(statement, Statement::Control(it) if matches!(**it, Control::Play(_)))
            .then_some(line)
    })
}

/// [`check_design`], with the warnings last. With `play`, each fault and warning has an order.
pub fn diagnose_design(design: &Scenario, engine: &Engine, limits: Limits) -> Report<Diagnosis> {
    let mut report = check_design(design, engine, limits);
    report.findings.sort_by_key(|finding| finding.level == Level::Warning);
    if play_line(design).is_some() {
        let mut set_up = None;
        for finding in report.findings.iter_mut().filter(|it| is_broken_rule(it)) {
            finding.order.get_or_insert_with(|| {
                set_up.get_or_insert_with(|| written_order(design, engine)).clone()
            });
        }
    }
    report.map(Diagnosis::reported)
}

/// [`diagnose_design`], with the design's plain form run on `subject` too.
///
/// # Errors
/// Why no one plain scenario does what the design does.
pub fn diagnose_design_on(
    design: &Scenario,
    engine: &Engine,
    subject: &mut impl Subject,
) -> Result<Report<Diagnosis>, String> {
    if play_line(design).is_some() {
        return Err("`play` runs on the model alone".to_owned());
    }
    let order = written_order(design, engine);
    order.saved?;
    let sent = check_without_repairs(&order.plain, engine, subject);
    let mut report = diagnose_design(design, engine, Limits::default());
    let divergences = sent.findings.into_iter().filter(|it| it.level == Level::Divergence);
    report.findings.splice(0..0, divergences.map(Diagnosis::reported));
    Ok(Report { operations: sent.operations, unsent: sent.unsent, ..report })
}

/// The faults and warnings of a design, whether or not they are expected, and its search.
pub(crate) fn broken_rules(design: &Scenario, engine: &Engine, limits: Limits) -> Report {
    let mut report = diagnose_design(design, engine, limits).worded();
    report.findings.retain(is_broken_rule);
    report
}

pub(crate) fn is_broken_rule(finding: &Finding) -> bool {
    matches!(finding.level, Level::Fault | Level::Warning)
}
