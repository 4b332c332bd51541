//! The scenario reader, on any bytes.

use poolproof_check::{Level, Limits, check, check_design, check_without_repairs, parse};
use poolproof_harness::RuntimeSubject;
use poolproof_harness::scenario::{Scenario, Source};

/// A parsed scenario is run too, if it is no longer than this.
const MOST_STEPS_RUN: u64 = 2000;
/// The search for repairs replays a scenario many times, so only a short one gets it.
const MOST_STEPS_REPAIRED: u64 = 30;
/// A design runs its lines again in every state.
const MOST_STEPS_SEARCHED: u64 = 60;
const STATES: usize = 30;

/// Reads `bytes` as a scenario file.
///
/// # Panics
/// If an error has no proper place, if printing and reading again changes a scenario, if the
/// runtime diverges on one, or if a design's finding is on no line of it.
pub fn parser(bytes: &[u8]) {
    let source = Source::decode(bytes);
    let scenarios = match parse(&source) {
        Ok(scenarios) => scenarios,
        Err(errors) => {
            assert!(!errors.is_empty());
            for error in errors {
                assert!(source.line(error.line).get(error.span.clone()).is_some(), "{error:?}");
            }
            return;
        }
    };
    let printed: String = scenarios.iter().map(Scenario::to_string).collect();
    assert_eq!(parse(&Source::decode(printed.as_bytes())).as_ref(), Ok(&scenarios), "{printed}");

    let (designs, plain): (Vec<_>, Vec<_>) = scenarios.iter().partition(|it| it.is_design());
    for design in designs.into_iter().filter(|design| design.steps() <= MOST_STEPS_SEARCHED) {
        let limits = Limits { states: STATES, ..Limits::default() };
        for finding in check_design(design, &design.engines()[0], limits).findings {
            assert!(design.statements().any(|(_, line)| line == finding.line), "{finding:?}");
        }
    }
    for scenario in plain.into_iter().filter(|scenario| scenario.steps() <= MOST_STEPS_RUN) {
        let run =
            if scenario.steps() <= MOST_STEPS_REPAIRED { check } else { check_without_repairs };
        let report = run(scenario, &scenario.engines()[0], &mut RuntimeSubject::default());
        assert!(report.findings.iter().all(|found| found.level != Level::Divergence), "{scenario}");
    }
}
