//! Checking theorems in every state within bounds, and a subject on every transition.
//!
//! The search is breadth first. A subject cannot be copied, so for each transition
//! a fresh one replays the first path found to that state. That covers every transition of the
//! model, not every path: a defect that needs another history of the same state can stay hidden.

mod bounds;
mod search;
mod state;
mod theorem;

pub use bounds::{Alphabet, Bounds};
pub use search::{Broken, Exploration, explore};
pub use theorem::{Snapshot, Theorem};
