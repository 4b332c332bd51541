//! Running a game to its end, and outliving it.

use std::fmt;
use std::io;
use std::process::{Command, ExitStatus};

/// How a game ended.
pub struct End(ExitStatus);

impl End {
    /// The signal, if the game died of one that nobody sends in order to stop a program.
    #[cfg(unix)]
    pub fn crash(&self) -> Option<u32> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGPIPE, SIGQUIT, SIGTERM};
        let stops = [SIGHUP, SIGINT, SIGKILL, SIGPIPE, SIGQUIT, SIGTERM];
        let signal = std::os::unix::process::ExitStatusExt::signal(&self.0)?;
        Some(signal.unsigned_abs()).filter(|_| !stops.contains(&signal))
    }

    /// The exception, if the game died of one.
    #[cfg(not(unix))]
    pub fn crash(&self) -> Option<u32> {
        const CONTROL_C: u32 = 0xC000_013A;
        let code = self.0.code()?.cast_unsigned();
        Some(code).filter(|&code| code >> 28 == 0xC && code != CONTROL_C)
    }

    pub fn is_success(&self) -> bool {
        self.0.success()
    }
}

impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.crash(), self.0.code()) {
            (Some(_), _) => write!(out, "crashed with {}", self.0),
            (None, Some(code)) => write!(out, "exited with status {code}"),
            (None, None) => write!(out, "was stopped by {}", self.0),
        }
    }
}

/// A signal that would end us ends the game instead, and a later one kills it.
#[cfg(unix)]
pub fn play(command: &mut Command) -> io::Result<(End, Interrupts)> {
    use rustix::process::{Pid, Signal, kill_process};
    use std::time::{Duration, Instant};
    // A terminal signals the game too, and a second Ctrl-C could cut its own shutdown short.
    const GRACE: Duration = Duration::from_secs(1);

    let mut signals = crate::signals::catch_fatal()?;
    let mut game = command.spawn()?;
    let mut asked: Option<(Instant, i32)> = None;
    let mut passed_on = false;
    loop {
        if let Some(status) = game.try_wait()? {
            return Ok((End(status), Interrupts(signals)));
        }
        if let Some(signal) = signals.pending().last() {
            if passed_on {
                game.kill()?;
            }
            asked.get_or_insert((Instant::now(), signal));
        }
        if let Some((_, signal)) = asked.filter(|(when, _)| !passed_on && when.elapsed() > GRACE) {
            kill_process(
                Pid::from_child(&game),
                Signal::from_named_raw(signal).unwrap_or(Signal::TERM),
            )?;
            passed_on = true;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The console gives Ctrl-C to the game too.
#[cfg(not(unix))]
pub fn play(command: &mut Command) -> io::Result<(End, Interrupts)> {
    use std::sync::atomic::{AtomicBool, Ordering};
    let allowed = std::sync::Arc::new(AtomicBool::new(false));
    let seen = allowed.clone();
    let handler = move || {
        if seen.load(Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(handler).map_err(io::Error::other)?;
    Ok((End(command.status()?), Interrupts(allowed)))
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
