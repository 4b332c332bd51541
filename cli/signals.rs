//! Ending the subjects when we are ended. They have process groups of their own, which a terminal's
//! signals do not reach.

use poolproof_harness::external::kill_all;
use std::io;

fn end() {
    kill_all();
    std::process::exit(130);
}

#[cfg(unix)]
pub fn end_subjects_with_us() -> io::Result<()> {
    let mut signals = catch_fatal()?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| end()))?;
    Ok(())
}

/// From now on, the signals that ask us to end only arrive here.
#[cfg(unix)]
pub fn catch_fatal() -> io::Result<signal_hook::iterator::Signals> {
    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    let mut fatal = vec![SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2];
    if !hangup_is_ignored() {
        fatal.push(SIGHUP);
    }
    signal_hook::iterator::Signals::new(fatal)
}

/// As under `nohup`. Safe Rust cannot ask, but a child inherits the setting and can try it on itself.
#[cfg(unix)]
fn hangup_is_ignored() -> bool {
    let trial = std::process::Command::new("/bin/sh").args(["-c", "kill -s HUP $$"]).output();
    trial.is_ok_and(|trial| trial.status.success())
}

#[cfg(not(unix))]
pub fn end_subjects_with_us() -> io::Result<()> {
    ctrlc::set_handler(end).map_err(io::Error::other)
}
