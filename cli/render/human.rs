//! Diagnostics in the manner of rustc.

use super::shared::{Shared, titles};
use super::{Origin, diff, headline, marked_lines};
use crate::console::counted;
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use poolproof_check::HistoryLine;
use poolproof_harness::scenario::{MAX_ERRORS, ParseError, Source};
use std::ops::Range;

/// Lines further apart than this get a snippet each, so that the lines between are never copied.
const NEAR: u32 = 200;
/// Only this many bytes of a line are shown.
const WIDEST: usize = 2000;

struct Mark<'a> {
    line: u32,
    span: Range<usize>,
    label: &'a str,
    kind: AnnotationKind,
}

/// One snippet for `marks`, which are in order and near each other.
fn snippet<'a>(name: &'a str, source: &Source, marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let (mut text, mut annotations) = (String::new(), Vec::new());
    for number in marks[0].line..=marks[marks.len() - 1].line {
        let line = source.line(number);
        let line = &line[..line.floor_char_boundary(WIDEST)];
        for Mark { span, label, kind, .. } in marks.iter().filter(|mark| mark.line == number) {
            let [start, end] = [span.start, span.end].map(|at| text.len() + at.min(line.len()));
            annotations
                .push(kind.span(start..end).label(Some(*label).filter(|label| !label.is_empty())));
        }
        text.extend([line, "\n"]);
    }
    Snippet::source(text).path(name).line_start(marks[0].line as usize).annotations(annotations)
}

pub fn parse_errors(name: &str, source: &Source, errors: &[ParseError]) -> String {
    let one = |error: &ParseError| {
        let mark = Mark {
            line: error.line,
            span: error.span.clone(),
            label: "",
            kind: AnnotationKind::Primary,
        };
        let group = Group::with_title(Level::ERROR.primary_title(&error.message))
            .element(snippet(name, source, &[mark]))
            .elements(error.help.iter().map(|help| Level::HELP.message(help)));
        Renderer::styled().render(&[group]) + "\n"
    };
    let mut parts: Vec<String> = errors.iter().map(one).collect();
    if errors.len() == MAX_ERRORS {
        parts.push(format!("{name}: stopped after {MAX_ERRORS} errors\n"));
    }
    parts.join("\n")
}

pub fn finding(shared: &Shared, origin: &Origin, warnings_are_errors: bool) -> String {
    let finding = &shared.finding;
    let is_rule_broken =
        matches!(finding.level, poolproof_check::Level::Fault | poolproof_check::Level::Warning);
    let level = if finding.expected || finding.level == poolproof_check::Level::Note {
        Level::NOTE
    } else if finding.level == poolproof_check::Level::Warning && !warnings_are_errors {
        Level::WARNING
    } else {
        Level::ERROR
    };
    let id = finding.rule.filter(|_| is_rule_broken).map_or(finding.level.name(), |rule| rule.id());
    let tag = if finding.level == poolproof_check::Level::Note { "unsent" } else { id };
    let source = &origin.document.source;
    let mark = |(line, label, own)| {
        let kind = if own { AnnotationKind::Primary } else { AnnotationKind::Context };
        Mark { line, span: source.statement_span(line), label, kind }
    };
    let marks: Vec<Mark> = marked_lines(finding).into_iter().map(mark).collect();
    let mut clusters: Vec<&[Mark]> =
        marks.chunk_by(|one, next| next.line - one.line <= NEAR).collect();
    clusters.sort_by_key(|cluster| cluster.iter().all(|mark| mark.line != finding.line));

    let title = origin.scenario.title().map(|title| format!("scenario `{title}`, "));
    let place = format!("{}{}", title.unwrap_or_default(), titles(&shared.engines));
    let mut notes = vec![("in".to_owned(), place)];
    notes.extend(shared.assumed.clauses().map(|clause| ("note".to_owned(), clause)));
    for (changes, versions) in shared.history.forms() {
        notes.push((format!("history{versions}"), history(changes)));
    }
    for (words, versions) in shared.last_words.forms() {
        notes.push((format!("last words{versions}"), words.clone()));
    }
    if is_rule_broken {
        for (would, versions) in shared.engine_would.forms() {
            notes.push((format!("engine{versions}"), format!("it would {would}")));
        }
        for ((fix, repair), versions) in shared.advice.forms() {
            notes.push((format!("help{versions}"), fix.clone()));
            if let Some(repair) = repair {
                notes.push(("diff".to_owned(), diff(repair, origin)));
            }
        }
        notes.push(("rule".to_owned(), format!("SPEC.md#{id}, or `poolproof explain {id}`")));
    }
    notes.retain(|(_, text)| !text.is_empty());
    let group = Group::with_title(level.primary_title(headline(finding)).id(tag))
        .elements(clusters.into_iter().map(|marks| snippet(&origin.document.name, source, marks)))
        .elements(notes.into_iter().map(|(name, text)| Level::NOTE.with_name(name).message(text)));
    Renderer::styled().render(&[group]) + "\n"
}

fn history(changes: &[HistoryLine]) -> String {
    let width = |number: fn(&HistoryLine) -> u32| {
        changes.iter().map(|entry| number(entry).to_string().len()).max().unwrap_or(0)
    };
    let (lines, counts) = (width(|entry| entry.line), width(|entry| entry.count));
    let mut rows = Vec::new();
    for entry in changes {
        if entry.skipped > 0 {
            rows.push(format!("... {} ...", counted(entry.skipped, "more change")));
        }
        rows.push(format!(
            "line {:lines$}, count {:counts$}: {}",
            entry.line, entry.count, entry.text
        ));
    }
    rows.join("\n")
}
