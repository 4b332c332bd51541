//! One module for each command.

pub mod adapter;
pub mod check;
pub mod compare;
pub mod conform;
pub mod decode;
pub mod explain;
pub mod explore;
pub mod timeline;

use crate::args;
use crate::console::{Console, Unusable, printable};
use poolproof_harness::Failure;
use poolproof_harness::external::{Command, kill_all};
use std::path::Path;

/// The subject after `--`, if there is one, and how it took its greeting.
fn greet(args: &args::Subject) -> Result<Option<(Command, Option<Failure>)>, Unusable> {
    let Some((program, arguments)) = args.command.split_first() else { return Ok(None) };
    // Subjects have process groups of their own, which the terminal's Ctrl-C does not reach.
    ctrlc::set_handler(|| {
        kill_all();
        std::process::exit(130);
    })
    .map_err(Unusable::new)?;
    let mut command = Command::new(program, arguments.to_vec());
    command.timeout = args.timeout;
    let failure = command.greet().map_err(|error| {
        Unusable::new(format!(
            "cannot start the subject {}: {error}",
            printable(Path::new(program))
        ))
    })?;
    Ok(Some((command, failure.err())))
}

fn note_bad_exit(command: &Command, console: &Console) {
    if let Some(failure) = command.bad_exit() {
        console.aside(
            format!("note: after its input had ended, {failure}\n{}", failure.last_words)
                .trim_end(),
        );
    }
}

fn write(path: &Path, text: &str) -> Result<(), Unusable> {
    std::fs::write(path, text).map_err(|error| Unusable::io("write", path, &error))
}
