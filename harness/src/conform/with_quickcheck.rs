//! A subject under quickcheck's runner.

use super::panics::quietly_with_room;
use super::trial::Trial;
use crate::program::Edition;
use crate::subject::Subject;
use quickcheck::{Arbitrary, Gen, QuickCheck, TestResult, Testable};
use std::cell::RefCell;
use std::rc::Rc;

/// Has quickcheck run programs within the abilities of the subjects that `make` supplies.
///
/// `QUICKCHECK_TESTS` sets their number. Without a `seed`, it takes `POOLPROOF_SEED` or else a
/// random one.
///
/// # Panics
/// On a divergence or a panic in the subject, with a shrunk scenario and the seed. Also on a
/// [`Shortfall`](super::Shortfall), and if `POOLPROOF_SEED` is not a number.
#[track_caller]
pub fn assert_quickcheck<S: Subject>(
    edition: impl Into<Edition>,
    seed: Option<u64>,
    make: impl Fn() -> S + Send + 'static,
) {
    let edition = edition.into();
    let seed = match (seed, std::env::var_os("POOLPROOF_SEED")) {
        (Some(seed), _) => seed,
        (None, Some(text)) => match text.to_string_lossy().parse() {
            Ok(seed) => seed,
            Err(_) => panic!("POOLPROOF_SEED must be a whole number, and is {text:?}"),
        },
        (None, None) => fastrand::u64(..),
    };
    if let Err(message) = quietly_with_room(move || run(edition, seed, make)) {
        panic!("{message}\n# POOLPROOF_SEED={seed} repeats this run.");
    }
}

fn run<S: Subject>(
    edition: Edition,
    seed: u64,
    make: impl Fn() -> S + 'static,
) -> Result<(), String> {
    let trial = Trial::new(edition, &make)?;
    let random = Gen::from_size_and_seed(*trial.space.tape_lengths().end(), seed);
    let progress = Rc::new(RefCell::new(Progress { trial, failure: None }));
    let outcome =
        QuickCheck::new().rng(random).quicktest(Property { progress: progress.clone(), make });
    let mut progress = progress.borrow_mut();
    match outcome {
        Ok(_) => progress.trial.verdict(),
        Err(_) => Err(progress.failure.take().expect("a failed test leaves its message")),
    }
}

struct Progress {
    trial: Trial,
    /// quickcheck does not give a `TestResult`'s message back.
    failure: Option<String>,
}

struct Property<F> {
    progress: Rc<RefCell<Progress>>,
    make: F,
}

impl<S: Subject, F: Fn() -> S + 'static> Testable for Property<F> {
    fn result(&self, random: &mut Gen) -> TestResult {
        let mut progress = self.progress.borrow_mut();
        progress.failure = progress.trial.run(&Vec::<u8>::arbitrary(random), &self.make).err();
        TestResult::from_bool(progress.failure.is_none())
    }
}
