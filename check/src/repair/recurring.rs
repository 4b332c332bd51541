//! Callbacks that a game runs again and again. A scenario runs each line once, so a replay alone would
//! accept an edit that suits only the first `onEnter` or the first touch.

use super::site::{NumberedOp, Proposals, Site, unregistering};
use crate::repair::edit::Change::{self, After, Remove};
use poolproof_harness::program::{Callback, Id, Op, Rule, Verb, call_in, deed};

/// More would be no small edit, and each costs a pass over the scenario.
const MOST_CHANGES: usize = 64;

/// The callback of `op` and its owner, unless it runs at most once.
pub(super) fn recurring(op: Op) -> Option<(Callback, Id)> {
    let (callback, owner, _) = op.callback()?;
    (![Callback::Destroy, Callback::Done].contains(&callback)).then_some((callback, owner))
}

/// The other lines that are the same line of C++: they say the same, for another event.
pub(super) fn copies(site: &Site, (line, op): NumberedOp) -> Vec<u32> {
    let event = |line: &u32| site.outcome.ran_during.get(line);
    let alike = site.operations().filter(|it| it.1 == op && recurring(op).is_some());
    alike.map(|(other, _)| other).filter(|other| event(other) != event(&line)).collect()
}

/// `proposal`, with what it does to a callback done at every copy. A copy cannot leave its callback alone.
pub(super) fn for_every_copy(site: &Site, proposal: Vec<Change>) -> Option<Vec<Change>> {
    let is_outside = |change: &Change| change.added().is_some_and(|op| recurring(op).is_none());
    if proposal.len() > MOST_CHANGES {
        return None;
    }
    let mut whole = proposal.clone();
    for &change in proposal.iter().filter(|change| !is_outside(change)) {
        let lines = site.operation(change.line()).map(|line| copies(site, line));
        for same in lines.into_iter().flatten().map(|copy| change.at(copy)) {
            if whole.contains(&same) {
                continue;
            }
            let leaves_callback = matches!(same, Remove(_)) && proposal.iter().any(is_outside);
            if leaves_callback || whole.len() == MOST_CHANGES {
                return None;
            }
            whole.push(same);
        }
    }
    Some(whole)
}

/// What an `onEnter` must not do again, `init` does.
pub(super) fn do_once(site: &Site) -> Option<Proposals> {
    let suspects = if site.problem.rule == Rule::LeakUnreleased {
        site.calls(site.problem.birth?, &[Verb::Retain])
    } else {
        site.acting().into_iter().chain(site.blamed()).collect()
    };
    let is_on_enter = |it: &NumberedOp| matches!(recurring(it.1), Some((Callback::Enter, _)));
    let (line, op) = suspects.into_iter().find(is_on_enter)?;
    let mut lines = copies(site, (line, op));
    let first = line.min(*lines.first()?);
    lines.push(line);
    lines.sort_unstable();
    Some(vec![lines.into_iter().map(Remove).chain([After(first, deed(op))]).collect()])
}

/// What `onEnter` registers, `onExit` unregisters, and not the destructor.
pub(super) fn undo_on_exit(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let (line, op) = site.blamed()?;
    let (Callback::Enter, owner) = recurring(op)? else { return None };
    let undo = unregistering(op, birth.name)?;
    let on = |callback| Some(Op::on(callback, owner, undo.line()?));
    let (on_exit, in_destructor) = (on(Callback::Exit)?, on(Callback::Destroy)?);
    let late = site.mentions(birth).into_iter().filter(|it| it.1 == in_destructor);
    Some(vec![
        [After(line, on_exit)].into_iter().chain(late.map(|(line, _)| Remove(line))).collect(),
    ])
}

/// What was taken once is given back once: in the destructor, since a pushed scene brings an `onExit` too.
pub(super) fn give_up_in_destructor(site: &Site) -> Option<Proposals> {
    let name = site.problem.birth?.name;
    let (line, op) = site.blamed()?;
    let (Callback::Exit, owner) = recurring(op)? else { return None };
    let taken_on_enter = Op::on(Callback::Enter, owner, Op::Call(Verb::Retain, name).line()?);
    if gain(op, name) >= 0 || owner == name || site.operations().any(|it| it.1 == taken_on_enter) {
        return None;
    }
    let moved = [Remove(line), After(line, Op::on(Callback::Destroy, owner, deed(op).line()?))];
    Some(vec![moved.into_iter().chain(copies(site, (line, op)).into_iter().map(Remove)).collect()])
}

/// What `op` adds to the caller's references to `name`.
pub(super) fn gain(op: Op, name: Id) -> i64 {
    match call_in(op).filter(|&(_, operand)| operand == name) {
        Some((Verb::New | Verb::Retain, _)) => 1,
        Some((Verb::Release | Verb::Autorelease, _)) => -1,
        _ => 0,
    }
}
