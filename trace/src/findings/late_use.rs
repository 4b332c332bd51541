//! A use of a dead object whose counts balance: a callback outlived it, a pointer was kept too long,
//! or one function let it go and went on to use it.

use super::advice;
use super::evidence::Evidence;
use super::stale_pointers::{StalePointer, stale_pointers};
use crate::format::FrameId;
use crate::ledger::End;
use crate::report::{Call, Finding, Level, Remark};
use crate::sites::{CallSite, Caller, Function, Ownership};

/// How many of the pointers to the object a finding names.
const POINTERS: usize = 3;

impl Evidence<'_> {
    /// The object was used after its death, although every release had its retain.
    pub(super) fn used_dead(&self) -> Finding {
        let analysis = self.analysis;
        let mut finding = self.finding(Level::Fault, "object.dead");
        let verb = if self.shape.dead_use.is_some_and(|used| used.is_write) {
            "written to"
        } else {
            "used"
        };
        finding.message = format!("{} was {verb} after its death", finding.subject());
        let pointers = stale_pointers(analysis, self.shape);
        let in_one_call = self.help_within_one_call();
        let was_only_the_pools = self.died_in_a_drain() && !self.pairing.was_kept();
        let registered =
            pointers.iter().find(|it| it.registration.is_some()).filter(|_| in_one_call.is_none());
        let member = pointers.iter().find(|it| it.is_games && it.registration.is_none());
        let is_reached_by_lambda =
            |_: &FrameId| member.is_none_or(|it| it.is_in_block || it.is_of_a_caller);

        let fix = if let Some(pointer) = registered.filter(|_| !was_only_the_pools) {
            let text = "this registers a callback that outlives the object";
            finding.blame(analysis.place(pointer.registration), text);
            self.help_to_unregister(pointer)
        } else if let Some(line) = self.stale_callback().filter(is_reached_by_lambda) {
            finding.blame(analysis.place(Some(line)), "this callback uses it after its death");
            advice::FOR_A_STALE_CALLBACK.to_owned()
        } else {
            let lacks_owner = in_one_call.is_none() && !self.has_had_an_owner();
            let keeping = member.filter(|_| lacks_owner).and_then(|it| self.keeping_line(it));
            let mut candidates = keeping.into_iter().chain(self.candidates());
            if let Some(first) = candidates.next() {
                finding.blame(Some(first.place), first.text);
            }
            finding.candidates.extend(candidates);
            let text = "or this callback has to be cancelled before the object dies";
            finding
                .candidates
                .extend(registered.and_then(|it| analysis.remark(it.registration, text)));
            self.compare_with_siblings(&mut finding);
            match (in_one_call, member) {
                _ if !finding.fix.is_empty() => finding.fix.clone(),
                (Some(help), _) => help.to_owned(),
                (None, Some(pointer)) => help_with_member(pointer, lacks_owner),
                (None, None) if registered.is_some() => {
                    advice::FOR_A_CALLBACK_WITHOUT_OWNER.to_owned()
                }
                (None, None) => advice::FOR_A_STALE_POINTER.to_owned(),
            }
        };
        finding.advise("crash, or read memory that belongs to something else by then", &fix);
        name_pointers(&pointers, &mut finding);
        finding
    }

    /// Whether the game or a parent ever kept it. An action manager or a cache only borrows.
    fn has_had_an_owner(&self) -> bool {
        let mut kept = self.pairing.lasting().map(|pair| &self.pairing.items[pair.credit]);
        let died_with_another = matches!(self.shape.end, End::Released { with: Some(_), .. });
        died_with_another
            || kept.any(|item| {
                item.site.ownership != Ownership::Engine
                    || self.analysis.is_asked_by(item.site, "Node")
            })
    }

    /// The line that stored the pointer, if that is known, or else the one that got the object.
    fn keeping_line(&self, pointer: &StalePointer) -> Option<Remark> {
        let made = || self.analysis.maker(self.shape).filter(|_| !self.died_in_a_drain());
        self.analysis
            .remark(pointer.stored.or_else(made), "this keeps the pointer, and takes no reference")
    }

    /// For an object that was deleted, and then reached by a callback.
    pub(super) fn has_registration(&self) -> bool {
        stale_pointers(self.analysis, self.shape).iter().any(|it| it.registration.is_some())
    }

    /// The help, if one call of a function both let the object go and used it.
    fn help_within_one_call(&self) -> Option<&'static str> {
        let (End::Released { stack, by_drain: false, .. }, Some(used)) =
            (self.shape.end, self.shape.dead_use)
        else {
            return None;
        };
        let sites = &self.analysis.sites;
        let (death, usage) = (sites.beneath_destruction(stack), sites.at(used.stack));
        let letting_go = death.game[self.shared_depth(&death)?];
        let depth = usage.game.iter().position(|it| it.invocation == letting_go.invocation)?;
        let using = usage.game[depth];
        let is_its_own = |caller: &Caller| {
            let owner = caller.function.owner;
            owner == using.function.owner
                || sites.lineage.is_a(self.analysis.class(self.shape), owner)
        };
        // One function that runs twice from the same place looks like one call.
        if !used.is_in_frame_of_death || !usage.game[..depth].iter().all(is_its_own) {
            return None;
        }
        let are_own = |site: &CallSite| site.ownership == Ownership::Own;
        Some(
            if used.call == Call::Retain
                && are_own(&death)
                && are_own(usage)
                && using.function.line >= letting_go.function.line
            {
                "retain the new object before you release the old one, since they may be the same"
            } else if using.function.line <= letting_go.function.line {
                "finish the loop first: collect the objects in a `Vector` of your own, or walk a copy of the list, and remove them afterwards"
            } else {
                "do this after the function's last use of the object, or hold the object in a local `RefPtr` from before this line until then"
            },
        )
    }

    fn help_to_unregister(&self, pointer: &StalePointer) -> String {
        let service = pointer.service.map_or("", |class| self.analysis.sites.codes.text(class));
        let calls = [
            ("Listener", "`removeEventListener`"),
            ("EventDispatcher", "`removeEventListener`"),
            ("Notification", "`removeObserver`"),
            ("Scheduler", "`unschedule`"),
            ("Timer", "`unschedule`"),
            ("TextureCache", "`unbindImageAsync`"),
            ("CallFunc", "`stopAction`"),
        ];
        let call = calls.iter().find(|(class, _)| service.contains(class));
        let how = call.map_or(String::new(), |(_, call)| format!(" with {call}"));
        format!(
            "unregister this{how} before the object dies, in its `onExit` or its destructor; to keep the object alive for it would be a leak"
        )
    }

    /// The use, if a holder let go in the normal way and a stored function came later, as with
    /// `subscribers.push_back([this] { update(); })`. The removal is then no mistake.
    fn stale_callback(&self) -> Option<FrameId> {
        let End::Released { stack, by_drain: false, with: None } = self.shape.end else {
            return None;
        };
        let (analysis, used) = (self.analysis, self.shape.dead_use?.stack);
        let sites = &analysis.sites;
        let also_let_go =
            |function: &Function| sites.functions(stack).any(|it| it.name == function.name);
        // A node that calls `removeFromParent(); onClosed(this);` had to keep itself alive.
        let common = sites.functions(used).find(|function| also_let_go(function));
        if common
            .is_some_and(|function| sites.lineage.is_a(analysis.class(self.shape), function.owner))
        {
            return None;
        }
        let mut only_in_use = sites.functions(used).take_while(|function| !also_let_go(function));
        let is_callback = only_in_use.any(|function| {
            let name = sites.codes.text(function.name);
            name.contains("{lambda") || (name.starts_with("std::") && name.contains("function<"))
        });
        analysis.sites.at(used).line().filter(|_| is_callback && self.early_release().is_none())
    }
}

fn help_with_member(pointer: &StalePointer, lacks_owner: bool) -> String {
    let holder = &pointer.holder;
    if lacks_owner {
        format!(
            "{holder} keeps the pointer and no reference: retain the object when it is stored there, and see that it is released once, when it is replaced or its holder ends; a `RefPtr`, `Vector` or `Map` does both, so with one of those remove any release by hand"
        )
    } else if pointer.is_in_block {
        format!(
            "take the object out of {holder} when it is let go; or, if it is meant to live on, have that hold a reference, as a `Vector` does in place of any release by hand"
        )
    } else {
        format!(
            "clear {holder} when the object is let go, and test it before each use; or, if the object is meant to live on, make that a `RefPtr`, in place of any release by hand"
        )
    }
}

fn name_pointers(pointers: &[StalePointer], finding: &mut Finding) {
    let mut holders: Vec<&str> = Vec::new();
    for pointer in pointers {
        if holders.len() < POINTERS && !holders.contains(&pointer.holder.as_str()) {
            holders.push(&pointer.holder);
        }
    }
    if !holders.is_empty() {
        finding.message += &format!(": {} still pointed at it", holders.join(" and "));
    }
}
