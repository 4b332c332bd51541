//! A campaign as one call in a test.

use super::campaign::Campaign;
use crate::program::RuleSet;
use crate::source::generate::Space;
use crate::subject::Subject;

/// Runs `programs` seeded programs on subjects that `make` supplies, for use in a `#[test]`.
///
/// # Panics
/// On a divergence, with a minimal scenario that `poolproof check` can replay.
#[track_caller]
pub fn assert_conforms<S: Subject>(rule_set: RuleSet, programs: u64, make: impl Fn() -> S + Sync) {
    let campaign = Campaign::new(Space::new(rule_set, make().abilities()), programs);
    if let Some(counterexample) = campaign.run(&make, |_| {}).counterexample {
        panic!("the subject diverges from the model:\n\n{counterexample}");
    }
}
