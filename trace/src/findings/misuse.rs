//! Objects that were given up too often, destroyed while held, or used after their death.

use super::analysis::Analysis;
use super::evidence::Evidence;
use super::ranking::{Findings, Rank};
use crate::ledger::{End, Shape};
use crate::report::{Finding, Level};
use crate::sites::{Ownership, Role};
use indexmap::IndexMap;

/// Unless the recording `is_sound`, only a use of a dead object is believed.
pub fn misuse(analysis: &Analysis, is_sound: bool, found: &mut Findings) {
    let mut misused = IndexMap::<_, (&Shape, Rank, Finding)>::new();
    for ((shape, population), &is_healthy) in
        analysis.ledger.shapes.iter().zip(&analysis.is_healthy)
    {
        let is_evident = is_sound || shape.dead_use.is_some();
        if is_healthy || !is_evident || population.objects == 0 || analysis.is_foreign(shape) {
            continue;
        }
        let pairing = analysis.pair(shape);
        let evidence = Evidence {
            analysis,
            shape,
            pairing: &pairing,
            count: population.objects,
            object: population.first_made,
        };
        let Some(finding) = evidence.judge() else { continue };
        let rank = match finding.level {
            Level::Fault if shape.dead_use.is_some() => Rank::Stopped,
            Level::Fault => Rank::Dangling,
            Level::Warning | Level::Note | Level::Divergence => Rank::Overdrawn,
        };
        misused
            .entry((rank, finding.cause.clone()))
            .and_modify(|(.., known)| known.count += evidence.count)
            .or_insert_with(|| (shape, rank, evidence.with_history(finding)));
    }
    let mut misused = misused.into_values().collect();
    fold(analysis, &mut misused);
    for (_, rank, finding) in misused {
        found.add(rank, finding);
    }
}

/// An object whose account balances may have died only because its holder died too soon.
fn fold(analysis: &Analysis, misused: &mut Vec<(&Shape, Rank, Finding)>) {
    let balances = |finding: &Finding| finding.account.iter().all(|entry| entry.unmatched == 0);
    let stopped =
        misused.iter().position(|(_, rank, finding)| *rank == Rank::Stopped && balances(finding));
    let Some(stopped) = stopped else { return };
    let End::Released { stack, by_drain: false, .. } = misused[stopped].0.end else { return };
    let frames = analysis.trace.frames(stack);
    let is_root = |(shape, ..): &(&Shape, Rank, Finding)| {
        let root = match shape.end {
            End::Released { stack, .. } => analysis.trace.frames(stack),
            End::Deleted { stack } => {
                let destructors =
                    analysis.sites.functions(stack).take_while(|f| f.role == Role::Destructor);
                &analysis.trace.frames(stack)[destructors.count()..]
            }
            End::Alive => &[],
        };
        shape.dead_use.is_none()
            && !root.is_empty()
            && root.len() < frames.len()
            && frames.ends_with(root)
    };
    if let Some(root) = misused.iter().position(is_root) {
        let (shape, _, folded) = &misused[stopped];
        let used = shape.dead_use.and_then(|used| analysis.sites.at(used.stack).line());
        let remark =
            analysis.remark(used, format!("{} that died with it was used here", folded.subject()));
        misused[root].1 = Rank::Stopped;
        misused[root].2.related.extend(remark);
        misused.remove(stopped);
    }
}

impl Evidence<'_> {
    fn judge(&self) -> Option<Finding> {
        if !self.shape.is_whole() {
            return self.shape.dead_use.map(|_| self.used_dead());
        }
        let overdraft = self.pairing.open_debits().find(|(_, item)| item.is_own());
        match self.shape.end {
            End::Deleted { stack } => match overdraft {
                Some((at, item)) if !item.is_after_death => Some(self.overdrawn(at)),
                Some(_) | None => self.deleted(stack),
            },
            End::Alive | End::Released { .. } => {
                let mut debits = self.pairing.open_debits();
                let adoption = debits.find(|(_, item)| {
                    self.shape.is_misused() || item.site.ownership != Ownership::Engine
                });
                match (overdraft, adoption) {
                    (Some((at, _)), _) => Some(self.overdrawn(at)),
                    (None, Some((at, _))) => Some(self.never_retained(at)),
                    (None, None) => self.shape.dead_use.map(|_| self.used_dead()),
                }
            }
        }
    }
}
