//! A campaign as one call in a test.

use super::campaign::Campaign;
use super::counterexample::Counterexample;
use super::shortfall::Shortfall;
use crate::generate::Space;
use crate::program::Edition;
use crate::subject::Subject;

/// Runs `programs` seeded programs on subjects that `make` supplies, for use in a `#[test]`.
///
/// # Panics
/// On a divergence, with a minimal scenario that [`assert_replays`](super::assert_replays) can
/// replay. Also on a [`Shortfall`]: a run that compared nothing of substance is no pass.
#[track_caller]
pub fn assert_conforms<S: Subject>(
    edition: impl Into<Edition>,
    programs: u64,
    make: impl Fn() -> S + Sync,
) {
    let edition = edition.into();
    let abilities = make().abilities();
    if let Some(shortfall) = Shortfall::of_abilities(&abilities) {
        panic!("nothing was tested: {shortfall}");
    }
    let outcome = Campaign::new(Space::new(edition, abilities), programs).run(&make, |_| {});
    if let Some(counterexample) = outcome.counterexample {
        panic!("{}", divergence_message(&counterexample));
    }
    if let Some(shortfall) = Shortfall::of_tally(&outcome.tally) {
        panic!("nothing was tested: {shortfall}");
    }
}

/// The message for a Rust subject. The part from the first `#` on is a scenario file.
pub(super) fn divergence_message(found: &Counterexample) -> String {
    format!(
        "the subject diverges from the model:\n\n{found}\n\
         # To replay this scenario on your type, pass it to `conform::assert_replays`,\n\
         # or save it for `conform::assert_replays_file`.\n"
    )
}
