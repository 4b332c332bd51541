//! The edits that are worth a try. A proposer may be wrong, since each proposal is replayed, but it
//! may remove or reword only a call about lifetime. The user's work it may move, but never drop,
//! unless that work has no effect but the leak.

use super::keep::{hold_across_removal, keep_in_member};
use super::leak::{create_for_new, release_in_owner};
use super::recurring::{do_once, give_up_in_destructor, undo_on_exit};
use super::services::{
    guard_in_callback, leave_callback, never_register, other_scene_call, register_once,
    remove_with_cleanup, stop_first, unlisten_on_exit, unregister_at_death, unregister_when_done,
    use_sooner, weaken_field,
};
use super::site::{FEW, NumberedOp, Proposals, Site, each, gives_up, same_callback, with_call};
use super::trial::Birth;
use crate::incident::TOO_FEW_REFERENCES;
use crate::repair::edit::Change::{self, After, Before, Remove, Replace};
use poolproof_harness::program::{
    Callback, Keyword, Member, Op, Rule, Verb, deed, with_deed, without_cleanup,
};

pub(super) struct Proposer {
    /// The rules whose problems it may mend.
    pub(super) mends: &'static [Rule],
    pub(super) propose: fn(&Site) -> Option<Proposals>,
    /// Whether a reference that its edits leave open is one that the user meant to keep.
    pub(super) may_leave_open: bool,
    /// Whether it is tried for [a use that outlived its object](Site::use_outlived_object).
    pub(super) suits_late_use: bool,
}

const fn proposer(mends: &'static [Rule], propose: fn(&Site) -> Option<Proposals>) -> Proposer {
    Proposer { mends, propose, may_leave_open: false, suits_late_use: false }
}

/// Of equally good repairs the earliest wins, so undoing a mistake comes before making up for it.
pub(super) const PROPOSERS: &[Proposer] = &[
    Proposer { may_leave_open: true, ..proposer(&TOO_FEW_REFERENCES, remove_repaid_overdraft) },
    proposer(&TOO_FEW_REFERENCES, remove_surplus_in_callback),
    proposer(&[Rule::DestroyBusy], guard_in_callback),
    proposer(&[Rule::DestroyBusy], hold_during_line),
    proposer(&TOO_FEW_REFERENCES, retain_for_destructor),
    proposer(&TOO_FEW_REFERENCES, retain_sooner),
    Proposer { suits_late_use: true, ..proposer(&TOO_FEW_REFERENCES, give_up_in_destructor) },
    proposer(&TOO_FEW_REFERENCES, undo_giving_up),
    proposer(&TOO_FEW_REFERENCES, give_up_later),
    proposer(&[Rule::ObjectDead], guard_in_callback),
    proposer(&[Rule::ObjectDead], use_sooner),
    proposer(&[Rule::ObjectDead], hold_across_removal),
    proposer(&TOO_FEW_REFERENCES, retain),
    proposer(&[Rule::ObjectDead], keep_in_member),
    proposer(&[Rule::RegisterTwice], undo_on_exit),
    proposer(&[Rule::LeakUnreleased, Rule::RegisterTwice, Rule::TreeReparent], do_once),
    proposer(&[Rule::LeakUnreleased], release_in_owner),
    proposer(&[Rule::LeakUnreleased], create_for_new),
    proposer(&[Rule::PoolLost], bypass_pool),
    proposer(&[Rule::LeakCycle], weaken_field),
    proposer(&[Rule::LeakCycle], break_cycle),
    proposer(&[Rule::TreeReparent], detach_first),
    proposer(&[Rule::PoolOpen], close_pool),
    proposer(&[Rule::PoolUnderflow], open_pool),
    proposer(&[Rule::HolderBusy, Rule::DestroyRunning, Rule::DestroyBusy], leave_callback),
    proposer(&[Rule::LeakService, Rule::DestroyRegistered, Rule::SceneCamera], remove_with_cleanup),
    proposer(&[Rule::LeakService, Rule::DestroyRegistered], unlisten_on_exit),
    proposer(&[Rule::DestroyRegistered], unregister_at_death),
    proposer(&[Rule::LeakService], unregister_when_done),
    proposer(&[Rule::LeakService], never_register),
    proposer(&[Rule::ActionRunning], stop_first),
    proposer(&[Rule::RegisterTwice], register_once),
    proposer(&[Rule::SceneState], other_scene_call),
];

