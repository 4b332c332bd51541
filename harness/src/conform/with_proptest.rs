//! A subject under proptest's runner.

use super::panics::quietly_with_room;
use super::trial::Trial;
use crate::program::Edition;
use crate::subject::Subject;
use proptest::prelude::{Strategy, any, prop};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use std::cell::RefCell;
use std::fmt;
use std::panic::Location;

struct Tape(Vec<u8>);

/// proptest writes this beside the seed in a regression file.
impl fmt::Debug for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a tape of {} bytes", self.0.len())
    }
}

/// Has proptest run programs within the abilities of the subjects that `make` supplies.
///
/// `config` sets the cases, the seed and the regression file, which by default is that of the
/// caller's source file. The harness does the shrinking.
///
/// # Panics
/// On a divergence or a panic in the subject, with a shrunk scenario and the seed. Also on a
/// [`Shortfall`](super::Shortfall).
#[track_caller]
pub fn assert_proptest<S: Subject>(
    edition: impl Into<Edition>,
    config: Config,
    make: impl Fn() -> S + Sync,
) {
    let edition = edition.into();
    let seed = match config.rng_seed {
        RngSeed::Fixed(seed) => seed,
        RngSeed::Random => fastrand::u64(..),
    };
    let source_file = config.source_file.or(Some(Location::caller().file()));
    let config = Config { source_file, rng_seed: RngSeed::Fixed(seed), ..config };
    if let Err(message) = quietly_with_room(|| run(edition, config, &make)) {
        panic!("{message}\n# PROPTEST_RNG_SEED={seed} repeats this run.");
    }
}

fn run<S: Subject>(edition: Edition, config: Config, make: &impl Fn() -> S) -> Result<(), String> {
    let trial = RefCell::new(Trial::new(edition, make)?);
    let lengths = trial.borrow().space.tape_lengths();
    let tapes = prop::collection::vec(any::<u8>(), lengths).prop_map(Tape).no_shrink();
    let test = |Tape(tape)| trial.borrow_mut().run(&tape, make).map_err(TestCaseError::fail);
    match TestRunner::new(config).run(&tapes, test) {
        Ok(()) => trial.borrow().verdict(),
        Err(TestError::Fail(reason, _) | TestError::Abort(reason)) => Err(reason.to_string()),
    }
}
