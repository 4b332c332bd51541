//! Missing retains. The call is not in the recording, so the line is inferred from its neighbours.

use super::advice;
use super::evidence::Evidence;
use crate::format::{FrameId, StackId};
use crate::ledger::End;
use crate::pairing::{Context, Keeper, Tier};
use crate::report::{Call, Finding, Level, Remark};
use crate::sites::{CallSite, Role};

impl Evidence<'_> {
    /// A release that is right for other objects, or that came after the pool's, had no retain.
    pub(super) fn never_retained(&self, at: usize) -> Finding {
        let (analysis, debit) = (self.analysis, &self.pairing.items[at]);
        let mut finding = if self.is_held_by_a_pool() || self.holder().is_some() {
            self.finding(Level::Fault, "destroy.held")
        } else if self.shape.dead_use.is_some() {
            self.finding(Level::Fault, "object.dead")
        } else {
            self.finding(Level::Warning, "owner.overdrawn")
        };
        let by = if debit.is_own() { "code" } else { "a holder" };
        finding.message =
            format!("{} was released by {by} that never retained it", finding.subject());
        let line = analysis.maker(self.shape).or(debit.site.line());
        finding.blame(
            analysis.place(line),
            "this object is later released as if it had been retained",
        );
        // Any other call on a dead object may come from a callback that outlived it.
        let is_keepers = !debit.is_after_death || debit.site.role() == Role::Destructor;
        let fix = if is_keepers {
            "retain the object where it is stored; or, if it is only borrowed, skip the release for it"
        } else {
            &advice::to_skip(debit.line.call)
        };
        finding.advise("free the object too soon, and crash wherever it is next touched", fix);
        finding
            .candidates
            .extend(analysis.remark(debit.site.line(), "or this release is one too many"));
        self.compare_with_siblings(&mut finding);
        finding
    }

    pub(super) fn candidates(&self) -> Vec<Remark> {
        let (analysis, items) = (self.analysis, &self.pairing.items);
        let mut candidates = Vec::new();
        if let Some(at) = self.early_release() {
            let text = "this gives up a reference to an object that is still in use";
            candidates.extend(analysis.remark(self.last_line(items[at].line.stack), text));
        }
        match self.shape.end {
            End::Released { by_drain: true, .. } => {
                let removal =
                    self.pairing.lasting().map(|pair| pair.debit).max().map(|at| items[at].line);
                if let Some(removal) = removal.filter(|line| line.call == Call::Release) {
                    let text = "this leaves the object to the pool, which then destroys it";
                    candidates.extend(analysis.remark(self.last_line(removal.stack), text));
                }
                let last = items.iter().rfind(|item| item.line.call == Call::Autorelease);
                let line = last.and_then(|last| {
                    analysis.receiving_line(
                        last.site,
                        analysis.class(self.shape),
                        analysis.user(self.shape),
                    )
                });
                candidates.extend(
                    analysis
                        .remark(line, "nothing retains this object, so the next drain destroys it"),
                );
            }
            End::Released { with: Some(making), .. } => {
                let class = analysis.sites.class_made_at(making);
                let line = analysis.receiving_line(
                    analysis.sites.of(Call::New, making),
                    class,
                    analysis.user(self.shape),
                );
                candidates.extend(
                    analysis.remark(line, "nothing retains its holder, which is made here"),
                );
            }
            End::Released { stack, .. } | End::Deleted { stack } => {
                let line = self.last_line(stack).or_else(|| self.last_removal());
                let removal = analysis.remark(line, "this makes its last holder let go");
                // A function that lets go of an object and goes on to use it had to retain it.
                let is_users =
                    self.shared_depth(&analysis.sites.beneath_destruction(stack)) == Some(0);
                let is_first = is_users
                    && self.early_release().is_some_and(|at| items[at].line.stack != stack);
                let at = if is_first { 0 } else { candidates.len() };
                candidates.splice(at..at, removal);
            }
            End::Alive => {}
        }
        if candidates.is_empty() {
            candidates.extend(
                analysis.remark(analysis.maker(self.shape), "a pointer to this object outlives it"),
            );
        }
        candidates
    }

    /// The latest of the game's own releases that is odd: healthy objects get that reference back
    /// elsewhere, or it is the reference of the class that went on to use the object.
    pub(super) fn early_release(&self) -> Option<usize> {
        let items = &self.pairing.items;
        let user = self.analysis.user(self.shape);
        let odd = self.pairing.pairs.iter().filter(|pair| {
            let (credit, debit) = (&items[pair.credit], &items[pair.debit]);
            let goes_elsewhere = debit.familiarity == 0 && credit.familiarity > 0;
            let is_users = credit.site.owner() == user && pair.tier != Tier::OneCall;
            let is_habit = debit.familiarity == 3 || debit.site.role() == Role::Destructor;
            debit.is_own() && !is_habit && (goes_elsewhere || is_users)
        });
        odd.map(|pair| pair.debit).max()
    }

    /// The game's line that set off the release at `stack`. If one call of a function both let the
    /// object go and then used it, the line is no further out than that function.
    fn last_line(&self, stack: StackId) -> Option<FrameId> {
        let analysis = self.analysis;
        let site = analysis.sites.beneath_destruction(stack);
        let shared = self.shared_depth(&site);
        let familiar = analysis.norms.familiar_depth(Context::LetGo, &site);
        let depth = shared.map_or(familiar, |shared| shared.min(familiar));
        let line = |depth: usize| {
            Some(site.game.get(depth)?.frame)
                .filter(|frame| !analysis.sites.main_loop.contains(frame))
        };
        line(depth).or(line(0))
    }

    /// The game's latest line that ended a lasting reference. The very last may be the action manager's.
    fn last_removal(&self) -> Option<FrameId> {
        let mut debits: Vec<usize> = self.pairing.lasting().map(|pair| pair.debit).collect();
        debits.sort_unstable();
        let lines = debits.into_iter().filter_map(|at| self.pairing.items[at].site.game.first());
        lines.map(|caller| caller.frame).next_back()
    }

    /// Names the retain that other objects from the same making had, and that this one lacks.
    pub(super) fn compare_with_siblings(&self, finding: &mut Finding) {
        let (analysis, items) = (self.analysis, &self.pairing.items);
        let Some(making) = items.first().filter(|item| item.line.call == Call::New) else { return };
        let is_lacking = |keeper: &&Keeper| {
            let has_it =
                keeper.frame.is_some() && items.iter().any(|item| item.site.line() == keeper.frame);
            !has_it && (keeper.is_prompt || !self.died_in_a_drain())
        };
        let mut lacking = analysis.norms.keepers(making.site).iter().filter(is_lacking);
        // A retain that the clean run has, and that this run never reaches, has gone or is skipped.
        let maker = analysis.place(analysis.maker(self.shape));
        let is_at_making = |keeper: &Keeper| {
            maker.as_ref().is_some_and(|maker| maker.function == keeper.place.function)
        };
        let user = self.shape.dead_use.and_then(|used| analysis.sites.at(used.stack).game.first());
        let is_users = |keeper: &Keeper| {
            user.is_some_and(|user| analysis.sites.codes.text(user.function.owner) == keeper.class)
        };
        let is_gone = |keeper: &&Keeper| {
            keeper.is_from_baseline
                && keeper.frame.is_none()
                && (is_at_making(keeper) || is_users(keeper))
        };
        let gone = lacking.clone().find(is_gone);
        let Some(keeper) = gone.or(lacking.next()) else { return };
        let text = if keeper.is_from_baseline {
            "the clean run retains it here"
        } else {
            "other objects from the same line are retained here"
        };
        // The line at which a holder lets go is right for every object that is retained as it should be.
        if gone.is_some()
            && !self.died_in_a_drain()
            && self.pairing.open_debits().next().is_none()
            && !self.is_used_at_once()
        {
            if let Some(place) = finding.cause.take() {
                finding.candidates.insert(0, Remark { place, text: finding.label.clone() });
            }
            let place =
                if is_at_making(keeper) { maker.clone() } else { Some(keeper.place.clone()) };
            finding.blame(place, "this keeps the object without the retain that the clean run has");
            finding.fix = "retain the object here again, as the clean run does".to_owned();
        }
        finding.related.push(Remark { place: keeper.place.clone(), text: text.to_owned() });
    }

    /// Whether one call of a function both let the object go and used it.
    fn is_used_at_once(&self) -> bool {
        let End::Released { stack, .. } = self.shape.end else { return false };
        self.shared_depth(&self.analysis.sites.beneath_destruction(stack)).is_some()
    }

    /// The innermost of the game's frames in `site` whose call also used the dead object.
    pub(super) fn shared_depth(&self, site: &CallSite) -> Option<usize> {
        let used = self.analysis.sites.at(self.shape.dead_use?.stack);
        site.game
            .iter()
            .position(|caller| used.game.iter().any(|user| user.invocation == caller.invocation))
    }
}
