//! Repairs for `leak.unreleased`. The leaked reference may be all that keeps the object for a use
//! that the scenario does not show, so none removes it or gives it back after the last use.

use super::site::{NumberedOp, Proposals, Site, each, gives_up};
use super::trial::Birth;
use crate::repair::edit::Change::{After, Replace};
use poolproof_harness::program::{Callback, Id, Keyword, Op, Verb, deed, word_in};

/// A line that would give the object up, in a callback that never ran.
pub(super) fn idle_giver(site: &Site) -> Option<u32> {
    site.idle(site.problem.birth?).into_iter().find(|&(_, op)| gives_up(op)).map(|(line, _)| line)
}

/// The one line that takes a reference to the object, if it is in no callback and none gives it up.
fn only_reference(site: &Site, birth: Birth) -> Option<NumberedOp> {
    let [taken] = site.calls(birth, &[Verb::New, Verb::Retain])[..] else { return None };
    let is_given_up =
        |&(_, op): &NumberedOp| gives_up(op) && op.operands().last() == Some(birth.name);
    (taken.1.callback().is_none() && !site.mentions(birth).iter().any(is_given_up)).then_some(taken)
}

/// A scene is no evident owner: it is also where a game sets up what the next scene goes on to use.
fn is_scene(site: &Site, name: Id) -> bool {
    let shows = [Keyword::RunScene, Keyword::ReplaceScene, Keyword::PushScene];
    let mut deeds = site.operations().map(|(_, op)| deed(op));
    deeds.any(|op| shows.contains(&Keyword::of(op)) && op.operands().next() == Some(name))
}

/// Not for a `new`, since a singleton that one object happens to use looks just the same.
pub(super) fn release_in_owner(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let (line, Op::Call(Verb::Retain, _)) = only_reference(site, birth)? else { return None };
    let owner = site.owner(birth, line).filter(|&it| !is_scene(site, it))?;
    let destructor = site.mentions(birth).into_iter().rfind(|it| {
        it.0 > line && it.1.callback().is_some_and(|(callback, ..)| callback == Callback::Destroy)
    });
    let place = destructor.map_or(line, |(last_use, _)| last_use);
    Some(each([After(place, Op::OnDestroy(owner, Verb::Release, birth.name))]))
}

/// Only if the function that makes the object hands it to one holder, which keeps it for good, and
/// nothing can use it once that holder has died.
pub(super) fn create_for_new(site: &Site) -> Option<Proposals> {
    let birth = site.problem.birth?;
    let (made, Op::Call(Verb::New, _)) = only_reference(site, birth)? else { return None };
    let [(handed, handover)] = site.handovers(birth)[..] else { return None };
    let holder =
        handover.operands().next().filter(|&it| it != birth.name && !is_scene(site, it))?;
    let holder_birth =
        site.outcome.births.iter().rfind(|it| it.name == holder && it.line < handed)?;
    let holder_death = site.outcome.deaths.get(holder_birth);
    let may_outlast_holder = |&(line, op): &NumberedOp| match op.callback() {
        Some((_, user, _)) => user != holder && user != birth.name,
        None => holder_death.is_some_and(|&died| line > died),
    };
    let lets_go =
        |(line, op): NumberedOp| line != handed && may_undo(deed(op), handover, birth.name);
    let is_kept = handover.callback().is_none()
        && !site.has_event(made..=handed)
        && !site.operations().any(lets_go)
        && !site.mentions(birth).iter().any(may_outlast_holder);
    is_kept.then(|| each([Replace(made, Op::Call(Verb::Create, birth.name))]))
}

/// Whether `op` may make the holder let go of `held`, which `handover` gave it.
fn may_undo(op: Op, handover: Op, held: Id) -> bool {
    use Keyword::{
        Erase, EraseKey, PurgeUnused, Put, RemoveChild, RemoveChildren, RemoveFromParent, Set,
    };
    let keyword = Keyword::of(op);
    let removes_it = matches!(keyword, RemoveChild | RemoveFromParent | Erase)
        && op.operands().last() == Some(held);
    let empties = matches!(keyword, RemoveChildren | PurgeUnused);
    let overwrites = matches!(keyword, Set | Put | EraseKey) && word_in(op) == word_in(handover);
    removes_it || (empties || overwrites) && op.operands().next() == handover.operands().next()
}
