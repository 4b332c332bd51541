//! Running a game to its end, and outliving it.

use crate::console::Console;
use poolproof_trace::CommandEnd;
use std::fmt;
use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(10);
const WAITING: &str = "waiting for a process of the game that is still running";

/// How a game ended.
pub struct End {
    status: ExitStatus,
    /// The signal with which the user asked it to stop.
    asked: Option<u32>,
}

impl End {
    #[cfg(unix)]
    pub fn for_trace(&self) -> CommandEnd {
        use signal_hook::consts::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
        use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGPIPE, SIGQUIT, SIGTERM};
        /// These are sent in order to stop a program.
        const STOPS: [i32; 5] = [SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM];
        const CRASHES: [i32; 8] =
            [SIGPIPE, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS];
        /// The status of `timeout` when it has stopped its command.
        const TIMED_OUT: i32 = 124;

        let code = self.status.code().unwrap_or_default();
        // A shell that outlives the game gives 128 and the signal.
        let relayed = if code == TIMED_OUT { SIGTERM } else { code - 128 };
        let relayed = Some(relayed).filter(|it| STOPS.contains(it) || CRASHES.contains(it));
        let signal = std::os::unix::process::ExitStatusExt::signal(&self.status).or(relayed);
        match (signal.map(i32::unsigned_abs), self.asked) {
            (Some(signal), asked)
                if STOPS.contains(&signal.cast_signed()) || asked == Some(signal) =>
            {
                CommandEnd::Stopped(signal)
            }
            (Some(signal), _) => CommandEnd::Crashed(signal),
            (None, Some(asked)) if code != 0 => CommandEnd::Stopped(asked),
            (None, _) => CommandEnd::Exited(code.unsigned_abs()),
        }
    }

    #[cfg(not(unix))]
    pub fn for_trace(&self) -> CommandEnd {
        const CONTROL_C: u32 = 0xC000_013A;
        const SIGINT: u32 = 2;
        match self.status.code().unwrap_or_default().cast_unsigned() {
            CONTROL_C => CommandEnd::Stopped(self.asked.unwrap_or(SIGINT)),
            exception if exception >> 28 == 0xC => CommandEnd::Crashed(exception),
            status => CommandEnd::Exited(status),
        }
    }

    pub fn is_success(&self) -> bool {
        self.status.success()
    }
}

impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.for_trace(), self.status.code()) {
            (CommandEnd::Crashed(_), _) => write!(out, "crashed with {}", self.status),
            (_, Some(code)) => write!(out, "exited with status {code}"),
            (_, None) => write!(out, "was stopped by {}", self.status),
        }
    }
}

/// Runs the command, and waits for as long as `is_recording` says that a process which it left
/// behind goes on. A signal that would end us ends the game instead, and a later one kills it.
#[cfg(unix)]
pub fn play(
    command: &mut Command,
    is_recording: impl Fn() -> bool,
    console: &Console,
) -> io::Result<(End, Interrupts)> {
    use std::time::Instant;
    // A process that was started in the background may not have begun its trace yet.
    const TIME_TO_START: Duration = Duration::from_secs(2);

    let mut signals = crate::signals::catch_fatal()?;
    // Every descendant inherits the pipe, so it closes when the last of them has ended.
    let (mut pipe, inherited) = io::pipe()?;
    rustix::io::fcntl_setfd(&inherited, rustix::io::FdFlags::empty())?;
    let mut game = command.spawn()?;
    drop(inherited);
    let descendants = std::thread::spawn(move || io::copy(&mut pipe, &mut io::sink()));
    let end = wait_for(&mut game, &mut signals)?;

    let mut last_seen = Instant::now();
    let (ended, mut has_told) = (last_seen, false);
    while signals.pending().next().is_none() {
        let may_start = !descendants.is_finished() && last_seen.elapsed() < TIME_TO_START;
        if is_recording() {
            last_seen = Instant::now();
            if !has_told && ended.elapsed() > GRACE {
                console.aside(WAITING);
                has_told = true;
            }
        } else if !may_start {
            break;
        }
        std::thread::sleep(POLL);
    }
    Ok((end, Interrupts(signals)))
}

/// A terminal signals the game too, and a second Ctrl-C could cut its own shutdown short.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(1);

#[cfg(unix)]
fn wait_for(
    game: &mut std::process::Child,
    signals: &mut signal_hook::iterator::Signals,
) -> io::Result<End> {
    use rustix::process::{Pid, Signal, kill_process};
    use std::time::Instant;

    let mut asked: Option<(Instant, i32)> = None;
    let mut passed_on = false;
    loop {
        let status = game.try_wait()?;
        let signal = signals.pending().last();
        asked = asked.or(signal.map(|signal| (Instant::now(), signal)));
        if let Some(status) = status {
            return Ok(End { status, asked: asked.map(|(_, signal)| signal.unsigned_abs()) });
        }
        if signal.is_some() && passed_on {
            game.kill()?;
        }
        if let Some((_, signal)) = asked.filter(|(when, _)| !passed_on && when.elapsed() > GRACE) {
            kill_process(
                Pid::from_child(game),
                Signal::from_named_raw(signal).unwrap_or(Signal::TERM),
            )?;
            passed_on = true;
        }
        std::thread::sleep(POLL);
    }
}

/// The console gives Ctrl-C to the game too.
#[cfg(not(unix))]
pub fn play(
    command: &mut Command,
    is_recording: impl Fn() -> bool,
    console: &Console,
) -> io::Result<(End, Interrupts)> {
    use std::sync::atomic::{AtomicBool, Ordering};
    let allowed = std::sync::Arc::new(AtomicBool::new(false));
    let seen = allowed.clone();
    let handler = move || {
        if seen.load(Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)?;
    let status = command.status()?;
    if is_recording() {
        console.aside(WAITING);
    }
    while is_recording() {
        std::thread::sleep(POLL);
    }
    Ok((End { status, asked: None }, Interrupts(allowed)))
}

/// Keeps Ctrl-C from ending us until the recording is safe.
#[cfg(unix)]
pub struct Interrupts(signal_hook::iterator::Signals);

/// Keeps Ctrl-C from ending us until the recording is safe.
#[cfg(not(unix))]
pub struct Interrupts(std::sync::Arc<std::sync::atomic::AtomicBool>);

impl Interrupts {
    #[cfg(unix)]
    pub fn allow(mut self) {
        // Those that have come so far were meant for the game.
        self.0.pending().for_each(drop);
        std::thread::spawn(move || {
            if self.0.forever().next().is_some() {
                std::process::exit(130);
            }
        });
    }

    #[cfg(not(unix))]
    pub fn allow(self) {
        self.0.store(true, std::sync::atomic::Ordering::Relaxed);
    }
}
