//! The edits that are worth a try where a callback or a service is involved. None gives up a
//! reference that a service holds: they ask the service to let go.

use super::recurring::copies;
use super::site::{FEW, NumberedOp, Proposals, Site, each, same_callback, unregistering};
use super::trial::Birth;
use crate::repair::edit::Change::{After, Before, Remove, Replace};
use poolproof_harness::program::{
    Callback, Keyword, Member, Op, Service, Verb, deed, introduced, with_cleanup, with_deed,
};
use std::cmp::Reverse;

/// The blamed line, if it is a callback's and does more than count references in a destructor.
fn blamed_callback(site: &Site) -> Option<NumberedOp> {
    site.blamed().filter(|(_, op)| matches!(op, Op::On(..)))
}

/// Keeps the object alive until the end of the frame, or of the callback that lets go of it.
pub(super) fn guard_in_callback(site: &Site) -> Option<Proposals> {
    let name = site.problem.birth?.name;
    let (line, op) = blamed_callback(site)?;
    let call = |verb| with_deed(op, Op::Call(verb, name));
    let retain = Before(line, call(Verb::Retain)?);
    let (last, _) = site.acting().filter(|it| same_callback(it.1, op))?;
    Some(vec![
        vec![retain, Before(line, call(Verb::Autorelease)?)],
        vec![retain, After(last, call(Verb::Release)?)],
    ])
}

pub(super) fn use_sooner(site: &Site) -> Option<Proposals> {
    let (removal, cause) = blamed_callback(site)?;
    let (line, op) = site.acting()?;
    let can_move = Keyword::of(deed(op)) == Keyword::Use && same_callback(op, cause);
    can_move.then(|| vec![vec![Remove(line), Before(removal, op)]])
}

/// Does what the callback line did once the engine is done, or else before it begins.
pub(super) fn leave_callback(site: &Site) -> Option<Proposals> {
    let (line, op) = blamed_callback(site)?;
    let during = *site.outcome.ran_during.get(&line)?;
    let places = [After(during, deed(op)), Before(during, deed(op))];
    let mut proposals: Proposals = places.map(|place| vec![Remove(line), place]).into();
    // What the callback made for this line goes with it.
    let makes_operand =
        |it| introduced(it).is_some_and(|name| deed(op).operands().any(|operand| operand == name));
    let mut earlier = site.operations().rev().filter(|it| it.0 < line && same_callback(it.1, op));
    if let Some((made, maker)) = earlier.find(|it| makes_operand(it.1)) {
        let (maker, op) = (deed(maker), deed(op));
        proposals.push(vec![Remove(made), Remove(line), After(during, maker), After(during, op)]);
    }
    Some(proposals)
}

pub(super) fn remove_with_cleanup(site: &Site) -> Option<Proposals> {
    let cleaned = |(line, op)| Some((line, with_deed(op, with_cleanup(deed(op))?)?));
    let removals = site.likeliest(site.operations().filter_map(cleaned).collect());
    Some(each(removals.into_iter().map(|(line, op)| Replace(line, op))))
}

/// In the node's destructor, which covers every way to die, or else just before its death.
pub(super) fn unregister_at_death(site: &Site) -> Option<Proposals> {
    let name = site.problem.birth?.name;
    let (registered, op) = site.blamed()?;
    let undo = unregistering(op, name)?;
    let in_destructor = with_deed(Op::OnDestroy(name, Verb::Use, name), undo)?;
    let (line, killer) = site.acting()?;
    Some(each([After(registered, in_destructor), Before(line, with_deed(killer, undo)?)]))
}

/// Where the node leaves its parent or its owner for good. Any sooner, it is still in use.
pub(super) fn unregister_when_done(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let mut calls: Vec<Op> = Vec::new();
    for undo in site.mentions(birth).into_iter().filter_map(|it| unregistering(it.1, birth.name)) {
        if !calls.contains(&undo) {
            calls.push(undo);
        }
    }
    // The service's reference may be the last, and some versions go on to use the node.
    let call = |verb| [Op::Call(verb, birth.name)];
    let guarded = [&call(Verb::Retain), &calls[..], &call(Verb::Release)].concat();
    let mut choices: Vec<Vec<Op>> = calls.iter().map(|&undo| vec![undo]).collect();
    choices.extend([calls, guarded]);

    let (line, beside) = parting(site, birth)?;
    let placed = |&op: &Op| Some(Before(line, with_deed(beside, op)?));
    Some(choices.iter().filter_map(|ops| ops.iter().map(placed).collect()).collect())
}

