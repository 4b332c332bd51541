//! Findings and timelines as text.

pub mod blame;
mod canvas;
pub mod check;
pub mod comparison;
pub mod conformance;
pub mod coverage;
mod diagnostic;
pub mod human;
pub mod json;
mod legend;
pub mod markdown;
pub mod order;
pub mod shared;
pub mod svg;
pub mod table;
pub mod verdicts;

use crate::args::Format;
use crate::console::{Status, counted};
use crate::input::Document;
use poolproof_harness::scenario::Scenario;

/// The human form shows this many findings of a scenario. The others have them all.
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

/// The end of a report: a line for each of `notes`, and then the verdict with its `totals`.
pub fn verdict(notes: &[String], status: Status, totals: &str, format: Format) -> String {
    let mut lines: Vec<_> = notes.iter().map(|note| format!("note: {note}")).collect();
    let verdict = match status {
        Status::Fine => "ok",
        Status::Failed => "FAILED",
        Status::Unusable => "no verdict",
    };
    lines.push(format!("{verdict}: {totals}"));
    // Markdown would run adjacent lines together.
    lines.join(if format == Format::Markdown { "\n\n" } else { "\n" })
}
