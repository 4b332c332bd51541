//! Phrases in the core's operations.

use super::draft::{Draft, Phrase, any};
use crate::program::{Extension, Holder, Id, Kind, Op, Verb, without_cleanup};

/// Each phrase with its weight.
pub(super) const PHRASES: &[(usize, Phrase)] = &[
    (2, make),
    (2, retain),
    (4, release),
    (1, autorelease),
    (1, use_object),
    (1, delete),
    (3, add_new_child),
    (2, add_family),
    (3, add_child),
    (6, remove_child),
    (2, remove_children),
    (1, move_child),
    (2, insert),
    (2, erase),
];

/// Those that no callback may say.
pub(super) const TOP_LEVEL: &[(usize, Phrase)] = &[(3, frame), (2, pools)];

pub(super) fn make(d: &mut Draft) -> Option<Vec<Op>> {
    Some(d.with_new(Kind::Node, |_, _| Vec::new()))
}

fn retain(d: &mut Draft) -> Option<Vec<Op>> {
    Some(vec![Op::Call(Verb::Retain, d.object(any)?)])
}

fn release(d: &mut Draft) -> Option<Vec<Op>> {
    Some(vec![Op::Call(Verb::Release, d.object(|d, id| d.owned(id) > 0)?)])
}

fn autorelease(d: &mut Draft) -> Option<Vec<Op>> {
    let id = d.object(any)?;
    let mut ops = vec![Op::Call(Verb::Autorelease, id)];
    if d.owned(id) <= 0 || d.once_in(3) {
        ops.insert(0, Op::Call(Verb::Retain, id));
    }
    Some(ops)
}

fn use_object(d: &mut Draft) -> Option<Vec<Op>> {
    Some(vec![Op::Call(Verb::Use, d.object(any)?)])
}

fn delete(d: &mut Draft) -> Option<Vec<Op>> {
    let id = d.object(|d, id| d.owned(id) == i64::from(d.model.count(id)))?;
    Some(vec![Op::Delete(id)])
}

/// Running nodes are preferred, because there a change to the tree calls back.
fn new_parent(d: &mut Draft) -> Option<Id> {
    let running = d.node(|d, id| d.model.services().is_running(id));
    running.filter(|_| !d.once_in(4)).or_else(|| d.node(any))
}

fn add_new_child(d: &mut Draft) -> Option<Vec<Op>> {
    let parent = new_parent(d)?;
    Some(d.with_new(Kind::Node, |_, child| vec![Op::AddChild(parent, child)]))
}

fn add_family(d: &mut Draft) -> Option<Vec<Op>> {
    let parent = new_parent(d)?;
    Some(d.with_new(Kind::Node, |d, head| {
        let mut ops = Vec::new();
        for _ in 0..=d.below(3) {
            ops.extend(d.with_new(Kind::Node, |_, child| vec![Op::AddChild(head, child)]));
        }
        ops.push(Op::AddChild(parent, head));
        ops
    }))
}

fn add_child(d: &mut Draft) -> Option<Vec<Op>> {
    let parent = new_parent(d)?;
    let child = d.pick(&[Kind::Node], |d, id| id != parent && d.parent(id).is_none())?;
    Some(vec![Op::AddChild(parent, child)])
}

fn with_or_without_cleanup(d: &mut Draft, removal: Op) -> Op {
    let skips = d.extension == Extension::Services && d.once_in(3);
    without_cleanup(removal).filter(|_| skips).unwrap_or(removal)
}

fn removal_of(d: &mut Draft, child: Id) -> Option<Op> {
    let removal = match (d.below(8), d.parent(child)) {
        (0..4, _) => Op::RemoveFromParent(child),
        (4..7, Some(parent)) => Op::RemoveChild(parent, child),
        _ => Op::RemoveChild(d.node(any)?, child),
    };
    Some(with_or_without_cleanup(d, removal))
}

fn remove_child(d: &mut Draft) -> Option<Vec<Op>> {
    let child = d.pick(&[Kind::Node], |d, id| d.parent(id).is_some())?;
    Some(vec![removal_of(d, child)?])
}

fn remove_children(d: &mut Draft) -> Option<Vec<Op>> {
    let parent = d.node(|d, id| d.model.ledger().objects(Holder::Children(id)).next().is_some())?;
    Some(vec![with_or_without_cleanup(d, Op::RemoveChildren(parent))])
}

/// The usual way to change a node's parent.
fn move_child(d: &mut Draft) -> Option<Vec<Op>> {
    let child = d.pick(&[Kind::Node], |d, id| d.parent(id).is_some())?;
    let (removal, parent) = (removal_of(d, child)?, new_parent(d)?);
    let (guard, unguard) = (Op::Call(Verb::Retain, child), Op::Call(Verb::Release, child));
    Some(vec![guard, removal, Op::AddChild(parent, child), unguard])
}

/// Gives `holder` a new object or a newer one, which seldom makes a cycle.
pub(super) fn give(d: &mut Draft, holder: Id, link: impl Fn(Id) -> Op) -> Option<Vec<Op>> {
    if d.once_in(2) {
        return Some(vec![link(d.object(|_, id| id > holder)?)]);
    }
    Some(d.with_new(Kind::Node, |_, id| vec![link(id)]))
}

pub(super) fn items(d: &Draft, container: Id) -> Vec<Id> {
    d.model.ledger().objects(Holder::Items(container)).collect()
}

pub(super) fn insert(d: &mut Draft) -> Option<Vec<Op>> {
    let in_use = d.object(|d, id| !items(d, id).is_empty());
    let container = in_use.filter(|_| !d.once_in(3)).or_else(|| d.object(any))?;
    give(d, container, |item| Op::Insert(container, item))
}

fn erase(d: &mut Draft) -> Option<Vec<Op>> {
    let container = d.object(|d, id| !items(d, id).is_empty())?;
    let present = items(d, container);
    let item = d.object(|_, id| present.contains(&id))?;
    Some(vec![Op::Erase(container, item)])
}

pub(super) fn frame(_: &mut Draft) -> Option<Vec<Op>> {
    Some(vec![Op::Frame])
}

fn pools(d: &mut Draft) -> Option<Vec<Op>> {
    let op = match d.below(8) {
        0 if d.may_shut_down_early() => Op::Shutdown,
        0..3 => Op::Drain,
        _ if d.model.current_pool() > 0 && !d.once_in(4) => Op::Pop,
        _ => Op::Push,
    };
    Some(vec![op])
}
