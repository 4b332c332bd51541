//! An object that ended while it was held: by `delete child`, or with its scope or its owner.

use super::evidence::Evidence;
use crate::format::{FrameId, StackId};
use crate::ledger::Origin;
use crate::report::{Call, Finding, Level};
use crate::sites::{Ownership, Role};

impl Evidence<'_> {
    /// It was destroyed whatever its count: by `delete`, with its scope, or with its owner.
    pub(super) fn deleted(&self, stack: StackId) -> Option<Finding> {
        let analysis = self.analysis;
        let (site, frees) = analysis.sites.beneath_destructors(stack, analysis.class(self.shape));
        let making = self.pairing.items.first()?.site;
        let is_member = !frees
            && (making.role(), site.role()) == (Role::Constructor, Role::Destructor)
            && making.owner() == site.owner();
        if self.shape.origin == Origin::Stack || is_member {
            return self.outlived(site.line());
        }
        // Whoever deletes may have one reference, however it came by it.
        let mut own =
            self.pairing.open_credits().map(|(_, item)| item).filter(|item| !item.is_holders());
        let is_shared = own.clone().count() > 1
            && own.any(|item| item.line.call == Call::Retain && item.site.owner() != site.owner());
        let is_retained = self.holder().is_some() || is_shared;
        let is_held = is_retained || self.is_held_by_a_pool();
        if self.shape.dead_use.is_none() && !(is_held && site.ownership == Ownership::Own) {
            return None;
        }

        if !is_held && self.has_registration() {
            return Some(self.used_dead());
        }

        let mut finding =
            self.finding(Level::Fault, if is_held { "destroy.held" } else { "object.dead" });
        let crash = "crash, or corrupt memory, when the object is next touched";
        if is_held {
            let holder = if is_retained { "something else" } else { "a pool" };
            finding.message = format!("{} was deleted while {holder} held it", finding.subject());
            finding.advise(crash, "do not `delete` it: have its holder remove it, and release it only if this code has a reference");
        } else {
            finding.message = format!("{} was used after it was deleted", finding.subject());
            finding.advise(
                crash,
                "before it is deleted, clear the pointers to it and cancel the callbacks that use it",
            );
        }
        finding.blame(
            analysis.place(site.game.first().map(|caller| caller.frame)),
            "this destroys it, whatever its count",
        );
        Some(finding)
    }

    /// An object on the stack or in a member, with a reference outstanding at its end.
    fn outlived(&self, end: Option<FrameId>) -> Option<Finding> {
        let (analysis, items) = (self.analysis, &self.pairing.items);
        let retain = items.iter().position(|item| item.line.call == Call::Retain && item.open > 0);
        let late = self.pairing.pairs.iter().find(|pair| items[pair.debit].is_after_death);
        let entry = items.iter().rposition(|item| item.line.call == Call::Autorelease);
        let taker =
            retain.or(late.map(|pair| pair.credit)).or(entry.filter(|_| self.is_held_by_a_pool()));
        let Some(taker) = taker.filter(|&at| !items[at].site.game.is_empty()) else {
            return self.shape.dead_use.map(|_| self.used_dead());
        };

        let mut finding = self.finding(Level::Fault, "destroy.held");
        let home = if self.shape.origin == Origin::Stack { "on the stack" } else { "in a member" };
        finding.message =
            format!("{} {home} died while a reference to it was outstanding", finding.subject());
        // The function that has the object knows how long it lasts, and those that it calls do not.
        let scope = items[0].site.asker.map(|asker| asker.invocation);
        let lender = items[taker].site.game.iter().find(|caller| Some(caller.invocation) == scope);
        let line =
            lender.map(|caller| caller.frame).or(analysis.unpaired_line(self.pairing, taker));
        finding.blame(analysis.place(line), "this reference outlives the object");
        finding
            .related
            .extend(analysis.remark(items[taker].site.line(), "the reference is taken here"));
        finding.advise(
            "release memory that belongs to something else by then",
            "no count keeps such an object alive: have its holder let go before it ends",
        );
        let text = "or the object is made here with too short a life";
        finding.candidates.extend(analysis.remark(items[0].site.line(), text));
        finding.related.extend(analysis.remark(end, "it was destroyed here"));
        Some(finding)
    }
}
