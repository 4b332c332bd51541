//! How to start a subject's process.

use super::offer::Offer;
use crate::program::Keyword;
use crate::subject::Failure;
use std::ffi::OsString;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// How to start a subject, and how long to wait for it.
#[derive(Clone, Debug)]
pub struct Command {
    /// The program. No shell is involved.
    pub program: OsString,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// How long one answer may take. The default is 5 seconds.
    pub timeout: Duration,
    /// The operations that it is not sent.
    pub lacks: Vec<Keyword>,
    /// The offers that each of its processes is told to enable. [`greet`](Self::greet) finds them.
    pub offers: Vec<Offer>,
    /// Whether requests are written before earlier ones have been answered. The default is true.
    pub writes_ahead: bool,
    /// How long its first answer took in the greeting. Zero before that.
    pub(super) start_up: Duration,
    pub(super) bad_exit: Arc<OnceLock<Failure>>,
}

impl Command {
    /// `program` with `arguments`.
    pub fn new(
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = OsString>,
    ) -> Command {
        let (program, arguments) = (program.into(), arguments.into_iter().collect());
        Command {
            program,
            arguments,
            timeout: Duration::from_secs(5),
            lacks: Vec::new(),
            offers: Vec::new(),
            writes_ahead: true,
            start_up: Duration::ZERO,
            bad_exit: Arc::default(),
        }
    }

    /// The first failure of one of its processes to exit cleanly once its input had ended. That is
    /// outside the protocol, and so no divergence.
    pub fn bad_exit(&self) -> Option<&Failure> {
        self.bad_exit.get()
    }
}
