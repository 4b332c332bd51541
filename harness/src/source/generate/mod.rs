//! The one generator of programs, steered by the model's state.
//!
//! It reads its choices from a tape of bytes, so anything that makes bytes can drive it: a seed,
//! `arbitrary`, proptest or quickcheck. The program ends when the tape does.
//!
//! ```
//! use poolproof_harness::generate::Space;
//! use poolproof_harness::{Abilities, RuleSet, RuntimeSubject, compare};
//!
//! let program = Space::new(RuleSet::V2_2, Abilities::full()).seeded(7, 0);
//! assert_eq!(compare(&program, &mut RuntimeSubject::default()), Ok(()));
//! ```

mod builder;
mod compose;
mod dimension;
mod drivers;
mod motifs;
mod moves;
mod space;

pub use dimension::Dimension;
pub use drivers::AnyProgram;
pub use space::{KnownFailure, Space, Temperament};
