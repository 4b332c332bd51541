//! The one generator of programs, steered by the model's state.
//!
//! It reads its choices from a tape of bytes, so anything that makes bytes can drive it: a seed,
//! `arbitrary`, proptest or quickcheck. A small program is a series of short phrases. A large one
//! also grows a [`Dimension`] or two, up to [`Space::max_size`].
//!
//! For a subject that has opted in to an
//! [`Extension`](crate::Extension), about half of the programs use one. For a subject that takes
//! any rules, about half run under a mixture of the rule sets.
//!
//! ```
//! use poolproof_harness::generate::Space;
//! use poolproof_harness::{RuleSet, RuntimeSubject, Subject, compare};
//!
//! let mut subject = RuntimeSubject::default();
//! let program = Space::new(RuleSet::V2_2, subject.abilities()).seeded(7, 0);
//! assert_eq!(compare(&program, &mut subject), Ok(()));
//! ```

mod builder;
mod callbacks;
mod dimension;
mod drivers;
mod large;
mod phrases;
mod pick;
mod small;
mod space;
mod tape;

pub use crate::program::Unspecified;
pub use dimension::Dimension;
pub use drivers::AnyProgram;
pub use space::{Behaviour, KnownFailure, Space};
