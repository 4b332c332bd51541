//! The game's source files, and whether they are still those that were built.

use crate::format::{Fingerprint, Frame, SourceText, Trace};
use crate::paths;
use crate::report::Place;
use crate::sites::changes_a_count;
use std::collections::BTreeMap;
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
    let text = read(&paths::local(&place.file)).ok_or(NoSource::Unavailable)?;
    match trace.symbols.sources.get(&place.file) {
        None => Err(NoSource::NoFingerprint),
        Some(Fingerprint::Missed) => Err(NoSource::WrittenAfterBuild),
        Some(&built) if built != text.fingerprint() => Err(NoSource::Changed),
        Some(_) => text.lines().nth(index).map(str::to_owned).ok_or(NoSource::Unavailable),
    }
}

/// A call in a program, at the place that its debug information gives.
pub struct BuiltCall<'a> {
    pub frame: &'a Frame,
    /// In bytes from 1, or 0 if it is not known.
    pub column: u32,
    pub callee: Option<&'a str>,
}

/// Adds to `sources` the files of `calls`, which are those of the program at `program`.
pub fn take_fingerprints<'a>(
    sources: &mut BTreeMap<String, Fingerprint>,
    calls: impl Iterator<Item = BuiltCall<'a>>,
    program: &Path,
) {
    let Ok(program) = program.metadata() else { return };
    let mut files = BTreeMap::<&str, Vec<BuiltCall>>::new();
    for call in calls.filter(|call| call.frame.line > 0) {
        files.entry(&call.frame.file).or_default().push(call);
    }
    for (file, calls) in files {
        let path = paths::local(file);
        let (Some(text), Ok(source)) = (read(&path), path.metadata()) else { continue };
        let is_built = !is_written_after(&source, &program) && has_calls(&text, &calls);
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
fn has_calls(text: &SourceText, calls: &[BuiltCall]) -> bool {
    let lines: Vec<&str> = text.lines().collect();
    calls
        .iter()
        .all(|call| lines.get(call.frame.line as usize - 1).is_some_and(|line| call.fits(line)))
}

impl BuiltCall<'_> {
    /// Of a `retain`, `release` or `autorelease` the spelling is known. Other calls may be implicit.
    fn fits(&self, line: &str) -> bool {
        let code = line.trim_start();
        if code.is_empty() || code.starts_with("//") {
            return false;
        }
        let Some(callee) = self.callee.filter(|callee| changes_a_count(callee)) else {
            return true;
        };
        let name = callee.split('(').next().and_then(|name| name.rsplit("::").next());
        let name = name.unwrap_or_default();
        let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        if !line.contains(name) {
            // A macro such as `CC_SAFE_RELEASE` hides the name.
            return words.any(is_macro);
        }
        // Columns count the bytes of the file, which differ from those of decoded text beyond ASCII.
        if self.column == 0 || !line.is_ascii() || words.any(is_macro) {
            return true;
        }
        // Clang points at the name, and GCC at the parenthesis after it.
        let rest = line.get(self.column as usize - 1..).unwrap_or_default();
        let before = line[..line.len() - rest.len()].trim_end();
        rest.starts_with(name) || (rest.starts_with('(') && before.ends_with(name))
    }
}

fn is_macro(word: &str) -> bool {
    word.len() > 2 && word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase)
}
