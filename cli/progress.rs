//! A sign of life during a long job.

use crate::console::counted;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use std::fmt::Write;
use std::time::Duration;

/// A job that ends sooner shows nothing.
const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(250);

/// One line on standard error, and only if that is a terminal. Dropping it clears the line.
pub struct Progress(ProgressBar);

impl Progress {
    /// It reads "`doing`: 3 `unit`s done, 12 s", and its clock runs even within one unit.
    pub fn start(doing: &'static str, unit: &'static str) -> Progress {
        let line = move |state: &ProgressState, out: &mut dyn Write| {
            if state.elapsed() >= QUIET {
                let done = counted(state.pos(), unit);
                let _ = write!(out, "{doing}: {done} done, {} s", state.elapsed().as_secs());
            }
        };
        let style = ProgressStyle::with_template("{line}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style.with_key("line", line));
        if !bar.is_hidden() {
            bar.enable_steady_tick(TICK);
        }
        Progress(bar)
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    /// Takes the line away while `job` uses the terminal.
    pub fn suspend<T>(&self, job: impl FnOnce() -> T) -> T {
        self.0.suspend(job)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
