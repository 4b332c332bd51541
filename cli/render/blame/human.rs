//! A recorded finding in the manner of `check`'s, over the game's C++.

use super::parts::{self, Mark, plain};
use super::sources::Sources;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use poolproof_trace::{self as trace, Entry, Finding};

pub fn finding(finding: &Finding, sources: &mut Sources, warnings_are_errors: bool) -> String {
    let level = if finding.level == trace::Level::Note {
        Level::NOTE
    } else if finding.level == trace::Level::Warning && !warnings_are_errors {
        Level::WARNING
    } else {
        Level::ERROR
    };
    let mut title = level.primary_title(parts::headline(finding));
    if finding.level == trace::Level::Divergence {
        title = title.id(finding.level.name());
    } else if let Some(rule) = finding.rule {
        title = title.id(rule);
    }

    let mut group = Group::with_title(title);
    let (marks, unshown) = parts::marks(finding);
    let mut notes = Vec::new();
    let mut is_cause_plain = false;
    for mark in &marks {
        match sources.line(mark.place) {
            // The line to change has to come first, with its source or without.
            Some(line) if !is_cause_plain => group = group.element(snippet(mark, &line)),
            Some(_) | None => {
                is_cause_plain |= mark.is_cause;
                let name = if mark.is_cause { "cause" } else { "at" };
                notes.push((name, format!("{}\n{}", parts::describe(mark.place), mark.label)));
            }
        }
    }
    if unshown > 0 {
        notes.push(("and", parts::more(unshown, "line")));
    }
    notes.push(("source", sources.withheld(&marks).join("\n")));
    notes.push(("suspects", parts::doubt(finding).unwrap_or_default()));
    notes.push(("class", parts::objects(finding).unwrap_or_default()));
    notes.push(("account", account(finding)));
    if !finding.engine_would.is_empty() {
        notes.push(("engine", format!("it would {}", plain(&finding.engine_would))));
    }
    notes.push(("help", plain(&finding.fix)));
    if let Some(id) = finding.rule {
        notes.push(("rule", format!("SPEC.md#{id}, or `poolproof explain {id}`")));
    }
    notes.retain(|(_, text)| !text.is_empty());
    let notes = notes.into_iter().map(|(name, text)| Level::NOTE.with_name(name).message(text));
    Renderer::styled().render(&[group.elements(notes)]) + "\n"
}

pub fn caveat(caveat: &str) -> String {
    Renderer::styled().render(&[Group::with_title(Level::NOTE.primary_title(plain(caveat)))]) + "\n"
}

fn snippet<'a>(mark: &Mark, line: &str) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let line = plain(line);
    let start = line.len() - line.trim_start().len();
    let end = start + line[start..].split(" //").next().unwrap_or_default().trim_end().len();
    let kind = if mark.is_cause { AnnotationKind::Primary } else { AnnotationKind::Context };
    let label = Some(mark.label.clone()).filter(|label| !label.is_empty());
    Snippet::source(line)
        .path(parts::file(mark.place))
        .line_start(mark.place.line as usize)
        .annotation(kind.span(start..end).label(label))
}

fn account(finding: &Finding) -> String {
    let (entries, left_out) = parts::account(finding);
    let call = |entry: &Entry| match entry.times {
        1 => entry.call.name().to_owned(),
        times => format!("{} x{times}", entry.call.name()),
    };
    let width = entries.iter().map(|entry| call(entry).len()).max().unwrap_or(0);
    let mut rows = Vec::new();
    for entry in entries {
        let unmatched = match entry.unmatched {
            0 => String::new(),
            unmatched => format!("  <- {unmatched} unmatched"),
        };
        let row = format!("{:width$}  {}{unmatched}", call(entry), parts::entry_place(entry));
        rows.push(row.trim_end().to_owned());
    }
    if left_out > 0 {
        rows.push(format!("... {}", parts::more(left_out, "row")));
    }
    rows.join("\n")
}
