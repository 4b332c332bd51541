//! The runtime against the model: generated programs, laws, the exhaustive search and large sizes.

#[path = "../support/mod.rs"]
mod support;

mod allocation;
mod explore;
mod large;
mod laws;
mod runtime;
