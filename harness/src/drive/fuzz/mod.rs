//! The bodies of the cargo-fuzz targets. Each panics on a finding.

mod api;
mod targets;

pub use api::{Script, runtime_api};
pub use targets::{differential, parser};
