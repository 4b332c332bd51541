//! The bodies of the cargo-fuzz targets whose oracle is the model. Each panics on a finding.

use crate::conform::{Counterexample, Trial, quietly};
use crate::generate::AnyProgram;
use crate::program::Edition;
use crate::subject::{RuntimeSubject, Subject};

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
pub fn conforms<S: Subject>(edition: impl Into<Edition>, tape: &[u8], make: impl Fn() -> S) {
    let edition = edition.into();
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
    let found = quietly(|| Counterexample::search(program, RuntimeSubject::audited));
    if let Some(counterexample) = found {
        panic!("the runtime diverges from the model:\n\n{counterexample}");
    }
}
