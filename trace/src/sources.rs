//! The game's source files, and whether they are still those that were built.

use crate::format::{Fingerprint, Frame, SourceText, Trace};
use crate::report::Place;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata};
use std::io::Read;
use std::path::Path;

/// A larger file is not read.
const LARGEST_FILE: u64 = 8 << 20;
/// A trace can come from anyone and name any file, and a report is pasted elsewhere.
const EXTENSIONS: [&str; 14] =
    ["c", "c++", "cc", "cpp", "cxx", "h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "mm"];

/// Why the text of a line cannot be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoSource {
    /// There is no such line, or no regular C++ file of at most 8 MiB at that path.
    Unavailable,
    /// The file's text is not the one that was built.
    Changed,
    /// The file was written between the build and the reading of the trace's symbols.
    WrittenAfterBuild,
    /// The trace has no fingerprint of the file.
    NoFingerprint,
}

/// The text of a line, if its file is still the one from which the recorded game was built.
/// A relative path is taken from the current folder.
pub fn source_line(trace: &Trace, place: &Place) -> Result<String, NoSource> {
    let index = (place.line as usize).checked_sub(1).ok_or(NoSource::Unavailable)?;
    let text = read(Path::new(&place.file)).ok_or(NoSource::Unavailable)?;
    match trace.symbols.sources.get(&place.file) {
        None => Err(NoSource::NoFingerprint),
        Some(Fingerprint::Missed) => Err(NoSource::WrittenAfterBuild),
        Some(&built) if built != text.fingerprint() => Err(NoSource::Changed),
        Some(_) => text.lines().nth(index).map(str::to_owned).ok_or(NoSource::Unavailable),
    }
}

/// Adds to `sources` the files of `frames`, which are those of the program at `program`.
pub fn take_fingerprints<'a>(
    sources: &mut BTreeMap<String, Fingerprint>,
    frames: impl Iterator<Item = &'a Frame>,
    program: &Path,
) {
    let Ok(program) = program.metadata() else { return };
    let mut files = BTreeMap::<&str, BTreeSet<u32>>::new();
    for frame in frames.filter(|frame| frame.line > 0) {
        files.entry(&frame.file).or_default().insert(frame.line);
    }
    for (file, lines) in files {
        let path = Path::new(file);
        let (Some(text), Ok(source)) = (read(path), path.metadata()) else { continue };
        let is_built = !is_written_after(&source, &program) && has_code_on(&text, &lines);
        let found = if is_built { text.fingerprint() } else { Fingerprint::Missed };
        // Two programs may have been built from different states of one header.
        let known = sources.entry(file.to_owned()).or_insert(found);
        if *known != found {
            *known = Fingerprint::Missed;
        }
    }
}

fn read(path: &Path) -> Option<SourceText> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    // Opening a pipe would wait for ever.
    let about = path.metadata().ok()?;
    if !EXTENSIONS.contains(&extension.as_str()) || !about.is_file() || about.len() > LARGEST_FILE {
        return None;
    }
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
    Some(SourceText::decode(&bytes))
}

/// GCC puts no checksum of a source into the program, so the files' times have to tell.
fn is_written_after(source: &Metadata, program: &Metadata) -> bool {
    // An older copy that is moved into place keeps its time of modification, but not this one.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if (source.ctime(), source.ctime_nsec()) > (program.ctime(), program.ctime_nsec()) {
            return true;
        }
    }
    source.modified().ok() > program.modified().ok()
}

/// A copy of a program is newer than its build, and its times can hide an edit that this shows.
fn has_code_on(text: &SourceText, numbers: &BTreeSet<u32>) -> bool {
    let is_code = |line: &str| !line.is_empty() && !line.starts_with("//");
    let called = (1..).zip(text.lines()).filter(|(number, _)| numbers.contains(number));
    called.filter(|(_, line)| is_code(line.trim_start())).count() == numbers.len()
}
