//! Lines of the game's source, for the files that are at hand.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A larger file is not read, and its lines are shown as plain places.
const LARGEST_FILE: u64 = 8 << 20;
/// Only this many characters of a line are kept.
const WIDEST: usize = 400;
/// A trace can come from anyone and name any file, and a report is pasted elsewhere.
const EXTENSIONS: [&str; 14] =
    ["c", "c++", "cc", "cpp", "cxx", "h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "mm"];

/// Reads each line at most once.
#[derive(Default)]
pub struct Sources {
    lines: HashMap<(String, u32), Option<String>>,
}

impl Sources {
    /// The line, unless it is blank or cannot be had.
    pub fn line(&mut self, file: &str, number: u32) -> Option<String> {
        let known = self.lines.entry((file.to_owned(), number));
        known.or_insert_with(|| read_line(Path::new(file), number)).clone()
    }
}

fn read_line(path: &Path, number: u32) -> Option<String> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    // Opening a pipe would wait for ever.
    let about = path.metadata().ok()?;
    if !EXTENSIONS.contains(&extension.as_str()) || !about.is_file() || about.len() > LARGEST_FILE {
        return None;
    }
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
    let line = bytes.split(|byte| *byte == b'\n').nth(number.checked_sub(1)? as usize)?;
    let line = String::from_utf8_lossy(line);
    let line = line.trim_start_matches('\u{feff}').trim_end();
    let kept: String = line.chars().take(WIDEST).collect();
    let rest = if kept.len() < line.len() { "..." } else { "" };
    Some(kept + rest).filter(|line| !line.is_empty())
}
