//! Single moves, each steered towards an operand on which it does something.

use super::builder::{Builder, require};
use super::space::{KnownFailure, Temperament};
use crate::program::{Holder, Id, Op, VERBS, Verb};

pub(super) fn make(b: &mut Builder) -> Option<()> {
    let verb = if b.once_in(3) { Verb::New } else { Verb::Create };
    b.make(verb).map(drop)
}

pub(super) fn retain(b: &mut Builder) -> Option<()> {
    let id = b.any()?;
    b.run([Op::Call(Verb::Retain, id)])
}

/// Whether the object can die at once although the caller has no reference to it.
fn expendable(b: &Builder, id: Id) -> bool {
    !b.is_disciplined() && b.spare(id) == b.model.account(id).balance && !b.is_held(id)
}

pub(super) fn release(b: &mut Builder) -> Option<()> {
    let borrows = !b.is_disciplined() && b.once_in(4);
    let id =
        b.pick(|b, id| b.spare(id) > 0 || borrows && (b.model.count(id) > 1 || expendable(b, id)))?;
    b.run([Op::Call(Verb::Release, id)])
}

pub(super) fn autorelease(b: &mut Builder) -> Option<()> {
    let borrows = !b.is_disciplined() && b.once_in(4);
    let id = b.pick(|b, id| b.spare(id) > 0 || borrows)?;
    b.run([Op::Call(Verb::Autorelease, id)])
}

pub(super) fn touch(b: &mut Builder) -> Option<()> {
    let id = b.any()?;
    b.run([Op::Call(Verb::Use, id)])
}

pub(super) fn delete(b: &mut Builder) -> Option<()> {
    let id = if b.is_disciplined() { b.make(Verb::New)? } else { b.pick(expendable)? };
    if b.once_in(3) {
        b.run([Op::Call(Verb::Retain, id)])?;
    }
    b.run([Op::Delete(id)])
}

pub(super) fn add_child(b: &mut Builder) -> Option<()> {
    let parent = b.any()?;
    let ancestors: Vec<Id> = std::iter::successors(Some(parent), |&id| b.parent(id)).collect();
    let root = *ancestors.last()?;
    let child = if b.misbehaves() {
        ancestors[b.below(ancestors.len())]
    } else {
        b.pick(|b, id| id != root && b.parent(id).is_none())?
    };
    b.run([Op::AddChild(parent, child)])
}

pub(super) fn remove_child(b: &mut Builder) -> Option<()> {
    b.repay_overdrafts();
    let child = if b.once_in(6) { b.any()? } else { b.pick(|b, id| b.parent(id).is_some())? };
    let op = match (b.below(5), b.parent(child)) {
        (0..2, _) => Op::RemoveFromParent(child),
        (2..4, Some(parent)) => Op::RemoveChild(parent, child),
        _ => Op::RemoveChild(b.any()?, child),
    };
    b.run([op])
}

pub(super) fn remove_children(b: &mut Builder) -> Option<()> {
    b.repay_overdrafts();
    let parent = b.any()?;
    b.run([Op::RemoveChildren(b.parent(parent).unwrap_or(parent))])
}

pub(super) fn insert(b: &mut Builder) -> Option<()> {
    let container = b.any()?;
    // An older object that holds a newer one seldom makes a cycle, which would never be torn down.
    let anything = b.once_in(5);
    let item = b.pick(|_, id| anything || id > container)?;
    b.run([Op::Insert(container, item)])
}

pub(super) fn erase(b: &mut Builder) -> Option<()> {
    b.repay_overdrafts();
    let items = |b: &Builder, id| b.model.ledger().objects(Holder::Items(id)).collect::<Vec<_>>();
    let container = b.pick(|b, id| b.model.ledger().objects(Holder::Items(id)).next().is_some())?;
    let present = items(b, container);
    let item = present.get(b.below(present.len() + 1)).copied().or_else(|| b.any())?;
    b.run([Op::Erase(container, item)])
}

pub(super) fn push(b: &mut Builder) -> Option<()> {
    b.run([Op::Push])
}

pub(super) fn pop(b: &mut Builder) -> Option<()> {
    let possible = b.model.current_pool() > 0 || b.space.setup().rules().base_pop_drains;
    b.repay_overdrafts();
    require(possible || b.misbehaves())?;
    b.run([Op::Pop])
}

pub(super) fn drain(b: &mut Builder) -> Option<()> {
    b.repay_overdrafts();
    let op = if b.once_in(3) { Op::Drain } else { Op::Frame };
    b.run([op])
}

pub(super) fn shutdown(b: &mut Builder) -> Option<()> {
    b.repay_overdrafts();
    require(!b.space.avoids(KnownFailure::AfterShutdown))?;
    require(b.once_in(2))?;
    b.run([Op::Shutdown])
}

/// A destructor line with no thought for whether it will be safe when its time comes.
pub(super) fn any_destructor_line(b: &mut Builder) -> Option<()> {
    require(b.temperament == Temperament::Hostile || !b.is_disciplined() && b.once_in(4))?;
    let (owner, verb) = (b.any()?, VERBS[b.below(VERBS.len())]);
    let operand = if matches!(verb, Verb::New | Verb::Create) { b.fresh() } else { b.any()? };
    b.run([Op::OnDestroy(owner, verb, operand)])
}
