//! Findings and timelines as text.

pub mod blame;
pub mod check;
pub mod comparison;
pub mod coverage;
mod diagnostic;
pub mod human;
pub mod json;
mod legend;
pub mod markdown;
pub mod shared;
pub mod svg;
pub mod table;

use crate::console::counted;
use crate::input::Document;
use poolproof_harness::scenario::Scenario;

/// The human form shows this many findings of a scenario or a trace. The others have them all.
pub const MOST_SHOWN: usize = 30;

/// The scenario that a finding or a comparison is about.
pub struct Origin<'a> {
    pub document: &'a Document,
    pub scenario: &'a Scenario,
}

/// Words for what a list leaves out.
pub fn more(left_out: usize, noun: &str) -> String {
    format!("{}; --format json lists them all", counted(left_out as u64, &format!("more {noun}")))
}
