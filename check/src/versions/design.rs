//! A design under several versions. Each has a search of its own, since an order that one version
//! can follow may not exist in another.

use super::column::heading;
use crate::designs::{broken_rules, diagnose_design, is_broken_rule};
use crate::finding::{Diagnosis, Finding, Report};
use crate::play::Limits;
use crate::wording::coverage::coverage_notes;
use poolproof_harness::scenario::Scenario;
use poolproof_harness::{Edition, Engine, Rule};
use std::collections::BTreeSet;

/// A design under the versions whose services were run.
#[derive(Clone, Debug)]
pub struct DesignComparison {
    /// In the order of [`Edition::RUN`].
    pub verdicts: Vec<Verdict>,
    /// Whether the same rules were found broken on the same lines in all of them.
    pub agree: bool,
}

/// What the search found under versions that follow the same rules.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// Their names, for a heading.
    pub versions: &'static str,
    /// The faults and then the warnings, whether or not they are expected.
    pub findings: Vec<Finding>,
    /// How far the search went.
    pub coverage: Vec<Finding>,
}

/// Searches `design` under each of [`Edition::RUN`], whatever its `engine` lines say.
pub fn compare_design(design: &Scenario, limits: Limits) -> DesignComparison {
    let verdict = |&edition: &Edition| {
        let report = broken_rules(design, &Engine::of(edition), limits);
        let coverage = coverage_notes(design, &report);
        Verdict { versions: heading(edition), findings: report.findings, coverage }
    };
    let verdicts: Vec<Verdict> = Edition::RUN.iter().map(verdict).collect();
    let agree = verdicts.iter().all(|it| places(&it.findings) == places(&verdicts[0].findings));
    DesignComparison { verdicts, agree }
}

/// The report under `engine` or, if the releases that it may mean differ in their faults and
/// warnings, one for each that does. The first has the rules of `engine` itself.
pub fn diagnose_releases(
    design: &Scenario,
    engine: &Engine,
    limits: Limits,
) -> Vec<(Engine, Report<Diagnosis>)> {
    let answer = |report: &Report<Diagnosis>| places(report.findings.iter().map(|it| &it.finding));
    let own = diagnose_design(design, engine, limits);
    let (alike, others): (Vec<_>, Vec<_>) =
        engine.possible_releases().into_iter().partition(|it| it.edition() == engine.edition());
    let others = others.into_iter().map(|it| (it.clone(), diagnose_design(design, &it, limits)));
    let mut reports: Vec<_> = others.filter(|(_, it)| answer(it) != answer(&own)).collect();
    let release = alike.first().filter(|_| !reports.is_empty()).unwrap_or(engine);
    reports.insert(0, (release.clone(), own));
    reports
}

fn places<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> BTreeSet<(Option<Rule>, u32)> {
    findings.into_iter().filter(|it| is_broken_rule(it)).map(|it| (it.rule, it.line)).collect()
}
