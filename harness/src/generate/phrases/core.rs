//! Phrases in the core's operations, each steered towards operands on which it does something.

use super::{Table, with_new};
use crate::generate::builder::{Builder, require};
use crate::generate::pick::any;
use crate::generate::space::KnownFailure;
use crate::program::{Holder, Id, Kind, Op, Verb, without_cleanup};

pub(super) const PHRASES: Table = &[
    (3, make),
    (2, retain),
    (4, release),
    (2, autorelease),
    (1, use_object),
    (1, delete),
    (2, add_new_child),
    (1, add_family),
    (3, add_child),
    (4, remove_child),
    (2, remove_children),
    (1, move_child),
    (3, insert),
    (3, erase),
];

/// Those that no callback may say.
pub(super) const TOP_LEVEL: Table = &[(4, drain), (2, change_pools)];

pub(in crate::generate) fn make(b: &mut Builder) -> Option<Vec<Op>> {
    Some(with_new(b, Kind::Node, |_, _| Vec::new()))
}

fn retain(b: &mut Builder) -> Option<Vec<Op>> {
    Some(vec![Op::Call(Verb::Retain, b.object(any)?)])
}

/// Whether to give away a reference that the caller does not own.
fn overdraws(b: &mut Builder) -> bool {
    !b.is_disciplined() && b.tape.once_in(4)
}

/// Whether the object can die at once: nothing holds it, and no destructor will release it.
fn is_expendable(b: &Builder, id: Id) -> bool {
    b.spare(id) == b.model.account(id).balance && !b.is_held(id)
}

fn release(b: &mut Builder) -> Option<Vec<Op>> {
    let overdraws = overdraws(b);
    let can_lose_one = |b: &Builder, id| b.model.count(id) > 1 || is_expendable(b, id);
    let id = b.object(|b, id| b.spare(id) > 0 || overdraws && can_lose_one(b, id))?;
    Some(vec![Op::Call(Verb::Release, id)])
}

fn autorelease(b: &mut Builder) -> Option<Vec<Op>> {
    let id = b.object(any)?;
    let retains = if b.spare(id) > 0 { b.tape.once_in(3) } else { !overdraws(b) };
    let verbs = retains.then_some(Verb::Retain).into_iter().chain([Verb::Autorelease]);
    Some(verbs.map(|verb| Op::Call(verb, id)).collect())
}

fn use_object(b: &mut Builder) -> Option<Vec<Op>> {
    Some(vec![Op::Call(Verb::Use, b.object(any)?)])
}

fn delete(b: &mut Builder) -> Option<Vec<Op>> {
    let is_all_owned = |b: &Builder, id| b.spare(id) == i64::from(b.model.count(id));
    let mut ops = Vec::new();
    let id = b.object(|b, id| is_expendable(b, id) && (!b.is_disciplined() || is_all_owned(b, id)));
    let id = id.unwrap_or_else(|| {
        let id = b.fresh(Kind::Node);
        ops.push(Op::Call(Verb::New, id));
        id
    });
    if b.tape.once_in(3) {
        ops.push(Op::Call(Verb::Retain, id));
    }
    ops.push(Op::Delete(id));
    Some(ops)
}

/// Running nodes are preferred, because there a change to the tree calls back.
fn new_parent(b: &mut Builder) -> Option<Id> {
    let wants_running = b.has_services() && !b.tape.once_in(4);
    let running = wants_running.then(|| b.node(|b, id| b.model.services().is_running(id)));
    running.flatten().or_else(|| b.node(any))
}

fn add_new_child(b: &mut Builder) -> Option<Vec<Op>> {
    let parent = new_parent(b)?;
    Some(with_new(b, Kind::Node, |_, child| vec![Op::AddChild(parent, child)]))
}

fn add_family(b: &mut Builder) -> Option<Vec<Op>> {
    let parent = new_parent(b)?;
    Some(with_new(b, Kind::Node, |b, head| {
        let mut ops = Vec::new();
        for _ in 0..=b.tape.below(3) {
            ops.extend(with_new(b, Kind::Node, |_, child| vec![Op::AddChild(head, child)]));
        }
        ops.push(Op::AddChild(parent, head));
        ops
    }))
}

