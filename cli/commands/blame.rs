//! `poolproof blame`

use crate::args::{Blame, Format, Reading};
use crate::console::{Console, Status, Unusable, counted, printable};
use crate::guard::Output;
use crate::render::blame::{Sources, diagnostic, json, plain, sentence};
use crate::render::{MOST_SHOWN, human, markdown, more, verdict};
use crate::save::{breaks, save};
use crate::traces;
use poolproof_trace::{Level, Report, Trace};
use std::path::{Path, PathBuf};

pub fn run(args: &Blame, console: &mut Console) -> Result<Status, Unusable> {
    let reading = &args.reading;
    if let Some(save) = &reading.save {
        Output::Scenario.check(save)?;
    }
    let open = |path: &PathBuf| traces::open(path, &reading.symbols);
    let trace = open(&args.trace)?;
    let baseline = reading.baseline.as_ref().map(open).transpose()?;
    show(&poolproof_trace::blame(&trace, baseline.as_ref()), &trace, &args.trace, reading, console)
}

/// Prints the report on the trace at `path`.
pub fn show(
    report: &Report,
    trace: &Trace,
    path: &Path,
    reading: &Reading,
    console: &mut Console,
) -> Result<Status, Unusable> {
    if let Some(refusal) = &report.refusal {
        let message = format!("{} was not checked: {}", printable(path), plain(refusal));
        return Err(Unusable::new(message));
    }
    print(report, trace, reading, console);

    let denied = if reading.deny_warnings { count(report, Level::Warning) } else { 0 };
    let failures = count(report, Level::Fault) + count(report, Level::Divergence) + denied;
    let status = match failures {
        0 if trace.header.has_vanished() => Status::Unusable,
        0 => Status::Fine,
        _ => Status::Failed,
    };
    let saving =
        reading.save.as_ref().map_or(Ok(()), |file| save(first_as_scenario(report), file, console));
    if reading.format != Format::Json {
        console.say(summary(report, status, reading.format));
    }
    saving.map(|()| status)
}

fn print(report: &Report, trace: &Trace, reading: &Reading, console: &mut Console) {
    let mut sources = Sources::new(trace);
    let most = if reading.format == Format::Human { MOST_SHOWN } else { usize::MAX };
    for finding in report.findings.iter().take(most) {
        console.say(match reading.format {
            Format::Human => {
                human::render(&diagnostic(finding, &mut sources), reading.deny_warnings)
            }
            Format::Json => json::finding(finding, &report.engine),
            Format::Markdown => {
                markdown::render(&diagnostic(finding, &mut sources), &reading.spec_url)
            }
        });
    }
    if report.findings.len() > most {
        console.say(format!("... and {}\n", more(report.findings.len() - most, "finding")));
    }
    for caveat in &report.caveats {
        console.say(match reading.format {
            Format::Human => human::caveat(&plain(caveat)),
            Format::Json => json::caveat(caveat, &report.engine),
            Format::Markdown => markdown::caveat(&sentence(caveat)),
        });
    }
}

fn count(report: &Report, level: Level) -> u64 {
    report.findings.iter().filter(|finding| finding.level == level).count() as u64
}

fn summary(report: &Report, status: Status, format: Format) -> String {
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
    let notes = Vec::from_iter(report.ending.as_deref().map(plain));
    verdict(&notes, status, &parts.join(", "), format)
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
