//! What is known of an object that may have been misused.

use super::analysis::Analysis;
use super::soundness::explain;
use crate::ledger::{End, Shape};
use crate::pairing::Pairing;
use crate::report::{Call, Finding, Level};

/// Objects of one shape, with their calls paired.
pub struct Evidence<'a> {
    pub analysis: &'a Analysis<'a>,
    pub shape: &'a Shape,
    pub pairing: &'a Pairing<'a>,
    pub count: u64,
    /// The number of the oldest.
    pub object: u64,
}

impl Evidence<'_> {
    pub fn finding(&self, level: Level, rule: &'static str) -> Finding {
        let finding = Finding::new(level, rule, self.analysis.class_name(self.shape), self.count);
        Finding { object: Some(self.object), ..finding }
    }

    pub fn died_in_a_drain(&self) -> bool {
        matches!(self.shape.end, End::Released { by_drain: true, .. })
    }

    /// Whether it died with an entry in a pool. 2.2 drops those, unless a drain proves otherwise.
    pub fn is_held_by_a_pool(&self) -> bool {
        let is_dropped = self.analysis.ledger.rules.drops_entries
            && self.shape.dead_use.is_none_or(|used| used.call != Call::Drain);
        self.shape.pending > 0 && self.shape.end != End::Alive && !is_dropped
    }

    /// The retain of a holder that had not let go when the object died.
    pub fn holder(&self) -> Option<usize> {
        let items = &self.pairing.items;
        let too_late = self.pairing.pairs.iter().filter(|pair| items[pair.debit].is_after_death);
        let mut open =
            self.pairing.open_credits().map(|(at, _)| at).chain(too_late.map(|pair| pair.credit));
        open.find(|&at| items[at].is_holders() && self.shape.end != End::Alive)
    }

    /// Adds the account, the story, and the lines of the holder, the death and the use.
    pub fn with_history(&self, mut finding: Finding) -> Finding {
        let (analysis, shape) = (self.analysis, self.shape);
        finding.account = analysis.account(shape, self.pairing);
        finding.story = analysis.story(shape, self.pairing);
        let holder = self.holder().and_then(|at| self.pairing.items[at].site.line());
        finding.related.extend(analysis.remark(holder, "it was held from here"));
        if let End::Released { stack, by_drain, .. } = shape.end {
            let text = if by_drain { "it died in this drain" } else { "it died here" };
            finding.related.extend(analysis.remark(analysis.sites.at(stack).line(), text));
        }
        if let Some(used) = shape.dead_use {
            let line = analysis.sites.at(used.stack).line();
            finding.related.extend(analysis.remark(line, "it was used here, after its death"));
            if finding.rule == Some("object.dead") {
                let call = if used.call == Call::Drain { Call::Use } else { used.call };
                finding.story.push(analysis.step(call, line));
            }
        }
        if let Some((flaw, _)) = analysis.flaw(shape) {
            finding.withdraw_blame(format!(
                "no line can be named, because {}",
                explain(flaw, analysis)
            ));
        }
        finding.related.retain(|remark| Some(&remark.place) != finding.cause.as_ref());
        finding
    }
}

impl Finding {
    /// Leaves what was recorded, and takes back what pairing made of it.
    fn withdraw_blame(&mut self, why: String) {
        self.blame(None, "");
        self.candidates.clear();
        self.story.clear();
        self.account.iter_mut().for_each(|entry| entry.unmatched = 0);
        self.fix = why;
    }
}
