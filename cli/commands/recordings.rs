//! The traces that one run of a game leaves: one for each of its processes.

use crate::console::{Console, Unusable, printable};
use crate::guard::{Output, is_trace, move_beside};
use poolproof_trace::{CommandEnd, Finding, Level, Report, Trace, blame, find_symbols};
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

/// A new folder for the game to write in, so that no earlier trace is taken for this run's.
pub struct Folder {
    /// Absolute, because a game may change its own folder.
    path: PathBuf,
    /// The output, with links followed.
    target: PathBuf,
}

/// The trace of one process, and what it shows.
pub struct Recording {
    pub path: PathBuf,
    pub trace: Trace,
    pub report: Report,
}

impl Folder {
    pub fn beside(output: &Path) -> io::Result<Folder> {
        let is_there = output.exists() || output.is_symlink();
        let target =
            if is_there { fs::canonicalize(output)? } else { std::path::absolute(output)? };
        let path = target.with_added_extension(format!("{}.part", std::process::id()));
        fs::create_dir(&path)?;
        Ok(Folder { path, target })
    }

    /// What the game is told to write. The recorder adds a number for each earlier or side process.
    pub fn latest(&self) -> PathBuf {
        self.path.join("trace")
    }

    /// The oldest first.
    pub fn files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        let number = |path: &PathBuf| path.extension()?.to_str()?.parse().ok();
        files.sort_by_key(|path| number(path).unwrap_or(u64::MAX));
        files
    }

    pub fn is_being_written(&self) -> bool {
        self.files().iter().any(|path| is_being_written(path))
    }

    /// Puts the trace at `output`, unless that would let a refused run displace an earlier trace.
    /// Says whether it is where it should be.
    pub fn store(&self, recording: &mut Recording, output: &Path, console: &Console) -> bool {
        if recording.report.refusal.is_some() && is_trace(output) {
            console
                .aside(format!("{} is from an earlier run, and was left alone", printable(output)));
            return self.store_beside(recording, console);
        }
        let stored = Output::Trace.make_room(output, console).and_then(|()| {
            fs::rename(&recording.path, &self.target)
                .map_err(|error| Unusable::io("write", output, &error))
        });
        match &stored {
            Ok(()) => recording.path = output.to_owned(),
            Err(problem) => _ = console.complain(problem),
        }
        stored.is_ok()
    }

    pub fn store_beside(&self, recording: &mut Recording, console: &Console) -> bool {
        let moved = move_beside(&recording.path, &self.target);
        match &moved {
            Ok(path) => recording.path.clone_from(path),
            Err(error) => _ = console.complain(&Unusable::io("move", &recording.path, error)),
        }
        moved.is_ok()
    }
}

impl Drop for Folder {
    /// A trace that could not be stored stays, and the folder with it.
    fn drop(&mut self) {
        for path in self.files() {
            if path.metadata().is_ok_and(|file| file.len() == 0) {
                let _ = fs::remove_file(path);
            }
        }
        let _ = fs::remove_dir(&self.path);
    }
}

/// The recorder holds the file's lock until its process has ended.
fn is_being_written(path: &Path) -> bool {
    match OpenOptions::new().write(true).open(path) {
        Ok(file) => matches!(file.try_lock(), Err(TryLockError::WouldBlock)),
        // Windows lets nobody else open it for writing.
        Err(error) => cfg!(windows) && error.kind() != io::ErrorKind::NotFound,
    }
}

impl Recording {
    /// Completes the file with how the command ended and with symbols, so that `blame` says the same.
    pub fn complete(
        path: PathBuf,
        mut trace: Trace,
        end: Option<CommandEnd>,
        symbols: &[PathBuf],
        baseline: Option<&Trace>,
        console: &Console,
    ) -> Recording {
        if let Some(end) = end {
            trace.header.note_end(end);
        }
        // The traces of one run are all judged, and get other names.
        trace.header.earlier_crash = 0;
        find_symbols(&mut trace, symbols);
        let stored = open_finished(&path).and_then(|mut file| {
            trace.store_header(&mut file)?;
            trace.store_symbols(&mut file)
        });
        if let Err(error) = stored {
            console.aside(format!(
                "warning: cannot put the symbols into the trace ({error}), so keep the game's build with it"
            ));
        }
        let report = blame(&trace, baseline);
        Recording { path, trace, report }
    }

    /// The greatest is the one to report. A crash shows best in the trace of the process that had it.
    pub fn gravity(&self) -> impl Ord + use<> {
        let (header, findings) = (&self.trace.header, &self.report.findings);
        // A forked process seldom frees what it inherited.
        let is_inherited = |finding: &Finding| {
            header.is_forked && finding.rule.is_some_and(|rule| rule.starts_with("leak."))
        };
        let has = |level| findings.iter().any(|it| it.level == level && !is_inherited(it));
        (
            has(Level::Fault),
            header.has_crashed(),
            self.report.refusal.is_none(),
            has(Level::Divergence),
            header.has_vanished(),
            has(Level::Warning),
            !header.is_forked,
        )
    }
}

fn open_finished(path: &Path) -> io::Result<File> {
    if is_being_written(path) {
        return Err(io::Error::other("the game is still writing it"));
    }
    OpenOptions::new().write(true).open(path)
}
