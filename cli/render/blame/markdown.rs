//! A recorded finding as Markdown, for a review.

use super::parts::{self, plain};
use super::sources::Sources;
use crate::render::markdown::{fenced, rule_link, text};
use poolproof_trace::Finding;

pub fn finding(finding: &Finding, sources: &mut Sources, spec_url: &str) -> String {
    let rule = finding.rule.map(|rule| rule_link(rule, spec_url)).unwrap_or_default();
    let headline = sentence(&parts::headline(finding));
    let mut blocks = vec![format!("### {}{rule}: {headline}", finding.level.name())];
    if let Some(objects) = parts::objects(finding) {
        blocks.push(format!("Class {}.", text(&objects)));
    }

    let (marks, unshown) = parts::marks(finding);
    let mut rows = Vec::new();
    for mark in &marks {
        rows.push(parts::describe(mark.place));
        if let Some(line) = sources.line(mark.place) {
            rows.push(format!("    {}", plain(line.trim_start())));
        }
        if !mark.label.is_empty() {
            rows.push(format!("    ^ {}", mark.label));
        }
    }
    if unshown > 0 {
        rows.push(format!("... {}", parts::more(unshown, "line")));
    }
    if !rows.is_empty() {
        blocks.push(fenced("text", &rows.join("\n")));
    }
    for withheld in sources.withheld(&marks) {
        blocks.push(format!("**Source:** {}.", text(&withheld)));
    }
    if !finding.account.is_empty() {
        blocks.push(account(finding));
    }

    let mut advice = Vec::new();
    if let Some(doubt) = parts::doubt(finding) {
        advice.push(format!("- **Suspects:** {doubt}."));
    }
    if !finding.engine_would.is_empty() {
        advice.push(format!("- **The engine** would {}.", sentence(&finding.engine_would)));
    }
    if !finding.fix.is_empty() {
        advice.push(format!("- **Fix:** {}.", sentence(&finding.fix)));
    }
    if !advice.is_empty() {
        blocks.push(advice.join("\n"));
    }
    blocks.join("\n\n") + "\n"
}

pub fn caveat(caveat: &str) -> String {
    format!("**Note:** {}\n", sentence(caveat))
}

fn account(finding: &Finding) -> String {
    let (entries, left_out) = parts::account(finding);
    let mut rows = vec!["| Call | Times | Unmatched | Where |\n|---|--:|--:|---|".to_owned()];
    for entry in entries {
        let (call, place) = (entry.call.name(), text(&parts::entry_place(entry)));
        rows.push(format!("| {call} | {} | {} | {place} |", entry.times, entry.unmatched));
    }
    if left_out > 0 {
        rows.push(format!("| | | | ({}) |", parts::more(left_out, "row")));
    }
    rows.join("\n")
}

/// A sentence with code between backticks. If a name in it has backticks of its own, as MSVC's
/// `` `anonymous namespace' `` does, all of it is written as text.
fn sentence(raw: &str) -> String {
    let raw = plain(raw);
    let is_closed = raw.matches('`').count().is_multiple_of(2);
    let has_quoted_name = raw.split('`').skip(1).step_by(2).any(|code| code.contains('\''));
    // Backticks side by side would be read as a longer delimiter.
    if !is_closed || has_quoted_name || raw.contains("``") {
        return text(&raw);
    }
    let write = |(position, part): (usize, &str)| {
        if position % 2 == 1 { format!("`{part}`") } else { text(part) }
    };
    raw.split('`').enumerate().map(write).collect()
}
