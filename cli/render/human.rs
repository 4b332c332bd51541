//! Diagnostics in the manner of rustc.

use super::diagnostic::{Diagnostic, Mark, MarkedPlace, Marks, Note, Row, Table};
use super::order;
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use poolproof_harness::scenario::{MAX_ERRORS, ParseError, Source};
use std::slice;

/// Lines further apart than this get a snippet each, so that the lines between are never copied.
const NEAR: u32 = 200;
/// Only this many bytes of a line are shown.
const WIDEST: usize = 2000;

type Quotation<'a> = Snippet<'a, Annotation<'a>>;
/// What follows `=` under the snippets: a name and a text.
type Footer = (String, String);

pub fn render(diagnostic: &Diagnostic, warnings_are_errors: bool) -> String {
    let mut title =
        level(diagnostic, warnings_are_errors).primary_title(diagnostic.headline.as_str());
    if let Some(id) = diagnostic.id {
        title = title.id(id);
    }
    let (snippets, mut footers) = match &diagnostic.marks {
        Marks::InFile { name, source, marks } => (in_file(name, source, marks), Vec::new()),
        Marks::AtPlaces { places, left_out } => at_places(places, left_out.as_deref()),
    };
    footers.extend(diagnostic.notes.iter().flat_map(footers_of));
    // An `expect` line that fails names a rule, but breaks none.
    let is_expectation = diagnostic.level == poolproof_check::Level::Expectation;
    if let Some(id) = diagnostic.rule.filter(|_| !is_expectation) {
        footers.push(("rule".to_owned(), format!("SPEC.md#{id}, or `poolproof explain {id}`")));
    }
    footers.retain(|(_, text)| !text.is_empty());
    let footers = footers.into_iter().map(|(name, text)| Level::NOTE.with_name(name).message(text));
    styled(Group::with_title(title).elements(snippets).elements(footers))
}

/// A note that belongs to no finding.
pub fn caveat(caveat: &str) -> String {
    styled(Group::with_title(Level::NOTE.primary_title(caveat)))
}

pub fn parse_errors(name: &str, source: &Source, errors: &[ParseError]) -> String {
    let one = |error: &ParseError| {
        let span = error.span.clone();
        let marks = [Mark { line: error.line, span, label: String::new(), is_primary: true }];
        let group = Group::with_title(Level::ERROR.primary_title(&error.message))
            .elements(in_file(name, source, &marks))
            .elements(error.help.iter().map(|help| Level::HELP.message(help)));
        styled(group)
    };
    let mut parts: Vec<String> = errors.iter().map(one).collect();
    if errors.len() == MAX_ERRORS {
        parts.push(format!("{name}: stopped after {MAX_ERRORS} errors\n"));
    }
    parts.join("\n")
}

fn styled(group: Group) -> String {
    Renderer::styled().render(&[group]) + "\n"
}

fn level(diagnostic: &Diagnostic, warnings_are_errors: bool) -> Level<'static> {
    use poolproof_check::Level as Found;
    match diagnostic.level {
        _ if diagnostic.is_expected => Level::NOTE,
        Found::Note => Level::NOTE,
        Found::Warning if !warnings_are_errors => Level::WARNING,
        Found::Warning | Found::Fault | Found::Expectation | Found::Divergence => Level::ERROR,
    }
}

/// The snippet with the primary mark comes first.
fn in_file<'a>(name: &'a str, source: &'a Source, marks: &'a [Mark]) -> Vec<Quotation<'a>> {
    let mut clusters: Vec<_> = marks.chunk_by(|one, next| next.line - one.line <= NEAR).collect();
    clusters.sort_by_key(|cluster| !cluster.iter().any(|mark| mark.is_primary));
    clusters.into_iter().map(|marks| snippet(name, |line| source.line(line), marks)).collect()
}

/// A place that is not quoted becomes a footer.
fn at_places<'a>(
    places: &'a [MarkedPlace],
    left_out: Option<&str>,
) -> (Vec<Quotation<'a>>, Vec<Footer>) {
    let (mut snippets, mut footers) = (Vec::new(), Vec::new());
    // The line to change has to come first, so no snippet may stand above its footer.
    let may_quote = !places.iter().any(|place| place.mark.is_primary && place.code.is_none());
    for MarkedPlace { file, description, code, mark } in places {
        match code {
            Some(code) if may_quote => {
                snippets.push(snippet(file, |_| code, slice::from_ref(mark)))
            }
            Some(_) | None => {
                let name = if mark.is_primary { "cause" } else { "at" };
                footers.push((name.to_owned(), format!("{description}\n{}", mark.label)));
            }
        }
    }
    footers.extend(left_out.map(|words| ("and".to_owned(), words.to_owned())));
    (snippets, footers)
}

/// One snippet for `marks`, which are in order and near each other.
fn snippet<'a>(name: &'a str, line: impl Fn(u32) -> &'a str, marks: &'a [Mark]) -> Quotation<'a> {
    let (mut text, mut annotations) = (String::new(), Vec::new());
    for number in marks[0].line..=marks[marks.len() - 1].line {
        let line = line(number);
        let line = &line[..line.floor_char_boundary(WIDEST)];
        for Mark { span, label, is_primary, .. } in marks.iter().filter(|it| it.line == number) {
            let [start, end] = [span.start, span.end].map(|at| text.len() + at.min(line.len()));
            let kind = if *is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
            let label = Some(label.as_str()).filter(|label| !label.is_empty());
            annotations.push(kind.span(start..end).label(label));
        }
        text.extend([line, "\n"]);
    }
    Snippet::source(text).path(name).line_start(marks[0].line as usize).annotations(annotations)
}

fn footers_of(note: &Note) -> Vec<Footer> {
    let one = |name: &str, text: &str| vec![(name.to_owned(), text.to_owned())];
    match note {
        Note::Scenario { title: Some(title), engines, .. } => {
            one("in", &format!("scenario `{title}`, {engines}"))
        }
        Note::Scenario { title: None, engines, .. } => one("in", engines),
        Note::Class(class) => one("class", class),
        Note::Assumption(clause) => one("note", clause),
        Note::Unquoted(reasons) => one("source", &reasons.join("\n")),
        Note::Suspects(clause) => one("suspects", clause),
        Note::Order { versions, events } => {
            one(&format!("order{versions}"), &order::in_text(events))
        }
        Note::Table(table) => one(&table.name, &lines(table)),
        Note::LastWords { versions, words } => one(&format!("last words{versions}"), words),
        Note::EngineWould { versions, would } => {
            one(&format!("engine{versions}"), &format!("it would {}", would.as_str()))
        }
        Note::Fix { versions, fix, diff } => {
            let mut footers = one(&format!("help{versions}"), fix.as_str());
            footers.extend(diff.clone().map(|diff| ("diff".to_owned(), diff)));
            footers
        }
    }
}

fn lines(table: &Table) -> String {
    let line = |(position, row): (usize, &Row)| match row {
        Row::Entry { line, .. } => line.clone(),
        Row::Gap(words) if position + 1 == table.rows.len() => format!("... {words}"),
        Row::Gap(words) => format!("... {words} ..."),
    };
    table.rows.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
}
