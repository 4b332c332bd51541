//! Standard output, standard error and the exit status.

use annotate_snippets::{Group, Level, Renderer};
use poolproof_harness::program::steers_terminal;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// The exit status. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    Failed = 1,
    Unusable = 2,
}

/// Why a command cannot do its job, ready to print.
pub struct Unusable(pub String);

impl Unusable {
    pub fn new(message: impl Display) -> Unusable {
        let title = Level::ERROR.primary_title(message.to_string());
        Unusable(Renderer::styled().render(&[Group::with_title(title)]))
    }

    pub fn io(doing: &str, path: &Path, error: &io::Error) -> Unusable {
        Unusable::new(format!("cannot {doing} {}: {error}", printable(path)))
    }
}

/// A path that cannot steer a terminal.
pub fn printable(path: &Path) -> String {
    path.to_string_lossy().replace(|c| matches!(c, '\n' | '\t') || steers_terminal(c), "\u{fffd}")
}

/// `text` as a line that is safe to print. Escapes are left for our own colours, so a renderer
/// has to take them out of the user's text.
fn harmless(text: impl Display) -> String {
    format!("{text}\n").replace(|c| c != '\u{1b}' && steers_terminal(c), "\u{fffd}")
}

/// Colours are stripped unless the stream is a terminal. Once the reader of a pipe has gone, output
/// is dropped and the run goes on, so that the exit status is still the verdict.
pub struct Console {
    broken: Option<io::Error>,
}

impl Console {
    pub fn new() -> Console {
        Console { broken: None }
    }

    pub fn say(&mut self, text: impl Display) {
        if self.broken.is_none() {
            self.broken = anstream::stdout().write_all(harmless(text).as_bytes()).err();
        }
    }

    /// There is nowhere to report a failure of standard error.
    pub fn aside(&self, text: impl Display) {
        let _ = anstream::stderr().write_all(harmless(text).as_bytes());
    }

    pub fn complain(&self, unusable: &Unusable) -> Status {
        self.aside(&unusable.0);
        Status::Unusable
    }

    pub fn close(self, status: Status) -> Status {
        match &self.broken {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => {
                self.complain(&Unusable::new(format!("cannot write to standard output: {error}")))
            }
            _ => status,
        }
    }
}

/// "1 fault", "2 faults".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
