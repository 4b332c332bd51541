//! Lines of the game's source, for the files that are at hand and are as they were built.

use super::names;
use poolproof_trace::{NoSource, Place, Trace, source_line};
use std::collections::HashMap;

/// Only this many characters of a line are kept.
const WIDEST: usize = 400;

/// Reads each line at most once.
pub struct Sources<'a> {
    trace: &'a Trace,
    lines: HashMap<Place, Result<String, NoSource>>,
}

impl<'a> Sources<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        Sources { trace, lines: HashMap::new() }
    }

    /// The line, unless it is blank or cannot be had.
    pub fn line(&mut self, place: &Place) -> Option<String> {
        self.read(place).clone().ok().filter(|line| !line.is_empty())
    }

    /// A sentence for each file of `places` that is at hand, and yet is not shown.
    pub fn withheld<'p>(&mut self, places: impl Iterator<Item = &'p Place>) -> Vec<String> {
        let mut sentences = Vec::new();
        for place in places {
            let why = match self.read(place) {
                Ok(_) | Err(NoSource::Unavailable) => continue,
                Err(NoSource::Changed) => "has changed since the recorded build",
                Err(NoSource::WrittenAfterBuild) => {
                    "is newer than the recorded build, and may have changed"
                }
                Err(NoSource::NoFingerprint) => {
                    "may have changed, and the trace has no fingerprint to tell by"
                }
            };
            let file = names::file(place);
            let sentence = format!("{file} {why}; the line numbers are those of the build");
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        sentences
    }

    fn read(&mut self, place: &Place) -> &Result<String, NoSource> {
        let known = self.lines.entry(place.clone());
        known.or_insert_with(|| source_line(self.trace, place).map(|line| shortened(&line)))
    }
}

fn shortened(line: &str) -> String {
    let line = line.trim_end();
    let kept: String = line.chars().take(WIDEST).collect();
    let rest = if kept.len() < line.len() { "..." } else { "" };
    kept + rest
}
