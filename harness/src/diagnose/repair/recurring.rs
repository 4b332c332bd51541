//! Callbacks that a game runs again and again. A scenario runs each line once, so a replay alone would
//! accept an edit that suits only the first `onEnter` or the first touch.

use super::site::{Line, Proposals, Site};
use crate::program::{Callback, Id, Keyword, Op, Verb, call_in, deed};
use crate::source::scenario::Change::{self, After, Remove, Replace};
use crate::source::scenario::{Scenario, Written};

/// The callback of `op` and its owner, unless it runs at most once.
fn recurring(op: Op) -> Option<(Callback, Id)> {
    let (callback, owner, _) = op.callback()?;
    (![Callback::Destroy, Callback::Done].contains(&callback)).then_some((callback, owner))
}

/// The other lines that are the same line of C++: they say the same, for another event.
pub(super) fn copies(site: &Site, (line, op): Line) -> Vec<u32> {
    let event = |line: &u32| site.outcome.ran_during.get(line);
    let alike = site.operations().filter(|it| it.1 == op && recurring(op).is_some());
    alike.map(|(other, _)| other).filter(|other| event(other) != event(&line)).collect()
}

/// `proposal`, with what it removes or rewords done to every copy. A copy cannot be moved alone.
pub(super) fn for_every_copy(site: &Site, proposal: Vec<Change>) -> Option<Vec<Change>> {
    let mut whole = proposal.clone();
    for &change in proposal.iter().filter(|change| change.added().is_none()) {
        for copy in copies(site, site.operation(change.line())?) {
            let same = if let Replace(_, op) = change { Replace(copy, op) } else { Remove(copy) };
            if !whole.contains(&same) {
                whole.push(same);
            }
        }
    }
    let only_edits = proposal.iter().all(|change| change.added().is_none());
    (only_edits || whole == proposal).then_some(whole)
}

/// What `onEnter` takes or registers, `onExit` gives back, and not the destructor.
pub(super) fn undo_on_exit(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let (line, op) = site.blamed()?;
    let (Callback::Enter, owner) = recurring(op)? else { return None };
    let undo = match call_in(op) {
        Some((Verb::Retain, name)) => Op::Call(Verb::Release, name),
        _ => super::services::unregistering(op, birth.name)?,
    };
    let on = |callback| Some(Op::on(callback, owner, undo.line()?));
    let (on_exit, in_destructor) = (on(Callback::Exit)?, on(Callback::Destroy)?);
    let mut entries = copies(site, (line, op));
    entries.push(line);
    entries.sort_unstable();
    let late = site.mentions(birth).into_iter().filter(|it| it.1 == in_destructor);
    let added = entries.into_iter().map(|entry| After(entry, on_exit));
    Some(vec![added.chain(late.map(|(line, _)| Remove(line))).collect()])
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
fn gain(op: Op, name: Id) -> i64 {
    match call_in(op).filter(|&(_, operand)| operand == name) {
        Some((Verb::New | Verb::Retain, _)) => 1,
        Some((Verb::Release | Verb::Autorelease, _)) => -1,
        _ => 0,
    }
}

fn operations(scenario: &Scenario) -> impl Iterator<Item = Op> {
    scenario.written().filter_map(|(_, it)| if let Written::Op(op) = it { Some(op) } else { None })
}

/// A line that gains or loses a reference at each event, for which `changes` make up only once.
pub(super) fn made_up_for_once(written: &Scenario, changes: &[Change], name: Id) -> Option<Op> {
    let counts_it = |op: Op| {
        let is_counting = call_in(op).is_some() || Keyword::of(op) == Keyword::Set;
        is_counting && op.operands().last() == Some(name)
    };
    let mut changed = changes.iter().filter_map(|it| it.added().or(written.op_at(it.line())));
    changed.find(|&op| recurring(op).is_none() && counts_it(op))?;

    let edited = &written.edited(changes)?;
    let mut calls: Vec<Op> = Vec::new();
    for op in operations(edited).filter(|&op| recurring(op).is_some() && gain(op, name) != 0) {
        if !calls.contains(&op) {
            calls.push(op);
        }
    }
    // Each `onEnter` has its `onExit`, so the two balance together.
    let event = |op| {
        recurring(op)
            .map(|(it, owner)| (if it == Callback::Exit { Callback::Enter } else { it }, owner))
    };
    let balance = |op| {
        calls.iter().filter(|&&it| event(it) == event(op)).map(|&it| gain(it, name)).sum::<i64>()
    };
    calls.iter().copied().find(|&op| balance(op) * gain(op, name) > 0)
}

/// Whether `changes` make an `onExit` undo what no `onEnter` does again.
pub(super) fn is_lost_after_a_pause(edited: &Scenario, changes: &[Change]) -> bool {
    let is_redone = |undo: Op, owner| {
        let redoes = |op| deed(op).operands().next() == deed(undo).operands().next();
        operations(edited).any(|op| recurring(op) == Some((Callback::Enter, owner)) && redoes(op))
    };
    changes.iter().filter_map(|change| change.added()).any(|op| {
        let is_count = call_in(op).is_some();
        matches!(recurring(op), Some((Callback::Exit, owner)) if !is_count && !is_redone(op, owner))
    })
}
