//! The harness itself: what it generates, what it compares, and the defects that it catches.

#[path = "../support/subjects/mod.rs"]
mod subjects;
#[path = "../support/mod.rs"]
mod support;

mod comparison;
mod counterexamples;
mod defects;
mod drivers;
mod extensions;
mod external;
mod generator;
