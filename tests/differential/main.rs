//! The runtime against the model: generated programs, laws, the exhaustive search and large sizes.

#[path = "../support/mod.rs"]
mod support;
#[path = "../../fuzz/src/lib.rs"]
mod targets;

mod allocation;
mod explore;
mod large;
mod laws;
mod runtime;
