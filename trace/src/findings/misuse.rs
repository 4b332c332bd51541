//! Objects that were given up too often, destroyed while held, or used after their death.

use super::advice;
use super::analysis::Analysis;
use super::evidence::Evidence;
use super::ranking::{Findings, Rank};
use crate::format::{FrameId, StackId};
use crate::ledger::{End, Origin, Shape};
use crate::pairing::Tier;
use crate::report::{Call, Finding, Level};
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
        let evidence = Evidence { analysis, shape, pairing: &pairing, count: population.objects };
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

    /// The game gave up a reference that it did not have.
    fn overdrawn(&self, at: usize) -> Finding {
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

    /// It was destroyed whatever its count: by `delete`, with its scope, or with its owner.
    fn deleted(&self, stack: StackId) -> Option<Finding> {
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
