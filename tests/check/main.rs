//! Scenarios: the language, SPEC.md's examples, findings, repairs and versions.

#[path = "../../fuzz/src/parser.rs"]
mod fuzz;
#[path = "../support/mod.rs"]
mod support;

mod advice;
mod costly;
mod diagnosis;
mod language;
mod narration;
mod orders;
mod play;
mod repairs;
mod review;
mod review_services;
mod service_diagnosis;
mod spec;
mod timeline;
mod unrelated;
mod versions;
