//! Holding a subject against the model on generated programs.
//!
//! ```
//! use poolproof_harness::conform::assert_conforms;
//! use poolproof_harness::{RuleSet, RuntimeSubject};
//!
//! assert_conforms(RuleSet::V3_5, 200, RuntimeSubject::default);
//! ```

mod assertion;
mod campaign;
mod counterexample;
mod guarded;
mod panics;
mod replay;
mod shortfall;
mod trial;
#[cfg(feature = "proptest")]
mod with_proptest;
#[cfg(feature = "quickcheck")]
mod with_quickcheck;

pub use assertion::assert_conforms;
pub use campaign::{Campaign, Outcome, Shard, Tally};
pub use counterexample::Counterexample;
pub use replay::{assert_replays, assert_replays_file};
pub use shortfall::Shortfall;
#[cfg(feature = "proptest")]
pub use with_proptest::assert_proptest;
#[cfg(feature = "quickcheck")]
pub use with_quickcheck::assert_quickcheck;

pub(crate) use panics::{attempt, quietly};
pub(crate) use trial::Trial;
