//! The pieces of a finding that the human and Markdown forms share.

use crate::console::{counted, steers_terminal};
use poolproof_trace::{Entry, Finding, Place};
use std::path::Path;

/// A longer name is cut: a template's can run to pages.
const LONGEST_NAME: usize = 100;
/// Only this many candidates, and as many related lines, are shown. JSON has them all.
const MOST_REMARKS: usize = 6;
/// Only this many rows of an account are shown, the unbalanced ones by preference.
const MOST_ENTRIES: usize = 12;

/// Anyone's text as one line that cannot steer a terminal.
pub fn plain(text: &str) -> String {
    text.replace('\t', " ").replace(|c| c == '\n' || steers_terminal(c), "\u{fffd}")
}

pub fn name(text: &str) -> String {
    let kept: String = text.chars().take(LONGEST_NAME).collect();
    plain(&kept) + if kept.len() < text.len() { "..." } else { "" }
}

/// The file, from the current folder if it lies below that.
pub fn file(place: &Place) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    let path = Path::new(&place.file);
    plain(&path.strip_prefix(folder).unwrap_or(path).to_string_lossy())
}

/// As much as is known of `file:line, in function`.
pub fn describe(place: &Place) -> String {
    let line = if place.line > 0 { format!(":{}", place.line) } else { String::new() };
    match (place.file.is_empty(), place.function.is_empty()) {
        (true, true) => "an unknown place".to_owned(),
        (true, false) => name(&place.function),
        (false, true) => format!("{}{line}", file(place)),
        (false, false) => format!("{}{line}, in {}", file(place), name(&place.function)),
    }
}

pub fn headline(finding: &Finding) -> String {
    plain(&finding.message)
}

/// The class, and how many objects the finding is about.
pub fn objects(finding: &Finding) -> Option<String> {
    let is_about_objects = !finding.class.is_empty();
    is_about_objects
        .then(|| format!("{}, {}", name(&finding.class), counted(finding.count, "object")))
}

/// A line to show.
pub struct Mark<'a> {
    pub place: &'a Place,
    pub label: String,
    pub is_cause: bool,
}

/// The cause, the other lines that fit, and the lines that explain it; and how many are left out.
pub fn marks(finding: &Finding) -> (Vec<Mark<'_>>, usize) {
    let mut marks = Vec::new();
    if let Some(place) = &finding.cause {
        marks.push(Mark { place, label: plain(&finding.label), is_cause: true });
    }
    let fitting = marks.len() + finding.candidates.len();
    for (rank, remark) in (marks.len() + 1..).zip(finding.candidates.iter().take(MOST_REMARKS)) {
        let label = format!("suspect {rank} of {fitting}: {}", plain(&remark.text));
        marks.push(Mark { place: &remark.place, label, is_cause: false });
    }
    for remark in finding.related.iter().take(MOST_REMARKS) {
        let label = plain(&remark.text);
        match marks.iter_mut().find(|mark| *mark.place == remark.place) {
            Some(mark) => mark.label += &format!("; {label}"),
            None => marks.push(Mark { place: &remark.place, label, is_cause: false }),
        }
    }
    let beyond = |remarks: usize| remarks.saturating_sub(MOST_REMARKS);
    (marks, beyond(finding.candidates.len()) + beyond(finding.related.len()))
}

/// Says that the first line is not the only one that fits, if so.
pub fn doubt(finding: &Finding) -> Option<String> {
    let fitting = finding.candidates.len() + usize::from(finding.cause.is_some());
    (fitting > 1).then(|| format!("the evidence fits {fitting} lines, and the likeliest is first"))
}

/// The rows of the account to show, in order, and how many are left out.
pub fn account(finding: &Finding) -> (Vec<&Entry>, usize) {
    let mut rows: Vec<(usize, &Entry)> = finding.account.iter().enumerate().collect();
    rows.sort_by_key(|(position, entry)| *position > 0 && entry.unmatched == 0);
    rows.truncate(MOST_ENTRIES);
    rows.sort_by_key(|(position, _)| *position);
    let left_out = finding.account.len() - rows.len();
    (rows.into_iter().map(|(_, entry)| entry).collect(), left_out)
}

pub fn entry_place(entry: &Entry) -> String {
    entry.place.as_ref().map(describe).unwrap_or_default()
}

pub fn more(left_out: usize, noun: &str) -> String {
    format!("{}; --format json lists them all", counted(left_out as u64, &format!("more {noun}")))
}
