//! A finding as Markdown, for a review.

use super::{Origin, diff, headline, marked_lines};
use crate::console::counted;
use poolproof_harness::check::{Finding, Level};

pub fn finding(finding: &Finding, origin: &Origin, spec_url: &str) -> String {
    let rule = finding.rule.map(|rule| rule_link(rule.id(), spec_url)).unwrap_or_default();
    // A subject's own words are part of a divergence's sentence.
    let sentence = if finding.level == Level::Divergence { text } else { prose };
    let title = origin.scenario.title().map(|title| format!(", scenario {}", text(title)));
    let mut blocks = vec![
        format!("### {}{rule}: {}", finding.level.name(), sentence(&headline(finding))),
        format!(
            "In {}, line {}{}, {}.",
            text(&origin.document.name),
            finding.line,
            title.unwrap_or_default(),
            origin.engine.title()
        ),
    ];

    let source = &origin.document.source;
    let lines = marked_lines(finding).into_iter().map(|(line, label, _)| {
        let statement = &source.line(line)[source.statement_span(line)];
        format!("{line:>4} | {statement}{}{label}", if label.is_empty() { "" } else { "  <- " })
    });
    blocks.push(fenced("text", &lines.collect::<Vec<_>>().join("\n")));

    if let (Some(name), false) = (finding.objects.first(), finding.history.is_empty()) {
        let mut rows = vec![format!("| Line | Count | What happens to `{name}` |\n|--:|--:|---|")];
        for entry in &finding.history {
            if entry.skipped > 0 {
                rows.push(format!("| | | ({}) |", counted(entry.skipped, "more change")));
            }
            rows.push(format!("| {} | {} | {} |", entry.line, entry.count, prose(&entry.text)));
        }
        blocks.push(rows.join("\n"));
    }
    if !finding.fix.is_empty() {
        let (engine, fix) = (prose(&finding.engine_would), prose(&finding.fix));
        blocks.push(format!("- **The engine** would {engine}.\n- **Fix:** {fix}."));
    }
    if finding.repair.is_some() {
        blocks.push(fenced("diff", &diff(finding, origin)));
    }
    if !finding.last_words.is_empty() {
        blocks
            .extend(["The subject's last words:".to_owned(), fenced("text", &finding.last_words)]);
    }
    blocks.join("\n\n") + "\n"
}

/// A link to the rule, after a space.
pub(super) fn rule_link(id: &str, spec_url: &str) -> String {
    let url = spec_url.replace(' ', "%20").replace('(', "%28").replace(')', "%29");
    format!(" [`{id}`]({url}#{id})")
}

/// Anyone's text, with nothing in it that Markdown or HTML would act on.
pub(super) fn text(raw: &str) -> String {
    let escape = |c| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '#' | '$' | '@' | ':' => {
            format!("\\{c}")
        }
        _ => c.to_string(),
    };
    raw.chars().map(escape).collect()
}

/// Our own sentence: what is between backticks is code, and made of names and keywords only.
fn prose(sentence: &str) -> String {
    let parts = sentence.split('`').zip([false, true].into_iter().cycle());
    let part = |(part, is_code): (&str, bool)| {
        if is_code { part.to_owned() } else { part.replace('_', "\\_") }
    };
    parts.map(part).collect::<Vec<_>>().join("`")
}

pub(super) fn fenced(language: &str, content: &str) -> String {
    let longest_run = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{content}\n{fence}")
}
