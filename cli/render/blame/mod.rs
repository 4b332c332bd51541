//! What `blame` found, as text. Every name in it comes from a trace, and so from anyone.

pub mod human;
pub mod json;
pub mod markdown;
mod parts;
mod sources;

pub use parts::plain;
pub use sources::Sources;
