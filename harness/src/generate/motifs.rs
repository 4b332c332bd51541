//! Runs of operations that build a shape and tear it down, so that its order shows.
//!
//! A subject shows only counts and the order of destruction. Single moves seldom line up three
//! siblings, remove the first and destroy the parent, and without that a wrong order stays hidden.

use super::builder::{Builder, require};
use super::moves::{drain, pop};
use super::space::Temperament;
use crate::program::{Id, Op, Verb};

fn several(b: &mut Builder, least: usize, most: usize) -> Option<Vec<Id>> {
    (0..least + b.below(most - least + 1)).map(|_| b.make(Verb::Create)).collect()
}

/// Usually destroys `holder`, which the caller owns. Otherwise later moves can go on with it.
fn tear_down(b: &mut Builder, holder: Id) -> Option<()> {
    match b.below(4) {
        0 | 1 => b.run([Op::Call(Verb::Release, holder)]),
        2 => b.run([Op::Call(Verb::Autorelease, holder)]),
        _ => Some(()),
    }
}

/// An object that owns a reference, and gives it back in its destructor.
pub(super) fn member(b: &mut Builder) -> Option<()> {
    let owner = b.any()?;
    let part = if b.once_in(2) { b.pick(|_, id| id > owner) } else { None };
    let part = match part {
        Some(part) => b.call(Verb::Retain, part).then_some(part)?,
        None => b.make(Verb::New)?,
    };
    let verbs = match b.below(5) {
        0 => &[Verb::Release][..],
        1 => &[Verb::Autorelease],
        2 => &[Verb::Use, Verb::Release],
        3 => &[Verb::Retain, Verb::Autorelease, Verb::Release],
        _ => &[Verb::Retain, Verb::Autorelease, Verb::Autorelease],
    };
    b.run(verbs.iter().map(|&verb| Op::OnDestroy(owner, verb, part)))
}

/// Destructors that each make the next object, and autorelease or release it.
pub(super) fn relay(b: &mut Builder) -> Option<()> {
    let mut owner = b.make(Verb::Create)?;
    for _ in 0..=b.below(3) {
        let next = b.fresh();
        let verbs = match b.below(5) {
            0 | 1 => &[Verb::Create][..],
            2 => &[Verb::New, Verb::Autorelease],
            // Only 2.2 forgives this, by dropping the entry in the middle of its drain.
            3 if !b.is_disciplined() && b.space.setup().rules().drops_entries => {
                &[Verb::Create, Verb::Release]
            }
            _ => &[Verb::New, Verb::Release],
        };
        b.run(verbs.iter().map(|&verb| Op::OnDestroy(owner, verb, next)))?;
        owner = next;
    }
    Some(())
}

/// A wide node that loses children from its middle.
pub(super) fn siblings(b: &mut Builder) -> Option<()> {
    let parent = b.make(Verb::New)?;
    let mut children = several(b, 3, 7)?;
    // Under a low maximum count, this makes a later child overflow.
    if b.misbehaves() {
        b.run([Op::Call(Verb::Retain, children[2])])?;
    }
    b.run(children.iter().map(|&child| Op::AddChild(parent, child)))?;
    if !b.once_in(5) {
        drain(b)?;
    }
    for _ in 0..b.below(3) {
        let child = children.remove(b.below(children.len()));
        let by_parent = child.0 % 2 == 0;
        b.run([if by_parent {
            Op::RemoveChild(parent, child)
        } else {
            Op::RemoveFromParent(child)
        }])?;
    }
    if b.once_in(3) {
        b.run([Op::RemoveChildren(parent)])?;
        for child in several(b, 0, 2)? {
            b.run([Op::AddChild(parent, child)])?;
        }
    }
    tear_down(b, parent)?;
    // A child that has outlived its parent can be adopted.
    let orphan =
        children.into_iter().find(|&id| b.model.count(id) > 0 && b.parent(id).is_none())?;
    let adopter = b.make(Verb::Create)?;
    b.run([Op::AddChild(adopter, orphan)])
}

/// A container with duplicates that loses items from its middle.
pub(super) fn duplicates(b: &mut Builder) -> Option<()> {
    let (length, erasures) = (3 + b.below(4), 1 + b.below(2));
    let container = b.make(Verb::New)?;
    let items = several(b, 2, 3)?;
    let one = |b: &mut Builder, op: fn(Id, Id) -> Op| {
        let item = items[b.below(items.len())];
        if b.has_died(item) { Some(()) } else { b.run([op(container, item)]) }
    };
    (0..length).try_for_each(|_| one(b, Op::Insert))?;
    drain(b)?;
    (0..erasures).try_for_each(|_| one(b, Op::Erase))?;
    tear_down(b, container)
}

/// A deep tree, built from either end, with items on the way down.
pub(super) fn chain(b: &mut Builder) -> Option<()> {
    let root = b.make(Verb::New)?;
    let mut nodes = several(b, 3, 9)?;
    nodes.insert(0, root);
    let mut links: Vec<_> = nodes.windows(2).map(|pair| (pair[0], pair[1])).collect();
    while !links.is_empty() {
        let (parent, child) = links.remove(b.below(links.len()));
        b.run([Op::AddChild(parent, child)])?;
        if b.once_in(4) {
            let item = b.make(Verb::Create)?;
            b.run([Op::Insert(parent, item)])?;
        }
    }
    tear_down(b, root)
}

/// Three or four pools, each with entries.
pub(super) fn nested_pools(b: &mut Builder) -> Option<()> {
    for _ in 0..3 + b.below(2) {
        b.run([Op::Push])?;
        several(b, 1, 2)?;
    }
    (0..b.below(5)).try_for_each(|_| pop(b))
}

/// Entries for the same objects, interleaved and perhaps in different pools.
pub(super) fn repeated_entries(b: &mut Builder) -> Option<()> {
    let objects = several(b, 2, 3)?;
    for _ in 0..=b.below(3) {
        let id = objects[b.below(objects.len())];
        b.run([Op::Call(Verb::Retain, id)])?;
        if b.once_in(5) {
            b.run([Op::Push])?;
        }
        b.run([Op::Call(Verb::Autorelease, id)])?;
    }
    Some(())
}

/// A holder whose last reference goes while something is being removed from it.
pub(super) fn doomed_holder(b: &mut Builder) -> Option<()> {
    let hostile = b.temperament == Temperament::Hostile;
    let in_tree = hostile && !b.once_in(3);
    require(hostile || !b.space.setup().rules().erase_is_busy)?;
    let (holder, part) = (b.make(Verb::New)?, b.make(Verb::New)?);
    let removal = match b.below(3) {
        _ if !in_tree => Op::Erase(holder, part),
        0 => Op::RemoveChild(holder, part),
        1 => Op::RemoveFromParent(part),
        _ => Op::RemoveChildren(holder),
    };
    let attach = if in_tree { Op::AddChild(holder, part) } else { Op::Insert(holder, part) };
    let steps = [
        attach,
        Op::OnDestroy(part, Verb::Release, holder),
        Op::Call(Verb::Release, part),
        removal,
    ];
    b.run(steps)
}
