//! Holding a subject against the model on generated programs.
//!
//! ```
//! use poolproof_harness::conform::assert_conforms;
//! use poolproof_harness::{RuleSet, RuntimeSubject};
//!
//! assert_conforms(RuleSet::V3_5, 200, RuntimeSubject::default);
//! ```

mod campaign;
mod counterexample;
mod probe;

pub use campaign::{Campaign, Outcome, Shard, Tally};
pub use counterexample::Counterexample;
pub use probe::{Probing, probe};

use crate::generate::Space;
use crate::{RuleSet, Subject};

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
