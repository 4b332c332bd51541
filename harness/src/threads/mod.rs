//! Holds a thread-safe pool against the model, in every interleaving that [loom] can find.
//!
//! Implement [`Pool`] and call [`assert_conforms`] in a `#[test]`. It generates small concurrent
//! programs, and an oracle runs the model over every order of their atomic steps. Each outcome that
//! loom finds must be one of the oracle's. examples/mutex_pool.rs is a whole example.
//!
//! **The pool must be built on loom's `Arc`, `Mutex` and atomics.** Loom switches threads only at
//! its own primitives, so a race on one from `std` is never explored. A search fails if no
//! interleaving made a difference, but it cannot tell that only some of the primitives are loom's.

mod execute;
mod failure;
mod generate;
mod interleave;
mod last_words;
mod oracle;
mod outcome;
mod payload;
mod pool;
mod program;
mod search;
mod verdict;

pub use failure::Failure;
/// The version of loom that the pool has to use.
pub use loom;
pub use outcome::Seen;
pub use payload::Payload;
pub use pool::{Ability, Pool};
pub use program::Call;
pub use search::{Search, Tally, assert_conforms};
