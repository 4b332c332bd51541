//! A finding of `blame` as a diagnostic.

use super::names::{describe, file, name, plain};
use super::sources::Sources;
use crate::console::counted;
use crate::render::diagnostic::{
    Column, Diagnostic, Mark, MarkedPlace, Marks, Note, Row, Table, Text,
};
use crate::render::more;
use poolproof_check::Level;
use poolproof_trace::{self as trace, Entry, Finding, PathStep, Place};

/// Only this many candidates, and as many related lines, are shown. JSON has them all.
const MOST_REMARKS: usize = 6;
/// Only this many rows of an account are shown, the unbalanced ones by preference.
const MOST_ENTRIES: usize = 12;

/// A line to show.
struct Labelled<'a> {
    place: &'a Place,
    label: String,
    is_cause: bool,
}

pub fn diagnostic(finding: &Finding, sources: &mut Sources) -> Diagnostic<'static> {
    let level = match finding.level {
        trace::Level::Fault => Level::Fault,
        trace::Level::Warning => Level::Warning,
        trace::Level::Divergence => Level::Divergence,
        _ => Level::Note,
    };
    let (lines, unshown) = lines(finding);
    let unquoted = sources.withheld(lines.iter().map(|line| line.place));
    let marks = Marks::AtPlaces {
        places: lines.into_iter().map(|line| marked(line, sources)).collect(),
        left_out: (unshown > 0).then(|| more(unshown, "line")),
    };
    let diagnostic = Diagnostic::new(level, finding.rule, sentence(&finding.message), marks);
    Diagnostic { notes: notes(finding, unquoted), ..diagnostic }
}

/// Backticks enclose code, unless a name has its own, as MSVC's `` `anonymous namespace' `` does.
pub fn sentence(raw: &str) -> Text {
    let has_quoted_name = raw.split('`').skip(1).step_by(2).any(|code| code.contains('\''));
    if has_quoted_name { Text::Plain(plain(raw)) } else { Text::Prose(plain(raw)) }
}

/// The cause, the other lines that fit, and the lines that explain it; and how many are left out.
fn lines(finding: &Finding) -> (Vec<Labelled<'_>>, usize) {
    let mut lines = Vec::new();
    if let Some(place) = &finding.cause {
        lines.push(Labelled { place, label: plain(&finding.label), is_cause: true });
    }
    let fitting = lines.len() + finding.candidates.len();
    for (rank, remark) in (lines.len() + 1..).zip(finding.candidates.iter().take(MOST_REMARKS)) {
        let label = format!("suspect {rank} of {fitting}: {}", plain(&remark.text));
        lines.push(Labelled { place: &remark.place, label, is_cause: false });
    }
    for remark in finding.related.iter().take(MOST_REMARKS) {
        let label = plain(&remark.text);
        match lines.iter_mut().find(|line| *line.place == remark.place) {
            Some(line) => line.label += &format!("; {label}"),
            None => lines.push(Labelled { place: &remark.place, label, is_cause: false }),
        }
    }
    let beyond = |remarks: usize| remarks.saturating_sub(MOST_REMARKS);
    (lines, beyond(finding.candidates.len()) + beyond(finding.related.len()))
}

fn marked(Labelled { place, label, is_cause }: Labelled, sources: &mut Sources) -> MarkedPlace {
    let code = sources.line(place).map(|line| plain(&line));
    let line = code.as_deref().unwrap_or_default();
    let start = line.len() - line.trim_start().len();
    let end = start + line[start..].split(" //").next().unwrap_or_default().trim_end().len();
    let mark = Mark { line: place.line, span: start..end, label, is_primary: is_cause };
    MarkedPlace { file: file(place), description: describe(place), code, mark }
}

fn notes(finding: &Finding, unquoted: Vec<String>) -> Vec<Note> {
    let mut notes = vec![Note::Unquoted(unquoted)];
    let fitting = finding.candidates.len() + usize::from(finding.cause.is_some());
    if fitting > 1 {
        let clause = format!("the evidence fits {fitting} lines, and the likeliest is first");
        notes.push(Note::Suspects(clause));
    }
    if !finding.class.is_empty() {
        let objects = counted(finding.count, "object");
        let example =
            finding.object.map(|it| format!("; for the history of one, ask for number {it}"));
        notes.push(Note::Class(format!(
            "{}, {objects}{}",
            name(&finding.class),
            example.unwrap_or_default()
        )));
    }
    if !finding.path.is_empty() {
        notes.push(Note::Table(path(&finding.path)));
    }
    if !finding.account.is_empty() {
        notes.push(Note::Table(account(&finding.account)));
    }
    if !finding.engine_would.is_empty() {
        let would = sentence(&finding.engine_would);
        notes.push(Note::EngineWould { versions: String::new(), would });
    }
    if !finding.fix.is_empty() {
        notes.push(Note::Fix { versions: String::new(), fix: sentence(&finding.fix), diff: None });
    }
    notes
}

fn path(steps: &[PathStep]) -> Table {
    let row = |step: &PathStep| {
        let (holder, held) = (name(&step.holder), name(&step.held));
        let place = step.place.as_ref().map(describe).unwrap_or_default();
        let line = format!("{holder} holds {held}, from {place}");
        Row::Entry { cells: [holder, held, place].map(Text::Plain).into(), line }
    };
    let skipped = steps.len().saturating_sub(MOST_ENTRIES);
    let gap = (skipped > 0).then(|| Row::Gap(more(skipped, "link")));
    let columns = ["Holder", "Held", "Where"].map(|it| Column::Words(Text::Plain(it.to_owned())));
    let rows = gap.into_iter().chain(steps[skipped..].iter().map(row)).collect();
    Table { name: "path".to_owned(), columns: columns.into(), rows }
}

fn account(account: &[Entry]) -> Table {
    let shown = shown_entries(account);
    let call = |entry: &Entry| match entry.times {
        1 => entry.call.name().to_owned(),
        times => format!("{} x{times}", entry.call.name()),
    };
    let width = shown.iter().map(|entry| call(entry).len()).max().unwrap_or(0);
    let mut rows = Vec::new();
    for entry in &shown {
        let place = entry.place.as_ref().map(describe).unwrap_or_default();
        let unmatched = match entry.unmatched {
            0 => String::new(),
            unmatched => format!("  <- {unmatched} unmatched"),
        };
        let line = format!("{:width$}  {place}{unmatched}", call(entry)).trim_end().to_owned();
        let cells =
            [entry.call.name().into(), entry.times.to_string(), entry.unmatched.to_string(), place];
        rows.push(Row::Entry { cells: cells.map(Text::Plain).into(), line });
    }
    if shown.len() < account.len() {
        rows.push(Row::Gap(more(account.len() - shown.len(), "row")));
    }
    let words = |heading: &str| Column::Words(Text::Plain(heading.to_owned()));
    let columns =
        vec![words("Call"), Column::Numbers("Times"), Column::Numbers("Unmatched"), words("Where")];
    Table { name: "account".to_owned(), columns, rows }
}

fn shown_entries(account: &[Entry]) -> Vec<&Entry> {
    let mut rows: Vec<(usize, &Entry)> = account.iter().enumerate().collect();
    rows.sort_by_key(|(position, entry)| *position > 0 && entry.unmatched == 0);
    rows.truncate(MOST_ENTRIES);
    rows.sort_by_key(|(position, _)| *position);
    rows.into_iter().map(|(_, entry)| entry).collect()
}
