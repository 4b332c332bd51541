//! The jobs: check, conform, explore, compare, draw, shrink, measure coverage, and fuzz.

pub mod check;
pub mod conform;
mod coverage;
pub mod explore;
pub mod fuzz;
mod service_coverage;
mod shrink;
mod sizes;
#[cfg(feature = "loom")]
pub mod threads;
pub mod timeline;
pub mod versions;

pub use coverage::Coverage;
