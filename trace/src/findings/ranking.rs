//! Collects findings: one for each mistake, the likeliest cause of harm first.

use crate::report::{Finding, Level, Place};
use rustc_hash::FxHashMap;

/// How many other lines one finding may offer.
const CANDIDATES: usize = 3;

/// The order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    /// It makes the rest of the run unpredictable.
    Disorder,
    /// It is about the object that stopped the game.
    Stopped,
    Dangling,
    Overdrawn,
    Crash,
    Divergence,
    Leak,
    Growth,
    Remark,
    Background,
}

#[derive(Default)]
pub struct Findings {
    findings: Vec<(Rank, Finding)>,
    by_cause: FxHashMap<Place, usize>,
}

impl Finding {
    pub(super) fn new(level: Level, rule: &'static str, class: String, count: u64) -> Finding {
        Finding {
            level,
            rule: Some(rule),
            class,
            count,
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

    /// Offers each line once, and says so if there are several.
    fn tidy(&mut self) {
        let mut offered: Vec<Place> = self.cause.iter().cloned().collect();
        for candidate in std::mem::take(&mut self.candidates) {
            if self.candidates.len() < CANDIDATES && !offered.contains(&candidate.place) {
                offered.push(candidate.place.clone());
                self.candidates.push(candidate);
            }
        }
        if !self.candidates.is_empty() {
            self.message +=
                &format!("; the evidence fits {} lines, the likeliest first", offered.len());
        }
    }
}

impl Findings {
    /// Adds a finding, or joins it to the one that blames the same line.
    pub(super) fn add(&mut self, rank: Rank, mut finding: Finding) {
        let next = self.findings.len();
        let at =
            finding.cause.clone().map_or(next, |cause| *self.by_cause.entry(cause).or_insert(next));
        match self.findings.get_mut(at) {
            None => self.findings.push((rank, finding)),
            Some(known)
                if rank == Rank::Growth && rank < known.0 && known.1.rule == finding.rule =>
            {
                *known = (rank, finding)
            }
            // What grows there is the same objects again.
            Some(_) if rank >= Rank::Growth => {}
            Some(known) if rank < known.0 => {
                finding.count += known.1.count;
                *known = (rank, finding);
            }
            Some(known) => known.1.count += finding.count,
        }
    }

    /// Whether there is a finding of this rank or a graver one.
    pub(super) fn has(&self, rank: Rank) -> bool {
        self.findings.iter().any(|&(known, _)| known <= rank)
    }

    pub fn has_fault(&self) -> bool {
        self.findings.iter().any(|(_, finding)| finding.level == Level::Fault)
    }

    pub fn into_findings(mut self) -> Vec<Finding> {
        self.findings.sort_by_key(|&(rank, _)| rank);
        let mut findings: Vec<_> = self.findings.into_iter().map(|(_, finding)| finding).collect();
        findings.iter_mut().for_each(Finding::tidy);
        findings
    }
}
