//! Fills in a finding.

use crate::report::{Finding, Level, Place};

/// How many other lines one finding may offer.
const CANDIDATES: usize = 3;

impl Finding {
    pub(super) fn new(level: Level, rule: &'static str, class: String, count: u64) -> Finding {
        Finding {
            level,
            rule: Some(rule),
            class,
            count,
            object: None,
            path: Vec::new(),
            message: String::new(),
            cause: None,
            label: String::new(),
            candidates: Vec::new(),
            related: Vec::new(),
            account: Vec::new(),
            engine_would: String::new(),
            fix: String::new(),
            story: Vec::new(),
        }
    }

    /// Its class with an article, as in "an Enemy".
    pub(super) fn subject(&self) -> String {
        let is_vowel =
            self.class.starts_with(|first: char| "aeiou".contains(first.to_ascii_lowercase()));
        format!("{} {}", if is_vowel { "an" } else { "a" }, self.class)
    }

    pub(super) fn blame(&mut self, cause: Option<Place>, label: impl Into<String>) {
        self.cause = cause;
        self.label = label.into();
    }

    pub(super) fn advise(&mut self, engine_would: &str, fix: &str) {
        self.engine_would = engine_would.to_owned();
        self.fix = fix.to_owned();
    }

    /// Offers each line once.
    pub(super) fn tidy(&mut self) {
        let mut offered: Vec<Place> = self.cause.iter().cloned().collect();
        for candidate in std::mem::take(&mut self.candidates) {
            if self.candidates.len() < CANDIDATES && !offered.contains(&candidate.place) {
                offered.push(candidate.place.clone());
                self.candidates.push(candidate);
            }
        }
    }
}
