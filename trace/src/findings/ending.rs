//! What the way in which a recording ended leaves unchecked.

use super::analysis::Analysis;
use crate::format::{CommandEnd, Ending, Header, Leaving, Trace};

pub const SIZE_LIMIT: &str = "the recording had reached its size limit";
pub const DISK_FULL: &str = "the disk was full";
const ONLY_RECURRING: &str =
    "a leak is a warning only if it recurred, as in three visits of a scene";

pub fn ending(analysis: &Analysis) -> Option<String> {
    let is_scanned = analysis.snapshot_until(u64::MAX).is_some();
    let why = match (&analysis.trace.damage, analysis.trace.header.ending) {
        (Some(damage), _) => format!("the file is damaged ({damage})"),
        (None, Ending::Exit) => return None,
        (None, Ending::Signal | Ending::DeadUse) if is_scanned => {
            return Some(format!("the game did not reach its exit, so {ONLY_RECURRING}"));
        }
        (None, Ending::Signal | Ending::DeadUse) => {
            return Some("the game did not reach its exit, so leaks were not checked".to_owned());
        }
        (None, Ending::Unknown) => unseen_end(&analysis.trace.header),
        (None, Ending::SizeLimit) => format!("{SIZE_LIMIT}, which --limit-mb raises"),
        (None, Ending::DiskFull) => DISK_FULL.to_owned(),
    };
    Some(match is_scanned {
        true => format!(
            "the recording ended early, so what came later was not checked, and {ONLY_RECURRING}: {why}"
        ),
        false => format!(
            "the recording ended early, so neither leaks nor what came later were checked: {why}"
        ),
    })
}

/// Endings that this trace knows of, and cannot judge.
pub fn other_endings(header: &Header) -> Vec<String> {
    let status = unexplained_status(header).map(|status| {
        format!("the game exited with status {status}, and nothing in the trace explains that")
    });
    let earlier = Some(header.earlier_crash).filter(|&number| number != 0).map(|number| {
        format!(
            "the run before this one crashed, and was not checked: its trace is beside the one \
             that the game wrote, with `.{number}` added to the name"
        )
    });
    status.into_iter().chain(earlier).collect()
}

/// How the game and the recording ended, unless both ran to a quiet exit.
pub fn unusual_ending(trace: &Trace) -> Option<String> {
    let header = &trace.header;
    let recording = match header.ending {
        _ if trace.damage.is_some() => Some("the trace is cut short or damaged"),
        Ending::SizeLimit => Some(SIZE_LIMIT),
        Ending::DiskFull => Some(DISK_FULL),
        Ending::Unknown | Ending::Exit | Ending::DeadUse | Ending::Signal => None,
    };
    let game = if header.ending == Ending::DeadUse {
        Some("the game was stopped at a use of a dead object".to_owned())
    } else if header.has_crashed() {
        Some("the game crashed".to_owned())
    } else if header.child_signal != 0 {
        Some("a process that the game forked crashed".to_owned())
    } else if header.ending == Ending::Unknown || header.has_vanished() {
        Some(unseen_end(header))
    } else if let Some(CommandEnd::Exited(status @ 1..)) = header.command_end {
        Some(format!("the game exited with status {status}"))
    } else {
        None
    };
    let earlier = (header.earlier_crash != 0).then_some("the run before this one crashed");
    let clauses: Vec<&str> = [recording, game.as_deref(), earlier].into_iter().flatten().collect();
    (!clauses.is_empty()).then(|| clauses.join("; "))
}

fn unexplained_status(header: &Header) -> Option<u32> {
    let Some(CommandEnd::Exited(status @ 1..)) = header.command_end else { return None };
    (!header.ended_badly()).then_some(status)
}

/// For a game that neither crashed nor reached its exit.
fn unseen_end(header: &Header) -> String {
    match header.command_end {
        Some(CommandEnd::Stopped(signal) | CommandEnd::Crashed(signal)) => {
            format!("the game was killed by signal {signal}")
        }
        Some(CommandEnd::Exited(status @ 1..)) => {
            format!("the game left with status {status} before it reached its exit")
        }
        Some(CommandEnd::Exited(0)) | None => match header.leaving {
            Some(Leaving::ImmediateExit(_)) => "the game left through `_exit`".to_owned(),
            Some(Leaving::AskedToStop(signal)) => format!("the game was killed by signal {signal}"),
            Some(Leaving::Replaced) => "the game was replaced through `exec`".to_owned(),
            Some(Leaving::KilledAsApp) => "the app is still running, or was killed: by its own \
                quit, by the user, or by the system, as for lack of memory"
                .to_owned(),
            None => "the game crashed unseen, was killed, or is still running".to_owned(),
        },
    }
}
