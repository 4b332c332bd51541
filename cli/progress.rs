//! A sign of life during a long job.

use crate::console::counted;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// A job that ends sooner shows nothing.
const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(250);

/// One line on standard error, and only if that is a terminal. Dropping it clears the line.
pub struct Progress {
    bar: ProgressBar,
    states: Arc<AtomicU64>,
}

impl Progress {
    /// It reads "`doing`: 3 `unit`s done, 12 s", and its clock runs even within one unit.
    pub fn start(doing: &'static str, unit: &'static str) -> Progress {
        let states = Arc::new(AtomicU64::new(0));
        let searched = Arc::clone(&states);
        let line = move |state: &ProgressState, out: &mut dyn Write| {
            if state.elapsed() >= QUIET {
                let done = counted(state.pos(), unit);
                let searched = match searched.load(Relaxed) {
                    0 => String::new(),
                    states => format!("{} searched, ", counted(states, "state")),
                };
                let seconds = state.elapsed().as_secs();
                let _ = write!(out, "{doing}: {done} done, {searched}{seconds} s");
            }
        };
        let style = ProgressStyle::with_template("{line}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style.with_key("line", line));
        if !bar.is_hidden() {
            bar.enable_steady_tick(TICK);
        }
        Progress { bar, states }
    }

    pub fn advance(&self) {
        self.bar.inc(1);
    }

    /// Counts more states of a design's search.
    pub fn add_states(&self, states: usize) {
        self.states.fetch_add(states as u64, Relaxed);
    }

    /// Takes the line away while `job` uses the terminal.
    pub fn suspend<T>(&self, job: impl FnOnce() -> T) -> T {
        self.bar.suspend(job)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