fn parting(site: &Site, birth: Birth) -> Option<NumberedOp> {
    let moves_it = |&(_, op): &NumberedOp| {
        matches!(
            Keyword::of(deed(op)),
            Keyword::AddChild | Keyword::RemoveChild | Keyword::RemoveFromParent
        ) && op.operands().last() == Some(birth.name)
    };
    match site.mentions(birth).into_iter().rfind(moves_it) {
        Some(last_move) => {
            Some(last_move).filter(|it| Keyword::of(deed(it.1)) != Keyword::AddChild)
        }
        None => site.calls(birth, &[Verb::Release]).pop(),
    }
}

/// Sound in every version, whereas 2.2 never runs the destructor of a node that still listens.
pub(super) fn unlisten_on_exit(site: &Site) -> Option<Proposals> {
    let Birth { name, line: made } = site.problem.birth?;
    let (line, op) = site.blamed()?;
    let undo = unregistering(op, name).filter(|&it| Keyword::of(it) == Keyword::Unlisten)?;
    let on_exit = Op::on(Callback::Exit, name, undo.line()?);
    let mut proposals = each([After(line, on_exit)]);
    if op.callback().is_none() {
        // A pushed scene brings an `onExit` too, after which the node must listen again.
        let on_enter = Op::on(Callback::Enter, name, op.line()?);
        proposals.insert(0, vec![Remove(line), After(line, on_enter), After(made, on_exit)]);
    }
    Some(proposals)
}

/// An action or an update never runs on a node that stays outside every scene.
pub(super) fn never_register(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let (first, op) = site.blamed().filter(|_| !site.occurrence.after_quit)?;
    let is_paused =
        |op| unregistering(op, birth.name).is_some_and(|it| Keyword::of(it) != Keyword::Unlisten);
    let lines = site.mentions(birth).into_iter().filter(|it| it.0 >= first && is_paused(it.1));
    is_paused(op).then(|| vec![lines.map(|(line, _)| Remove(line)).collect()])
}

/// Makes a field of a cycle a raw pointer.
pub(super) fn weaken_field(site: &Site) -> Option<Proposals> {
    let member = |name| site.occurrence.members.iter().find(|member| member.name == name);
    let mut links = Vec::new();
    for (line, op) in site.operations() {
        if let Op::Member(Member::Set(owner, _, Some(value))) = deed(op)
            && let (Some(holder), Some(held)) = (member(owner), member(value))
        {
            links.push((held.line > holder.line, line));
        }
    }
    // A pointer to an older object is the likelier to be the one that points back.
    links.sort_by_key(|&(points_on, line)| (points_on, Reverse(line)));
    Some(each(links.into_iter().take(FEW).map(|(_, line)| Remove(line))))
}

/// Starts the action afresh. On another node, stopping it would undo the user's work.
pub(super) fn stop_first(site: &Site) -> Option<Proposals> {
    let action = site.problem.birth?.name;
    let (line, op) = site.acting()?;
    let stop = unregistering(site.blamed()?.1, deed(op).operands().next()?)?;
    let stop = Before(line, with_deed(op, stop)?);
    let call = |verb| with_deed(op, Op::Call(verb, action));
    let guarded = vec![Before(line, call(Verb::Retain)?), stop, After(line, call(Verb::Release)?)];
    Some(vec![vec![stop], guarded])
}

/// The engine ignores the second registration anyway. A copy of the first is the same call, and must stay.
pub(super) fn register_once(site: &Site) -> Option<Proposals> {
    let (line, op) = site.acting()?;
    unregistering(op, site.problem.birth?.name)?;
    copies(site, (line, op)).is_empty().then(|| each([Remove(line)]))
}

/// `run-scene` is for the first scene, and `replace-scene` for the others.
pub(super) fn other_scene_call(site: &Site) -> Option<Proposals> {
    let (line, op) = site.acting()?;
    let call = if let Op::Service(Service::RunScene(scene)) = deed(op) {
        Service::ReplaceScene(scene)
    } else if let Op::Service(Service::ReplaceScene(scene)) = deed(op) {
        Service::RunScene(scene)
    } else {
        return None;
    };
    Some(each([Replace(line, with_deed(op, Op::Service(call))?)]))
}
