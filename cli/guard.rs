//! The one rule for every file that a command writes: nothing of the user's is destroyed.
//!
//! A picture or scenario ends in a seal, which is a comment with a checksum of the rest. Only a file
//! whose seal still fits is replaced, and only by one of its kind. An earlier trace is kept beside
//! the new one, as is a file that `--force` displaces. Any other file stops the command.

use crate::console::{Console, Unusable, printable};
use crate::replace::replace;
use fnv::FnvHasher;
use poolproof_harness::scenario::MAX_FILE_BYTES;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

/// What a command writes.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    Picture,
    Scenario,
    /// Programs with a subject's answers.
    Transcript,
    Trace,
    /// A file that ships inside the command. It is meant to be edited, and has no seal.
    Shipped {
        text: &'a [u8],
        force: bool,
    },
}

/// What becomes of the file that is in an output's place.
#[derive(PartialEq)]
enum Fate {
    Replaced,
    KeptBeside,
    Refused,
}

impl Output<'_> {
    /// Refuses early, before the user has spent time on the run. Writing checks again.
    pub fn check(self, path: &Path) -> Result<(), Unusable> {
        self.allowed_fate(path).map(drop)
    }

    pub fn write(
        self,
        path: &Path,
        text: impl AsRef<[u8]>,
        console: &Console,
    ) -> Result<(), Unusable> {
        self.make_room(path, console)?;
        let text = text.as_ref();
        let sealed = [text, self.seal(text).unwrap_or_default().as_bytes()].concat();
        replace(path, &sealed).map_err(|error| Unusable::io("write", path, &error))
    }

    /// Afterwards, whatever is at `path` may be replaced.
    pub fn make_room(self, path: &Path, console: &Console) -> Result<(), Unusable> {
        if self.allowed_fate(path)? == Fate::KeptBeside {
            let kept = fs::canonicalize(path)
                .and_then(|file| move_beside(&file, &file))
                .map_err(|error| Unusable::io("keep the earlier", path, &error))?;
            console.aside(format!("kept the earlier {} as {}", printable(path), printable(&kept)));
        }
        Ok(())
    }

    fn allowed_fate(self, path: &Path) -> Result<Fate, Unusable> {
        let fate = self.fate(path).map_err(|error| Unusable::io("write", path, &error))?;
        if fate != Fate::Refused {
            return Ok(fate);
        }
        let edited = |kind| {
            format!(
                "it is not a {kind} as poolproof wrote it; give another name, or delete it first"
            )
        };
        let reason = match self {
            Output::Picture => edited("picture"),
            Output::Scenario => edited("saved scenario"),
            Output::Transcript => edited("transcript"),
            Output::Trace => "it is not a trace; give another name".to_owned(),
            Output::Shipped { .. } => {
                "it differs from the shipped file; --force moves it aside".to_owned()
            }
        };
        Err(Unusable::new(format!("will not replace {}: {reason}", printable(path))))
    }

    fn fate(self, path: &Path) -> io::Result<Fate> {
        let old = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Fate::Replaced),
            old => old?,
        };
        Ok(match self {
            Output::Trace if !old.is_file() => Fate::Refused,
            _ if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            // A device or a pipe has no contents to lose.
            _ if !old.is_file() || old.len() == 0 => Fate::Replaced,
            Output::Trace if is_trace(path) => Fate::KeptBeside,
            Output::Trace => Fate::Refused,
            _ if old.len() <= MAX_FILE_BYTES as u64 && self.is_unedited(&fs::read(path)?) => {
                Fate::Replaced
            }
            Output::Shipped { force: true, .. } => Fate::KeptBeside,
            Output::Picture | Output::Scenario | Output::Transcript | Output::Shipped { .. } => {
                Fate::Refused
            }
        })
    }

    fn is_unedited(self, old: &[u8]) -> bool {
        if let Output::Shipped { text, .. } = self {
            return old == text;
        }
        let seal_length = self.seal(b"").map_or(0, |seal| seal.len());
        let (body, seal) = old.split_at(old.len().saturating_sub(seal_length));
        self.seal(body).is_some_and(|fitting| fitting.as_bytes() == seal)
    }

    fn seal(self, body: &[u8]) -> Option<String> {
        let (open, kind, close) = match self {
            Output::Picture => ("<!--", "picture", " -->"),
            Output::Scenario => ("#", "scenario", ""),
            Output::Transcript => ("#", "transcript", ""),
            Output::Trace | Output::Shipped { .. } => return None,
        };
        let sum = checksum(body);
        Some(format!(
            "{open} poolproof replaces this {kind} unless it is edited: {sum:016x}{close}\n"
        ))
    }
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = FnvHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

/// Whether the file starts as a trace does, of any version and however damaged.
pub fn is_trace(path: &Path) -> bool {
    let mut start = [0; poolproof_trace::MAGIC.len()];
    let is_read =
        path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok();
    is_read && start == *poolproof_trace::MAGIC
}

/// Moves `file` to the first of PLACE.1, PLACE.2 and so on that does not exist.
pub fn move_beside(file: &Path, place: &Path) -> io::Result<PathBuf> {
    let mut number = 1_u64;
    loop {
        let beside = place.with_added_extension(number.to_string());
        // Making it first keeps another process from taking the same name.
        match File::create_new(&beside).map(drop) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => {
                made?;
                fs::rename(file, &beside).inspect_err(|_| _ = fs::remove_file(&beside))?;
                return Ok(beside);
            }
        }
    }
}
