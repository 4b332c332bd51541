//! What can be wrong with a trace file.

use std::{fmt, io};

/// Why nothing at all can be read from a file.
#[derive(Debug)]
pub enum Unreadable {
    /// The system refused.
    Io(io::Error),
    /// It is a folder, a pipe or a device.
    NotAFile,
    /// It has no bytes.
    Empty,
    /// It does not start as a trace does.
    NotATrace,
    /// It starts as a trace does, but its header is cut short or makes no sense.
    BadHeader,
    /// It has this version of the format, which is later than ours.
    Newer(u32),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(out),
            Self::NotAFile => out.write_str("it is not an ordinary file"),
            Self::Empty => out.write_str("it is empty; record the game again"),
            Self::NotATrace => out.write_str("it is not a trace; `poolproof record` makes one"),
            Self::BadHeader => {
                out.write_str("its header is cut short or damaged; copy or record it again")
            }
            Self::Newer(version) => write!(
                out,
                "it has version {version} of the trace format, which is newer than this \
                 poolproof; use the poolproof that wrote out the game's recorder"
            ),
        }
    }
}

impl std::error::Error for Unreadable {}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Where a cut or damaged file stopped making sense. Everything before that was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    /// In bytes from the start of the file.
    pub offset: u64,
    /// What is wrong there.
    pub what: &'static str,
}

impl fmt::Display for Damage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at byte {}", self.what, self.offset)
    }
}
