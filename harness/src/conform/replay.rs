//! Saved scenarios as one call in a test.

use super::guarded::{Guarded, abilities_of};
use super::panics::{quietly_with_room, take_place};
use crate::diagnose::{Finding, Level};
use crate::drive::check::check_without_repairs;
use crate::program::{Engine, excerpt};
use crate::source::scenario::{MAX_FILE_BYTES, Scenario, Source, parse};
use crate::subject::Subject;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const MOST_PROBLEMS_SHOWN: usize = 20;

/// Runs each scenario in `text`, under each of its engines, on a fresh subject from `make`.
///
/// # Panics
/// If the text is unusable, the subject diverges or panics, an `expect` line does not hold, a fault
/// is not expected, or an operation could not be sent. Warnings pass.
#[track_caller]
pub fn assert_replays<S: Subject>(text: &str, make: impl Fn() -> S + Sync) {
    if let Err(problems) = quietly_with_room(|| replay(text.as_bytes(), &make)) {
        panic!("the replay failed:\n{problems}");
    }
}

/// [`assert_replays`] on a file.
///
/// # Panics
/// As that does, and if the file cannot be read.
#[track_caller]
pub fn assert_replays_file<S: Subject>(path: impl AsRef<Path>, make: impl Fn() -> S + Sync) {
    let path = path.as_ref();
    if let Err(problems) = quietly_with_room(|| replay(&read(path)?, &make)) {
        panic!("the replay of {path:?} failed:\n{problems}");
    }
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("it cannot be read: {error}"))?;
    Ok(bytes)
}

fn replay<S: Subject>(bytes: &[u8], make: &impl Fn() -> S) -> Result<(), String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("it is larger than {MAX_FILE_BYTES} bytes"));
    }
    let source = Source::decode(bytes);
    let scenarios = parse(&source)
        .map_err(|errors| errors.iter().map(|error| format!("{error}\n")).collect::<String>())?;
    let abilities = abilities_of(make).map_err(|failure| failure.to_string())?;
    let mut problems = Vec::new();
    for scenario in &scenarios {
        let title = scenario.title().map(|title| format!("`{}`, ", excerpt(title, 60)));
        let title = title.unwrap_or_default();
        for engine in scenario.engines() {
            let found = run(scenario, &engine, &source, Guarded::new(make, &abilities));
            problems.extend(found.iter().map(|it| format!("{title}engine {engine}: {it}")));
        }
    }
    let unshown = problems.len().saturating_sub(MOST_PROBLEMS_SHOWN);
    if unshown > 0 {
        problems.truncate(MOST_PROBLEMS_SHOWN);
        problems.push(format!("and {unshown} more"));
    }
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n")) }
}

/// What keeps one scenario under one engine from passing.
fn run<S: Subject>(
    scenario: &Scenario,
    engine: &Engine,
    source: &Source,
    mut subject: Guarded<S>,
) -> Vec<String> {
    take_place();
    let report = check_without_repairs(scenario, engine, &mut subject);
    let describe = |found: &Finding| {
        let statement = &source.line(found.line)[source.statement_span(found.line)];
        format!("line {} (`{}`): {}", found.line, excerpt(statement, 60), found.message)
    };
    let fails = |it: &&Finding| !it.expected && ![Level::Warning, Level::Note].contains(&it.level);
    let mut problems: Vec<_> = report.findings.iter().filter(fails).map(describe).collect();
    if let Some(note) = &report.note {
        problems.push(format!("{} ({})", describe(note), note.label));
    }
    if let Some(place) = take_place().filter(|_| !problems.is_empty()) {
        problems.push(format!("the panic was at {place}"));
    }
    if let Err(failure) = subject.close() {
        problems.push(failure.to_string());
    }
    if problems.is_empty() && report.operations == 0 {
        problems.push("nothing was tested: the scenario has no operation".to_owned());
    }
    problems
}
