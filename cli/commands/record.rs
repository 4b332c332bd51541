//! `poolproof record`

use crate::args::{Format, Record};
use crate::console::{Console, Status, Unusable, counted, printable};
use crate::game::{self, End};
use crate::replace::replace_with;
use crate::{guard, traces};
use poolproof_trace::{Ending, Trace, Unreadable, find_symbols};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn run(args: &Record, console: &mut Console) -> Result<Status, Unusable> {
    // Whatever can be refused is refused before the user spends time on playing.
    refuse_to_lose_a_file(args)?;
    let reading = &args.reading;
    traces::check_places(&reading.symbols)?;
    let open = |path: &PathBuf| traces::open(path, &reading.symbols);
    let baseline = reading.baseline.as_ref().map(open).transpose()?;
    let raw =
        raw_path(&args.output).map_err(|error| Unusable::io("write", &args.output, &error))?;

    let (end, interrupts) = game::play(&mut command(args, &raw))
        .map_err(|error| Unusable::io("run the game", Path::new(&args.command[0]), &error))?;
    console.aside(format!("\nthe game {end}"));
    let mut trace = open_raw(args, &raw, &end)?;
    note_crash(&mut trace, &end);
    find_symbols(&mut trace, &symbol_places(args));
    let path = store(&trace, &raw, &args.output, console);
    interrupts.allow();
    console.aside(format!(
        "recorded {} in {}\n",
        counted(trace.event_count(), "event"),
        printable(path)
    ));

    let status = super::blame::report(&trace, path, baseline.as_ref(), reading, console)?;
    if status == Status::Fine && !end.is_success() {
        console.aside(format!("note: the game {end}, and nothing in the trace explains that"));
    }
    Ok(if path == args.output { status } else { Status::Unusable })
}

fn refuse_to_lose_a_file(args: &Record) -> Result<(), Unusable> {
    let output = &args.output;
    guard::spare_command("-o", output, &args.command, "game")?;
    traces::refuse_to_save_over_a_trace(&args.reading, output)?;
    if let Some(save) = &args.reading.save {
        guard::spare_command("--save", save, &args.command, "game")?;
    }
    let has_contents = fs::metadata(output).is_ok_and(|old| !old.is_file() || old.len() > 0);
    let reason = if output == Path::new("-") {
        "a trace cannot go to standard output"
    } else if args.reading.baseline.as_ref().is_some_and(|clean| guard::is_same_file(clean, output))
    {
        "it is the baseline"
    } else if output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pool")) {
        "a .pool file is a scenario, which --save writes"
    } else if output.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
        "it names a folder"
    } else if has_contents && !traces::is_trace(output) {
        "it exists, and is not a trace"
    } else {
        return Ok(());
    };
    Err(Unusable::new(format!(
        "will not record to {}: {reason}; give -o another name",
        printable(output)
    )))
}

/// The game writes to a new file, so that an earlier trace is neither lost nor taken for this run's.
/// The path is absolute, because a game may change its folder.
fn raw_path(output: &Path) -> io::Result<PathBuf> {
    if output.exists() {
        OpenOptions::new().write(true).open(output)?;
    }
    let raw =
        std::path::absolute(output)?.with_added_extension(format!("{}.part", std::process::id()));
    File::create_new(&raw)?;
    fs::remove_file(&raw)?;
    Ok(raw)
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
    if args.reading.format != Format::Human {
        command.stdout(io::stderr());
    }
    command
}

fn open_raw(args: &Record, raw: &Path, end: &End) -> Result<Trace, Unusable> {
    let problem = match Trace::open(raw) {
        Ok(trace) => return Ok(trace),
        Err(Unreadable::Io(error)) if error.kind() == io::ErrorKind::NotFound => {
            let doubt =
                if end.is_success() { "" } else { "it failed before the recorder began, or " };
            format!(
                "the game left no trace, so {doubt}the recorder is not linked in; write it out \
                 with `poolproof recorder DIR`, and build the game as DIR/README.poolproof.md says"
            )
        }
        Err(Unreadable::Empty) => {
            let _ = fs::remove_file(raw);
            "the recorder could write nothing; is the disk full?".to_owned()
        }
        Err(error) => return Err(traces::unreadable(raw, &error)),
    };
    let earlier = match traces::is_trace(&args.output) {
        true => format!("\n{} is from an earlier run, and was left alone", printable(&args.output)),
        false => String::new(),
    };
    Err(Unusable::new(problem + &earlier))
}

/// The recorder misses a crash if the game has a handler of its own, or dies while it exits.
fn note_crash(trace: &mut Trace, end: &End) {
    if let (Some(signal), Ending::Unknown | Ending::Exit) = (end.crash(), trace.header.ending) {
        trace.header.ending = Ending::Signal;
        trace.header.signal = signal;
    }
}

/// Under an emulator the recorded path may mean nothing here, but the command names the program.
fn symbol_places(args: &Record) -> Vec<PathBuf> {
    let named = args.command[1..].iter().map(PathBuf::from).filter(|word| word.is_file());
    args.reading.symbols.iter().cloned().chain(named).collect()
}

/// Gives the path at which the trace now is. It copies, because a process that the game left behind
/// may still be writing.
fn store<'a>(trace: &Trace, raw: &'a Path, output: &'a Path, console: &Console) -> &'a Path {
    let Err(error) = replace_with(output, |file| trace.write_with_symbols(file)) else {
        let _ = fs::remove_file(raw);
        return output;
    };
    console.aside(format!(
        "warning: cannot put the symbols into the trace ({error}), so keep the game's build with it"
    ));
    let target = fs::canonicalize(output).unwrap_or_else(|_| output.to_owned());
    match fs::rename(raw, target) {
        Ok(()) => output,
        Err(error) => {
            console.complain(&Unusable::io("write", output, &error));
            raw
        }
    }
}
