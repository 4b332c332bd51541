//! `poolproof blame`

use crate::args::{Blame, Format, Reading};
use crate::console::{Console, Status, Unusable, counted, printable};
use crate::guard::Output;
use crate::known::{self, Known};
use crate::render::blame::{Sources, diagnostic, json, plain, sentence, summary};
use crate::render::{human, markdown, verdict};
use crate::save::{breaks, save};
use crate::traces;
use poolproof_trace::{Finding, Level, Report, Trace};
use std::path::{Path, PathBuf};

/// The human form has a line for each finding, and the details of this many.
const MOST_DETAILED: usize = 3;

pub fn run(args: &Blame, console: &mut Console) -> Result<Status, Unusable> {
    let reading = &args.reading;
    if let Some(save) = &reading.save {
        Output::Scenario.check(save)?;
    }
    let open = |path: &PathBuf| traces::open(path, &reading.symbols);
    let known = read_known(reading)?;
    let trace = open(&args.trace)?;
    let baseline = reading.baseline.as_ref().map(open).transpose()?;
    let report = poolproof_trace::blame(&trace, baseline.as_ref());
    show(report, known, &trace, &args.trace, reading, console)
}

pub fn read_known(reading: &Reading) -> Result<Known, Unusable> {
    reading.known.as_deref().map_or(Ok(Known::default()), Known::read)
}

/// Prints the report on the trace at `path`.
pub fn show(
    mut report: Report,
    mut known: Known,
    trace: &Trace,
    path: &Path,
    reading: &Reading,
    console: &mut Console,
) -> Result<Status, Unusable> {
    if let Some(refusal) = &report.refusal {
        let message = format!("{} was not checked: {}", printable(path), plain(refusal));
        return Err(Unusable::new(message));
    }
    let found = report.findings.len();
    report.findings.retain(|finding| !known.take(finding));
    let (passed_over, report) = (found - report.findings.len(), &report);
    if reading.list_new {
        report.findings.iter().filter_map(known::entry).for_each(|entry| console.say(entry));
    } else {
        print(report, trace, reading, console);
    }

    let denied = if denies_warnings(reading) { count(report, Level::Warning) } else { 0 };
    let failures = count(report, Level::Fault) + count(report, Level::Divergence) + denied;
    let status = match failures {
        0 if trace.header.has_vanished() => Status::Unusable,
        0 => Status::Fine,
        _ => Status::Failed,
    };
    let saving =
        reading.save.as_ref().map_or(Ok(()), |file| save(first_as_scenario(report), file, console));
    let mut notes = notes_on_known(&known, passed_over, reading);
    notes.extend(report.ending.as_deref().map(plain));
    if reading.list_new {
        console.aside(verdict(&notes, status, &totals(report), reading.format));
    } else if reading.format != Format::Json {
        console.say(verdict(&notes, status, &totals(report), reading.format));
    }
    saving.map(|()| status)
}

fn denies_warnings(reading: &Reading) -> bool {
    reading.deny_warnings || reading.known.is_some()
}

fn notes_on_known(known: &Known, passed_over: usize, reading: &Reading) -> Vec<String> {
    let Some(file) = reading.known.as_deref().map(printable) else { return Vec::new() };
    let unused =
        known.unused_lines().map(|line| format!("{file}:{line} matches no warning of this run"));
    [format!("{file} lists {}", counted(passed_over as u64, "other warning"))]
        .into_iter()
        .chain(unused)
        .collect()
}

fn print(report: &Report, trace: &Trace, reading: &Reading, console: &mut Console) {
    let is_shown = |&(number, finding): &(usize, &Finding)| {
        reading.only.is_empty()
            || reading.only.iter().any(|it| summary::is_asked_for(it, number, finding))
    };
    let shown: Vec<_> = (1..).zip(&report.findings).filter(is_shown).collect();
    let mut detailed: Vec<&Finding> = shown.iter().map(|&(_, finding)| finding).collect();
    if reading.format == Format::Human && !shown.is_empty() {
        let is_brief = !reading.all && reading.only.is_empty();
        console.say(summary::lines(&shown, is_brief) + "\n");
        if is_brief {
            detailed.retain(|finding| finding.level != Level::Note);
            detailed.truncate(MOST_DETAILED);
        }
    }
    let mut sources = Sources::new(trace);
    for finding in &detailed {
        console.say(match reading.format {
            Format::Human => {
                human::render(&diagnostic(finding, &mut sources), denies_warnings(reading))
            }
            Format::Json => json::finding(finding, &report.engine),
            Format::Markdown => {
                markdown::render(&diagnostic(finding, &mut sources), &reading.spec_url)
            }
        });
    }
    if reading.format == Format::Human && detailed.len() < count_mistakes(report) {
        let (some, all) = (detailed.len(), counted(report.findings.len() as u64, "finding"));
        console.say(human::caveat(&format!(
            "that is {some} of {all} in detail; `--only NUMBER` shows one, and `--all` every one"
        )));
    }
    for caveat in &report.caveats {
        console.say(match reading.format {
            Format::Human => human::caveat(&plain(caveat)),
            Format::Json => json::caveat(caveat, &report.engine),
            Format::Markdown => markdown::caveat(&sentence(caveat)),
        });
    }
}

fn count_mistakes(report: &Report) -> usize {
    report.findings.iter().filter(|finding| finding.level != Level::Note).count()
}

fn count(report: &Report, level: Level) -> u64 {
    report.findings.iter().filter(|finding| finding.level == level).count() as u64
}

fn totals(report: &Report) -> String {
    let mut parts = vec![
        counted(report.events, "event"),
        counted(report.objects, "object"),
        counted(report.frames, "frame"),
    ];
    for level in [Level::Fault, Level::Divergence, Level::Warning] {
        if count(report, level) > 0 {
            parts.push(counted(count(report, level), level.name()));
        }
    }
    parts.join(", ")
}

/// Writes the first finding as a scenario, but only one that `check` finds to break the same rule.
fn first_as_scenario(report: &Report) -> Result<String, String> {
    let first = report.findings.iter().find(|finding| finding.level != Level::Note);
    let finding = first.ok_or("there is no fault or warning to save")?;
    let text = poolproof_trace::scenario(finding, &report.engine)
        .ok_or("a scenario cannot express the first finding")?;
    if !finding.rule.is_some_and(|rule| breaks(&text, rule)) {
        return Err("no short scenario was found that breaks the first finding's rule".to_owned());
    }
    Ok(text)
}
