//! Checking theorems in every state within bounds, and a subject on every transition.
//!
//! The search is breadth first. A subject cannot be copied, so for each transition
//! a fresh one replays the first path found to that state. That covers every transition of the
//! model, not every path: a defect that needs another history of the same state can stay hidden.

mod alphabet;
mod bounds;
mod exploration;
#[cfg(feature = "memory-probe")]
mod memory;
mod search;
mod state;
mod theorem;
mod transition;
mod visited;
mod walk;

pub use alphabet::Alphabet;
pub use bounds::Bounds;
pub use exploration::{Broken, Exploration};
pub use search::explore;
pub use theorem::{Snapshot, Theorem};
pub use walk::walk;