const GIVING: [Verb; 2] = [Verb::Release, Verb::Autorelease];

fn each_with(first: Change, seconds: Vec<Change>) -> impl Iterator<Item = Vec<Change>> {
    seconds.into_iter().map(move |second| vec![first, second])
}

/// The lines that give up the object, and the blamed line if it gives up what held the object.
fn givers(site: &Site, birth: Birth) -> Vec<NumberedOp> {
    let lines = site.givers(birth);
    let blamed = site.blamed();
    let of_holder = blamed.filter(|line| gives_up(line.1) && !lines.contains(line));
    let mut lines = site.likeliest(lines);
    lines.extend(of_holder);
    lines
}

/// An overdraft that a later `retain` made good has taken the reference that the `retain` was for.
fn remove_repaid_overdraft(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let last_retain = site.calls(birth, &[Verb::Retain]).last()?.0;
    let overdrafts = site.outcome.overdrafts.range((birth, 0)..(birth, last_retain));
    Some(each(overdrafts.take(FEW).map(|&(_, line)| Remove(line))))
}

/// A callback gives up what a field, a parent or a service holds. If no member or service has
/// the object, `~Owner() { _texture->release(); }` is what makes it a member, and a `retain` is missing.
fn remove_surplus_in_callback(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let has_member_or_service = site
        .mentions(birth)
        .iter()
        .any(|&(_, op)| matches!(deed(op), Op::Member(_) | Op::Service(_)));
    let mut lines = site.calls(birth, &GIVING);
    let is_surplus = lines.len() > site.calls(birth, &[Verb::New, Verb::Retain]).len();
    // A release of a dead object is refused, and so is no overdraft.
    let refused = site.occurrence.callback_line.filter(|_| is_surplus);
    lines.retain(|&(line, op)| {
        let overdraws = site.outcome.overdrafts.contains(&(birth, line));
        let may_be_surplus = op
            .callback()
            .is_some_and(|(callback, ..)| callback != Callback::Destroy || has_member_or_service);
        may_be_surplus && (overdraws || Some(line) == refused)
    });
    Some(each(site.likeliest(lines).into_iter().map(|(line, _)| Remove(line))))
}

fn hold_during_line(site: &Site) -> Option<Proposals> {
    let (name, line) = (site.problem.birth?.name, site.problem.line);
    let retain = Before(line, Op::Call(Verb::Retain, name));
    Some(vec![vec![retain, After(line, Op::Call(Verb::Release, name))]])
}

/// A callback's release says that its object was meant to own a reference.
fn retain_for_destructor(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let mut owners = site.calls(birth, &GIVING);
    owners.retain(|(_, op)| op.callback().is_some());
    owners.dedup_by_key(|&mut (_, op)| op);
    if owners.len() <= site.calls(birth, &[Verb::New, Verb::Retain]).len() {
        return None;
    }
    let retain = Op::Call(Verb::Retain, birth.name);
    let beside_owner = site.likeliest(owners).into_iter().map(|(line, _)| Before(line, retain));
    Some(each(site.retains(birth).into_iter().take(1).chain(beside_owner)))
}

fn retain_sooner(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let too_late = site.occurrence.cause?;
    let retain = Op::Call(Verb::Retain, birth.name);
    let is_retain = |op| op == retain || matches!(op, Op::On(..)) && deed(op) == retain;
    let mut mentions = site.mentions(birth).into_iter();
    let (line, op) = mentions.find(|&(line, op)| is_retain(op) && line > too_late)?;
    let mut places = site.retains(birth);
    places.insert(0, Before(too_late, op));
    Some(each_with(Remove(line), places).collect())
}

fn undo_giving_up(site: &Site) -> Option<Proposals> {
    let mut changes = Vec::new();
    for (line, op) in givers(site, site.problem.birth?) {
        changes.push(Remove(line));
        if let Op::Delete(name) = deed(op) {
            changes.push(Replace(line, with_call(op, Verb::Release, name)));
        }
    }
    Some(each(changes))
}

fn give_up_later(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let mut proposals = Vec::new();
    for (line, op) in givers(site, birth).into_iter().take(FEW / 2) {
        proposals.extend(each_with(Remove(line), site.after_last_use(birth, (line, op))));
    }
    Some(proposals)
}

