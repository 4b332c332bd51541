//! The runtime against the model: generated programs, laws, the exhaustive search and large sizes.

#[path = "../support/blind.rs"]
mod blind;
#[path = "../support/subjects/mod.rs"]
mod subjects;
#[path = "../support/mod.rs"]
mod support;
#[path = "../../fuzz/src/lib.rs"]
mod targets;

mod allocation;
mod api;
mod explore;
mod facts;
mod large;
mod laws;
mod runtime;
