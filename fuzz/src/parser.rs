//! The scenario reader, on any bytes.

use poolproof_check::{Level, check, check_without_repairs, parse};
use poolproof_harness::RuntimeSubject;
use poolproof_harness::scenario::{Scenario, Source};

/// A parsed scenario is run too, if it is no longer than this.
const MOST_STEPS_RUN: u64 = 2000;
/// The search for repairs replays a scenario many times, so only a short one gets it.
const MOST_STEPS_REPAIRED: u64 = 30;

/// Reads `bytes` as a scenario file.
///
/// # Panics
/// If an error has no proper place, if printing and reading again changes a scenario, or if the
/// runtime diverges on one.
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

    for scenario in scenarios.iter().filter(|scenario| scenario.steps() <= MOST_STEPS_RUN) {
        let run =
            if scenario.steps() <= MOST_STEPS_REPAIRED { check } else { check_without_repairs };
        let report = run(scenario, &scenario.engines()[0], &mut RuntimeSubject::default());
        assert!(report.findings.iter().all(|found| found.level != Level::Divergence), "{scenario}");
    }
}
