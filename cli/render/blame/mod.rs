//! What `blame` found, as text. Every name in it comes from a trace, and so from anyone.

mod finding;
pub mod json;
mod names;
mod sources;

pub use finding::{diagnostic, sentence};
pub use names::plain;
pub use sources::Sources;
