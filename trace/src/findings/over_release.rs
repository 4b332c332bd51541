//! A `release` or `autorelease` too many, as in `Sprite::create()->release()`.

use super::advice;
use super::evidence::Evidence;
use crate::ledger::Origin;
use crate::pairing::Tier;
use crate::report::{Call, Finding, Level};
use crate::sites::Role;

impl Evidence<'_> {
    /// The game gave up a reference that it did not have.
    pub(super) fn overdrawn(&self, at: usize) -> Finding {
        let (analysis, debit) = (self.analysis, &self.pairing.items[at]);
        let line = analysis.unpaired_line(self.pairing, at);
        let is_routine =
            debit.familiarity > 0 && debit.open == debit.line.times && line == debit.site.line();
        let is_late = debit.is_after_death && self.died_in_a_drain() && !self.pairing.was_kept();
        let had_one = self.pairing.lasting().any(|pair| {
            let credit = &self.pairing.items[pair.credit];
            credit.is_own() && credit.site.owner() == debit.site.owner()
        });
        // The making of an object on the stack is no place for a retain.
        let lacks_retain = is_routine && !had_one && self.shape.origin != Origin::Stack;
        if (lacks_retain && debit.line.call == Call::Release) || is_late {
            return self.never_retained(at);
        }

        let (mut finding, outcome) = if self.is_held_by_a_pool() {
            (self.finding(Level::Fault, "destroy.held"), ", and died while a pool held it")
        } else if self.holder().is_some() {
            (self.finding(Level::Fault, "destroy.held"), ", and died while it was held")
        } else if self.shape.dead_use.is_some() {
            (self.finding(Level::Fault, "object.dead"), ", and was used after its death")
        } else {
            (self.finding(Level::Warning, "owner.overdrawn"), "")
        };
        let call = if debit.line.call == Call::Release { "release" } else { "autorelease" };
        finding.message = format!("{} was {call}d once too often{outcome}", finding.subject());
        finding.blame(
            analysis.place(line),
            format!("this {call} has no `new` or `retain` to pair with"),
        );
        let engine_would = if self.shape.is_misused() && finding.level == Level::Warning {
            "drop the pool's entry and go on, where later versions crash"
        } else {
            "free the object under its rightful holder, and crash wherever that next touches it"
        };
        // A call on a dead object may come from a callback that outlived it, where a retain leaks.
        let may_own = !debit.is_after_death || debit.site.role() == Role::Destructor;
        if may_own && self.shape.origin != Origin::Stack {
            finding.advise(engine_would, &advice::to_skip_or_retain(debit.line.call));
        } else {
            finding.advise(engine_would, &advice::to_skip(debit.line.call));
        }
        let needing = analysis.objects_that_need(debit);
        if needing > 0 && line == debit.site.line() {
            finding.fix += &format!(
                "; do not delete the call, since replayed without it {needing} other objects would leak"
            );
        }
        if let Some(stale) = self.left_dangling(at) {
            let text = "this gives the reference up, and leaves the pointer for the destructor";
            finding.blame(analysis.place(analysis.unpaired_line(self.pairing, stale)), text);
            finding.fix =
                "clear the pointer after this call, and have the destructor test it, as `CC_SAFE_RELEASE` does"
                    .to_owned();
            finding.candidates.extend(analysis.remark(line, "or this is the call to spare"));
        } else {
            finding
                .related
                .extend(analysis.remark(debit.site.line(), format!("the {call} itself")));
        }
        for pair in self.pairing.pairs.iter().rev() {
            let rival = &self.pairing.items[pair.debit];
            if rival.is_own() && rival.familiarity == 0 && rival.site.role() != Role::Create {
                finding
                    .candidates
                    .extend(analysis.remark(rival.site.line(), "or this is the call to spare"));
            }
        }
        if debit.site.role() == Role::Destructor {
            let text = "or the object is kept from here without a retain";
            finding.candidates.extend(analysis.remark(analysis.maker(self.shape), text));
        }
        finding
    }

    /// If the debit at `at` is a destructor's: an earlier one of that class, which no healthy object
    /// had, of a reference that was handed over to the class.
    fn left_dangling(&self, at: usize) -> Option<usize> {
        let items = &self.pairing.items;
        let last = items[at].site;
        let handed_over = self.pairing.pairs.iter().filter(|pair| pair.tier >= Tier::Callers);
        handed_over.map(|pair| pair.debit).rfind(|&earlier| {
            let item = &items[earlier];
            last.role() == Role::Destructor
                && item.site.role() != Role::Destructor
                && item.is_own()
                && item.familiarity == 0
                && item.site.owner() == last.owner()
        })
    }
}
