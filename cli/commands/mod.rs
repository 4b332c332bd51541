//! One module for each command.

pub mod adapter;
pub mod blame;
pub mod census;
pub mod check;
pub mod compare;
pub mod conform;
pub mod decode;
pub mod explain;
pub mod explore;
pub mod history;
pub mod record;
pub mod recorder;
mod recordings;
mod shipped;
pub mod timeline;

use crate::args;
use crate::console::{Console, Unusable, printable};
use crate::signals::end_subjects_with_us;
use poolproof_harness::Failure;
use poolproof_harness::external::Command;
use std::path::Path;

/// The subject after `--`, if there is one, and how it took its greeting.
fn greet(args: &args::Subject) -> Result<Option<(Command, Option<Failure>)>, Unusable> {
    let Some((program, arguments)) = args.command.split_first() else {
        // The parser drops a bare `--`, which is what an unset `$ADAPTER` leaves.
        if std::env::args_os().any(|argument| argument == "--") {
            return Err(Unusable::new(
                "no command follows `--`; name the subject, or leave `--` out to test the runtime",
            ));
        }
        return Ok(None);
    };
    end_subjects_with_us().map_err(Unusable::new)?;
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
