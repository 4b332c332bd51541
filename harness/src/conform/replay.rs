//! Saved scenarios as one call in a test.

use super::guarded::{Guarded, abilities_of};
use super::panics::{quietly_with_room, take_place};
use crate::program::{Engine, Fault, Model, Op, Rule, excerpt, faults};
use crate::scenario::{
    MAX_FILE_BYTES, Names, Observer, Replay, Scenario, Source, Statement, Unmet, parse,
};
use crate::subject::Subject;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const MOST_PROBLEMS_SHOWN: usize = 20;

/// Runs each scenario in `text`, under each of its engines, on a fresh subject from `make`.
///
/// # Panics
/// If the text is unusable, the subject diverges or panics, an `expect` line does not hold, a fault
/// is not expected, or an operation could not be sent. Warnings pass, and so does
/// `expect warning`: only `poolproof check` looks for them. A design is refused: replay the file
/// that `poolproof check --save` writes from it.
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
        let is_control = |(it, _): &(&Statement, u32)| matches!(it, Statement::Control(_));
        if let Some((_, line)) = scenario.statements().find(is_control) {
            problems.push(format!(
                "{title}line {line} makes this a design, which cannot be replayed; \
                 `poolproof check --save FILE` writes a finding's order as a scenario that can"
            ));
            continue;
        }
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

/// The first fault that is not expected and the `expect` lines that do not hold, by line.
#[derive(Default)]
struct Problems(BTreeMap<u32, String>);

impl Observer for Problems {
    fn after(&mut self, _: Op, line: u32, model: &Model, names: &Names, expected: bool) {
        if !expected && let Some(Fault(kind, object)) = faults(model.events()).next() {
            let on = object.map(|id| format!(" on `{}`", names.numbered(id))).unwrap_or_default();
            let rule = Rule::of_fault(kind);
            self.0.insert(line, format!("the fault `{rule}`{on} is not expected"));
        }
    }

    fn unmet(&mut self, line: u32, why: impl FnOnce() -> Unmet) {
        self.0.entry(line).or_insert_with(|| why().message);
    }
}

/// What keeps one scenario under one engine from passing.
fn run<S: Subject>(
    scenario: &Scenario,
    engine: &Engine,
    source: &Source,
    mut subject: Guarded<S>,
) -> Vec<String> {
    take_place();
    let (mut replay, mut found) = (Replay::new(scenario, engine.edition()), Problems::default());
    let divergence = replay.run(&mut subject, &mut found).err();
    let divergence = divergence.map(|it| (replay.line, replay.describe(&it)));
    let unsent = replay.unsent.map(|it| (it.line, format!("{} ({})", it.message(), it.reason())));
    let describe = |(line, message)| {
        let statement = &source.line(line)[source.statement_span(line)];
        format!("line {line} (`{}`): {message}", excerpt(statement, 60))
    };
    let mut problems: Vec<_> =
        found.0.into_iter().chain(divergence).chain(unsent).map(describe).collect();
    if let Some(place) = take_place().filter(|_| !problems.is_empty()) {
        problems.push(format!("the panic was at {place}"));
    }
    if let Err(failure) = subject.close() {
        problems.push(failure.to_string());
    }
    if problems.is_empty() && replay.operations == 0 {
        problems.push("nothing was tested: the scenario has no operation".to_owned());
    }
    problems
}
