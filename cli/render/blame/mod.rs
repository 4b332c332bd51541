//! What `blame` found, as text. Every name in it comes from a trace, and so from anyone.

pub mod census;
pub mod census_chart;
mod finding;
pub mod json;
pub mod life;
mod names;
mod sources;
pub mod summary;

pub use finding::{diagnostic, sentence};
pub use names::plain;
pub use sources::Sources;
