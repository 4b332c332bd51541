//! Findings and timelines as text.

pub mod blame;
pub mod comparison;
pub mod coverage;
pub mod human;
pub mod json;
mod legend;
pub mod markdown;
pub mod shared;
pub mod svg;
pub mod table;

use crate::console::steers_terminal;
use crate::input::Document;
use poolproof_check::Finding;
use poolproof_check::Repair;
use poolproof_harness::scenario::Scenario;

/// The scenario that a finding or a comparison is about.
pub struct Origin<'a> {
    pub document: &'a Document,
    pub scenario: &'a Scenario,
}

/// The finding's sentence, with how often it happened and whether it was expected.
fn headline(finding: &Finding) -> String {
    let times =
        if finding.count > 1 { format!(" ({} times)", finding.count) } else { String::new() };
    format!("{}{times}{}", finding.message, if finding.expected { " (expected)" } else { "" })
}

/// Only this many characters of a line are shown in a diff.
const WIDEST_IN_DIFF: usize = 200;

/// A repair as a diff, with the file's own line numbers.
fn diff(repair: &Repair, origin: &Origin) -> String {
    let source = &origin.document.source;
    let edits = repair.edits(source);
    let width = edits.last().map_or(0, |edit| edit.line.to_string().len());
    let row = |sign: char, number: &str, text: &str| {
        let shown: String = text.chars().take(WIDEST_IN_DIFF).collect();
        let rest = if shown.len() < text.len() { "..." } else { "" };
        format!("{sign} {number:>width$} | {}{rest}", shown.replace(steers_terminal, "\u{fffd}"))
    };
    let mut rows = Vec::new();
    for edit in &edits {
        let (old, number) = (source.line(edit.line), edit.line.to_string());
        let kept = edit.text.lines().position(|line| line == old);
        if kept.is_none() {
            rows.push(row('-', &number, old));
        }
        for (position, line) in edit.text.lines().enumerate() {
            rows.push(if Some(position) == kept {
                row(' ', &number, line)
            } else {
                row('+', "", line)
            });
        }
    }
    rows.join("\n")
}

/// The lines to show, in order, each with its label and whether it is the finding's own.
fn marked_lines(finding: &Finding) -> Vec<(u32, &str, bool)> {
    let remarks = finding.cause.iter().chain(&finding.related);
    let mut lines = vec![(finding.line, finding.label.as_str(), true)];
    for remark in remarks {
        match lines.iter_mut().find(|known| known.0 == remark.line) {
            Some(own) if own.2 && Some(remark) == finding.cause.as_ref() => own.1 = &remark.text,
            Some(_) => {}
            None => lines.push((remark.line, &remark.text, false)),
        }
    }
    lines.sort_unstable();
    lines
}
