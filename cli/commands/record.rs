//! `poolproof record`

use super::recordings::{Folder, Recording};
use crate::args::{Format, Record};
use crate::console::{Console, Status, Unusable, counted, printable};
use crate::game::{self, End};
use crate::guard::{Output, is_trace};
use crate::{input, traces};
use poolproof_trace::{Leaving, Level, Trace, Unreadable};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn run(args: &Record, console: &mut Console) -> Result<Status, Unusable> {
    // Whatever can be refused is refused before the user spends time on playing.
    let (output, reading) = (&args.output, &args.reading);
    check_outputs(args)?;
    traces::check_places(&reading.symbols)?;
    let known = super::blame::read_known(reading)?;
    let open = |path: &PathBuf| traces::open(path, &reading.symbols);
    let baseline = reading.baseline.as_ref().map(open).transpose()?;
    let folder = Folder::beside(output).map_err(|error| Unusable::io("write", output, &error))?;

    let (end, interrupts) =
        game::play(&mut command(args, &folder.latest()), || folder.is_being_written(), console)
            .map_err(|error| Unusable::io("run the game", Path::new(&args.command[0]), &error))?;
    console.aside(format!("\nthe game {end}"));
    let mut others = read_all(args, &folder, &end, baseline.as_ref(), console)?;
    let gravest = (0..others.len()).max_by_key(|&at| others[at].gravity());
    let Some(mut gravest) = gravest.map(|at| others.remove(at)) else {
        return Err(no_trace(args, &folder, &end));
    };
    let is_any_lost = folder.files().len() > others.len() + 1;
    let mut is_stored = folder.store(&mut gravest, output, console);
    console.aside(format!("recorded {}", describe(&gravest)));
    for other in &mut others {
        is_stored &= folder.store_beside(other, console);
        let is_quiet = other.report.findings.iter().all(|finding| finding.level == Level::Note);
        let hint = if is_quiet { "" } else { "; `poolproof blame` shows its findings" };
        console.aside(format!("another process of the game has {}{hint}", describe(other)));
    }
    drop(folder);
    interrupts.allow();
    console.aside("");

    let status =
        super::blame::show(gravest.report, known, &gravest.trace, &gravest.path, reading, console)?;
    if status == Status::Fine && is_any_lost {
        let message =
            "the recorder could write nothing for a process of the game; is the disk full?";
        return Err(Unusable::new(message));
    }
    Ok(if is_stored { status } else { Status::Unusable })
}

fn check_outputs(args: &Record) -> Result<(), Unusable> {
    let output = &args.output;
    let names_a_folder = output.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    if input::is_dash(output) || names_a_folder {
        let message = format!("cannot record to {}: a trace needs a file", printable(output));
        return Err(Unusable::new(message));
    }
    Output::Trace.check(output)?;
    args.reading.save.as_ref().map_or(Ok(()), |save| Output::Scenario.check(save))
}

fn command(args: &Record, raw: &Path) -> Command {
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]).env("POOLPROOF_TRACE", raw);
    if let Some(megabytes) = args.limit_mb {
        command.env("POOLPROOF_LIMIT_MB", megabytes.to_string());
    }
    if let Some(megabytes) = args.keep_mb {
        command.env("POOLPROOF_KEEP_MB", megabytes.to_string());
    }
    if let Some(how) = &args.stacks {
        command.env("POOLPROOF_STACKS", how);
    }
    if args.reading.format != Format::Human || args.reading.list_new {
        command.stdout(io::stderr());
    }
    command
}

fn read_all(
    args: &Record,
    folder: &Folder,
    end: &End,
    baseline: Option<&Trace>,
    console: &Console,
) -> Result<Vec<Recording>, Unusable> {
    let symbols = symbol_places(args);
    let mut traces = Vec::new();
    for path in folder.files() {
        match Trace::open(&path) {
            Ok(trace) => traces.push((path, trace)),
            Err(Unreadable::Empty) => {}
            Err(error) => return Err(traces::unreadable(&path, &error)),
        }
    }
    let processes: Vec<u32> = traces.iter().map(|(_, trace)| trace.header.process_id).collect();
    let mut recordings = Vec::new();
    for (at, (path, mut trace)) in traces.into_iter().enumerate() {
        let process = trace.header.process_id;
        if trace.header.has_vanished() && process != 0 && processes[at + 1..].contains(&process) {
            trace.header.leaving = Some(Leaving::Replaced);
        }
        // A launcher's status is that of the last game that it started, if of any.
        let end = (path == folder.latest()).then(|| end.for_trace());
        recordings.push(Recording::complete(path, trace, end, &symbols, baseline, console));
    }
    Ok(recordings)
}

fn no_trace(args: &Record, folder: &Folder, end: &End) -> Unusable {
    let problem = if folder.files().is_empty() {
        let doubt = if end.is_success() { "" } else { "it failed before the recorder began, or " };
        format!(
            "the game left no trace, so {doubt}the recorder is not linked in; write it out \
             with `poolproof recorder DIR`, and build the game as DIR/README.poolproof.md says"
        )
    } else {
        "the recorder could write nothing; is the disk full?".to_owned()
    };
    let earlier = match is_trace(&args.output) {
        true => format!("\n{} is from an earlier run, and was left alone", printable(&args.output)),
        false => String::new(),
    };
    Unusable::new(problem + &earlier)
}

fn describe(recording: &Recording) -> String {
    format!("{} in {}", counted(recording.trace.event_count(), "event"), printable(&recording.path))
}

/// Under an emulator the recorded path may mean nothing here, but the command names the program.
fn symbol_places(args: &Record) -> Vec<PathBuf> {
    let named = args.command[1..].iter().map(PathBuf::from).filter(|word| word.is_file());
    args.reading.symbols.iter().cloned().chain(named).collect()
}
