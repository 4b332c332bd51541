//! A finding as Markdown, for a review.

use super::shared::{Shared, titles};
use super::{Origin, diff, headline, marked_lines};
use crate::console::counted;
use poolproof_check::{HistoryLine, Level};

pub fn finding(shared: &Shared, origin: &Origin, spec_url: &str) -> String {
    let finding = &shared.finding;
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
            titles(&shared.engines)
        ),
    ];
    blocks.extend(shared.assumed.clauses().map(|clause| format!("**Note:** {clause}.")));

    let source = &origin.document.source;
    let lines = marked_lines(finding).into_iter().map(|(line, label, _)| {
        let statement = &source.line(line)[source.statement_span(line)];
        format!("{line:>4} | {statement}{}{label}", if label.is_empty() { "" } else { "  <- " })
    });
    blocks.push(fenced("text", &lines.collect::<Vec<_>>().join("\n")));

    for (changes, versions) in shared.history.forms() {
        if let (Some(name), false) = (finding.objects.first(), changes.is_empty()) {
            blocks.push(history(&format!("`{name}`{versions}"), changes));
        }
    }
    let mut items = Vec::new();
    for (would, versions) in shared.engine_would.forms().filter(|form| !form.0.is_empty()) {
        items.push(format!("- **The engine**{versions} would {}.", prose(would)));
    }
    for ((fix, repair), versions) in shared.advice.forms().filter(|form| !form.0.0.is_empty()) {
        items.push(format!("- **Fix{versions}:** {}.", prose(fix)));
        if let Some(repair) = repair {
            blocks.push(std::mem::take(&mut items).join("\n"));
            blocks.push(fenced("diff", &diff(repair, origin)));
        }
    }
    if !items.is_empty() {
        blocks.push(items.join("\n"));
    }
    for (words, versions) in shared.last_words.forms().filter(|form| !form.0.is_empty()) {
        blocks.extend([format!("The subject's last words{versions}:"), fenced("text", words)]);
    }
    blocks.join("\n\n") + "\n"
}

fn history(whose: &str, changes: &[HistoryLine]) -> String {
    let mut rows = vec![format!("| Line | Count | What happens to {whose} |\n|--:|--:|---|")];
    for entry in changes {
        if entry.skipped > 0 {
            rows.push(format!("| | | ({}) |", counted(entry.skipped, "more change")));
        }
        rows.push(format!("| {} | {} | {} |", entry.line, entry.count, prose_in_cell(&entry.text)));
    }
    rows.join("\n")
}

/// A link to the rule, after a space.
pub(super) fn rule_link(id: &str, spec_url: &str) -> String {
    let escape = |c: char| match c {
        '\0'..=' ' | '(' | ')' | '<' | '>' | '\\' | '`' | '|' => format!("%{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    let url: String = spec_url.chars().map(escape).collect();
    format!(" [`{id}`]({url}#{id})")
}

/// Anyone's text, with nothing in it that Markdown or HTML would act on.
pub fn text(raw: &str) -> String {
    let escape = |c| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\n' => " ".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '#' | '$' | '@' | ':' => {
            format!("\\{c}")
        }
        _ => c.to_string(),
    };
    raw.chars().map(escape).collect()
}

/// A sentence in which what is between backticks is code. No name, field or key has a backtick.
fn prose(sentence: &str) -> String {
    with_code(sentence, |code| format!("`{code}`"))
}

fn prose_in_cell(sentence: &str) -> String {
    with_code(sentence, code_in_cell)
}

fn with_code(sentence: &str, code: impl Fn(&str) -> String) -> String {
    let parts = sentence.split('`').zip([false, true].into_iter().cycle());
    // A colon before a space starts neither an emoji nor a link.
    let part =
        |(part, is_code)| if is_code { code(part) } else { text(part).replace("\\: ", ": ") };
    parts.map(part).collect()
}

/// A `|` ends a table's cell even in code, and readers disagree on how to escape it there, so code
/// that has one is written as text.
pub(super) fn code_in_cell(code: &str) -> String {
    if code.contains('|') { text(code) } else { format!("`{code}`") }
}

pub(super) fn fenced(language: &str, content: &str) -> String {
    let longest_run = content.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{content}\n{fence}")
}
