//! The targets whose oracle is the model.

use crate::diagnose::Level;
use crate::drive::check::{check, check_without_repairs};
use crate::drive::conform::{Counterexample, Trial, quietly};
use crate::program::Edition;
use crate::source::generate::AnyProgram;
use crate::source::scenario::{Scenario, Source, parse};
use crate::subject::{RuntimeSubject, Subject};

/// A parsed scenario is run too, if it is no longer than this.
const MOST_STEPS_RUN: u64 = 2000;
/// The search for repairs replays a scenario many times, so only a short one gets it.
const MOST_STEPS_REPAIRED: u64 = 30;
/// How many programs the empty input tries, in search of one that brings a count to zero.
const MOST_OPENING_PROGRAMS: u64 = 256;

/// Holds a subject from `make` against the model, on the program within its abilities that `tape`
/// stands for. This is the whole body of a fuzz target.
///
/// libFuzzer starts each run with the empty input, which here stands for fixed programs up to the
/// first in which a count reaches zero.
///
/// # Panics
/// On a divergence or a panic in the subject, with a shrunk scenario. Also on a
/// [`Shortfall`](crate::conform::Shortfall).
#[track_caller]
pub fn conforms<S: Subject>(edition: Edition, tape: &[u8], make: impl Fn() -> S) {
    let outcome = quietly(|| {
        let mut trial = Trial::new(edition, &make)?;
        trial.run(tape, &make)?;
        if tape.is_empty() { run_until_one_frees(&mut trial, &make) } else { Ok(()) }
    });
    if let Err(message) = outcome {
        panic!("{message}\n# `cargo fuzz run TARGET ARTIFACT` repeats this input.");
    }
}

fn run_until_one_frees<S: Subject>(trial: &mut Trial, make: &impl Fn() -> S) -> Result<(), String> {
    let mut tape = vec![0; *trial.space.tape_lengths().end()];
    for seed in 0..MOST_OPENING_PROGRAMS {
        if trial.verdict().is_ok() {
            break;
        }
        fastrand::Rng::with_seed(seed).fill(&mut tape);
        trial.run(&tape, make)?;
    }
    trial.verdict()
}

/// Holds the runtime against the model.
///
/// # Panics
/// On a divergence, with a minimal scenario.
pub fn differential(AnyProgram(program): &AnyProgram) {
    let found = quietly(|| Counterexample::search(program, RuntimeSubject::default));
    if let Some(counterexample) = found {
        panic!("the runtime diverges from the model:\n\n{counterexample}");
    }
}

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
