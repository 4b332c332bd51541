//! Collects findings: one for each mistake, the gravest first.

use crate::report::{Finding, Level, Place};
use rustc_hash::FxHashMap;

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
