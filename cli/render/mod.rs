//! Findings and timelines as text.

pub mod coverage;
pub mod human;
pub mod json;
pub mod markdown;
pub mod svg;
pub mod table;

use crate::input::Document;
use poolproof_harness::Engine;
use poolproof_harness::check::Finding;
use poolproof_harness::scenario::Scenario;

/// The run that a finding comes from.
pub struct Origin<'a> {
    pub document: &'a Document,
    pub scenario: &'a Scenario,
    pub engine: &'a Engine,
}

/// The finding's sentence, with how often it happened and whether it was expected.
fn headline(finding: &Finding) -> String {
    let times =
        if finding.count > 1 { format!(" ({} times)", finding.count) } else { String::new() };
    format!("{}{times}{}", finding.message, if finding.expected { " (expected)" } else { "" })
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