fn add_child(b: &mut Builder) -> Option<Vec<Op>> {
    let parent = if b.may_fault && b.tape.once_in(2) { attached(b)? } else { new_parent(b)? };
    let mut ancestors: Vec<Id> = b.path_to_root(parent).collect();
    let root = *ancestors.last()?;
    let child = if b.may_fault && b.tape.once_in(2) {
        // This would close a cycle. No rule describes a scene that becomes a child.
        ancestors.retain(|&id| b.kind(id) == Kind::Node);
        b.tape.one_of(&ancestors)?
    } else {
        b.pick(&[Kind::Node], |b, id| id != root && b.parent(id).is_none())?
    };
    Some(vec![Op::AddChild(parent, child)])
}

/// A node that has a parent.
fn attached(b: &mut Builder) -> Option<Id> {
    b.pick(&[Kind::Node], |b, id| b.parent(id).is_some())
}

fn with_or_without_cleanup(b: &mut Builder, removal: Op) -> Op {
    let skips = b.has_services() && b.tape.once_in(3);
    without_cleanup(removal).filter(|_| skips).unwrap_or(removal)
}

fn removal_of(b: &mut Builder, child: Id) -> Option<Op> {
    let removal = match (b.tape.below(5), b.parent(child)) {
        (0..2, _) => Op::RemoveFromParent(child),
        (2..4, Some(parent)) => Op::RemoveChild(parent, child),
        _ => Op::RemoveChild(b.node(any)?, child),
    };
    Some(with_or_without_cleanup(b, removal))
}

fn remove_child(b: &mut Builder) -> Option<Vec<Op>> {
    let child = if b.tape.once_in(6) { b.pick(&[Kind::Node], any)? } else { attached(b)? };
    Some(vec![removal_of(b, child)?])
}

fn remove_children(b: &mut Builder) -> Option<Vec<Op>> {
    let may_be_empty = b.tape.once_in(6);
    let parent = b.node(|b, id| may_be_empty || b.holds_any(Holder::Children(id)))?;
    Some(vec![with_or_without_cleanup(b, Op::RemoveChildren(parent))])
}

/// The usual way to change a node's parent.
fn move_child(b: &mut Builder) -> Option<Vec<Op>> {
    let child = attached(b)?;
    let removal = with_or_without_cleanup(b, Op::RemoveFromParent(child));
    let parent = new_parent(b)?;
    require(b.may_fault || b.path_to_root(parent).all(|id| id != child))?;
    let (guard, unguard) = (Op::Call(Verb::Retain, child), Op::Call(Verb::Release, child));
    Some(vec![guard, removal, Op::AddChild(parent, child), unguard])
}

/// Gives `holder` an object. It is usually a newer one, since a cycle would never be torn down.
pub(super) fn give(b: &mut Builder, holder: Id, link: impl Fn(Id) -> Op) -> Option<Vec<Op>> {
    let item = match b.tape.below(10) {
        0..5 => return Some(with_new(b, Kind::Node, |_, id| vec![link(id)])),
        5..9 => b.object(|_, id| id > holder)?,
        _ => b.object(any)?,
    };
    Some(vec![link(item)])
}

/// An object that has items.
pub(super) fn container(b: &mut Builder) -> Option<Id> {
    b.object(|b, id| b.holds_any(Holder::Items(id)))
}

pub(super) fn insert(b: &mut Builder) -> Option<Vec<Op>> {
    let in_use = if b.tape.once_in(2) { container(b) } else { None };
    let container = in_use.or_else(|| b.object(any))?;
    give(b, container, |item| Op::Insert(container, item))
}

fn erase(b: &mut Builder) -> Option<Vec<Op>> {
    let container = container(b).or_else(|| b.object(any))?;
    let items: Vec<Id> = b.model.ledger().objects(Holder::Items(container)).collect();
    let present = b.tape.one_of(&items).filter(|_| !b.tape.once_in(4));
    Some(vec![Op::Erase(container, present.or_else(|| b.object(any))?)])
}

pub(in crate::generate) fn frame(_: &mut Builder) -> Option<Vec<Op>> {
    Some(vec![Op::Frame])
}

pub(super) fn drain(b: &mut Builder) -> Option<Vec<Op>> {
    Some(vec![if b.tape.once_in(3) { Op::Drain } else { Op::Frame }])
}

pub(super) fn change_pools(b: &mut Builder) -> Option<Vec<Op>> {
    let can_pop = b.model.current_pool() > 0 || b.model.rules().base_pop_drains;
    let op = match b.tape.below(8) {
        0 if !b.space.avoids(KnownFailure::AfterShutdown) => Op::Shutdown,
        0..5 if can_pop || b.may_fault && b.tape.once_in(2) => Op::Pop,
        _ => Op::Push,
    };
    Some(vec![op])
}