fn retain(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let made = site.calls(birth, &[Verb::Create]).into_iter();
    let new = made.map(|(line, op)| Replace(line, with_call(op, Verb::New, birth.name)));
    Some(each(site.retains(birth).into_iter().chain(new)))
}

/// A destructor gives its reference back itself.
fn bypass_pool(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let mut lines = site.calls(birth, &[Verb::Create, Verb::Autorelease]);
    lines.retain(|(_, op)| op.callback().is_some());
    let mut proposals = Vec::new();
    for (line, op) in site.likeliest(lines) {
        let reworded = |verb| Replace(line, with_call(op, verb, birth.name));
        if line == birth.line {
            let &(last, user) = site.mentions(birth).last()?;
            if same_callback(user, op) {
                let release = After(last, with_call(op, Verb::Release, birth.name));
                proposals.push(vec![reworded(Verb::New), release]);
            }
        } else {
            proposals.extend(each([reworded(Verb::Release), Remove(line)]));
        }
    }
    Some(proposals)
}

/// Takes one link apart at the end, or makes a member a plain pointer.
fn break_cycle(site: &Site) -> Option<Proposals> {
    let members = &site.occurrence.members;
    let member = |name| members.iter().copied().find(|member| member.name == name);
    let is_link = |&(_, op): &NumberedOp| {
        let op = if matches!(op, Op::On(..)) && deed(op).operands().count() == 2 {
            deed(op)
        } else {
            op
        };
        op.operands().count() == 2 && op.operands().all(|name| member(name).is_some())
    };
    let mut proposals = Vec::new();
    for (line, op) in site.likeliest(site.operations().filter(is_link).collect()) {
        let undone = |undo| vec![Before(site.problem.line, undo)];
        if let Op::Insert(container, item) = deed(op) {
            proposals.push(undone(Op::Erase(container, item)));
        } else if let Op::AddChild(parent, child) = deed(op) {
            proposals.push(undone(Op::RemoveChild(parent, child)));
        } else if let Op::Member(Member::Put(map, key, _)) = deed(op) {
            proposals.push(undone(Op::Member(Member::EraseKey(map, key))));
        } else if let Op::OnDestroy(_, Verb::Release | Verb::Autorelease, name) = op {
            let retains = site.likeliest(site.calls(member(name)?, &[Verb::Retain]));
            proposals
                .extend(retains.into_iter().map(|(retain, _)| vec![Remove(retain), Remove(line)]));
        }
    }
    Some(proposals)
}

fn detach_first(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let (line, op) = site.acting()?;
    let mut removal = Op::RemoveFromParent(birth.name);
    let is_work = |(_, op): NumberedOp| {
        matches!(Keyword::of(deed(op)), Keyword::RunAction | Keyword::Schedule)
    };
    // Cleanup would stop the actions and updates of the node, and of any below it.
    if site.operations().any(is_work) {
        removal = without_cleanup(removal)?;
    }
    let detach = Before(line, with_deed(op, removal)?);
    let retain = Before(line, with_call(op, Verb::Retain, birth.name));
    let release = After(line, with_call(op, Verb::Release, birth.name));
    Some(vec![vec![detach], vec![retain, detach, release]])
}

fn close_pool(site: &Site) -> Option<Proposals> {
    let pop = Before(site.problem.line, Op::Pop);
    let late = site.operations().filter(|&(line, op)| op == Op::Pop && line > site.problem.line);
    let mut proposals = vec![vec![pop]];
    proposals.extend(late.take(FEW).map(|(line, _)| vec![Remove(line), pop]));
    Some(proposals)
}

/// The scope can have begun no earlier than the last line that opened or drained a pool.
fn open_pool(site: &Site) -> Option<Proposals> {
    let is_boundary = |op| matches!(op, Op::Push | Op::Pop | Op::Drain | Op::Frame | Op::Shutdown);
    let earlier = site.operations().rev().filter(|&(line, _)| line < site.problem.line);
    let scope: Vec<NumberedOp> = earlier.take_while(|&(_, op)| !is_boundary(op)).collect();
    let starts = scope.iter().rev().take(FEW).map(|&(line, _)| line).chain([site.problem.line]);
    Some(each(starts.map(|line| Before(line, Op::Push))))
}
