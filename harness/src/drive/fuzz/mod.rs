//! The bodies of the cargo-fuzz targets. Each panics on a finding.

mod api;
mod script;
mod targets;

pub use api::runtime_api;
pub use script::Script;
pub use targets::{conforms, differential, parser};
