//! Why objects are still alive: the roots, the cycles, and what hangs from each.

mod graph;
mod report;
mod search;

pub use report::{Leak, LeakKind, LeakReport};
