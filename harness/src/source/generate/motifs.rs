//! Runs of operations that build a shape and tear it down, so that its order shows.
//!
//! A subject shows only counts and the order of destruction. Single moves seldom line up three
//! siblings, remove the first and destroy the parent, and without that a wrong order stays hidden.

use super::builder::{Builder, done};
use super::moves::{drain, pop};
use super::space::{FULL_POOL, KnownFailure, Temperament};
use crate::program::{Id, Op, Verb};

fn several(b: &mut Builder, least: usize, most: usize) -> Option<Vec<Id>> {
    (0..least + b.below(most - least + 1)).map(|_| b.make(Verb::Create)).collect()
}

/// Usually destroys `holder`, which the caller owns. Otherwise later moves can go on with it.
fn tear_down(b: &mut Builder, holder: Id) -> Option<()> {
    match b.below(4) {
        0 | 1 => done(b.call(Verb::Release, holder)),
        2 => done(b.call(Verb::Autorelease, holder)),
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
    verbs.iter().try_for_each(|&verb| done(b.emit(Op::OnDestroy(owner, verb, part))))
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
            3 if !b.is_disciplined() && b.space.rule_set.rules().drops_entries => {
                &[Verb::Create, Verb::Release]
            }
            _ => &[Verb::New, Verb::Release],
        };
        verbs.iter().try_for_each(|&verb| done(b.emit(Op::OnDestroy(owner, verb, next))))?;
        owner = next;
    }
    Some(())
}

/// A wide node that loses children from its middle.
pub(super) fn siblings(b: &mut Builder) -> Option<()> {
    let parent = b.make(Verb::New)?;
    let mut children = several(b, 3, 7)?;
    // Under a low maximum count, this makes a later child overflow.
    done(!b.misbehaves() || b.call(Verb::Retain, children[2]))?;
    children.iter().try_for_each(|&child| done(b.emit(Op::AddChild(parent, child))))?;
    if !b.once_in(5) {
        drain(b)?;
    }
    for _ in 0..b.below(3) {
        let child = children.remove(b.below(children.len()));
        done(b.emit(if child.0 % 2 == 0 {
            Op::RemoveChild(parent, child)
        } else {
            Op::RemoveFromParent(child)
        }))?;
    }
    if b.once_in(3) {
        done(b.emit(Op::RemoveChildren(parent)))?;
        for child in several(b, 0, 2)? {
            done(b.emit(Op::AddChild(parent, child)))?;
        }
    }
    tear_down(b, parent)?;
    // A child that has outlived its parent can be adopted.
    let orphan =
        children.into_iter().find(|&id| b.model.count(id) > 0 && b.parent(id).is_none())?;
    let adopter = b.make(Verb::Create)?;
    done(b.emit(Op::AddChild(adopter, orphan)))
}

/// A container with duplicates that loses items from its middle.
pub(super) fn duplicates(b: &mut Builder) -> Option<()> {
    let (length, erasures) = (3 + b.below(4), 1 + b.below(2));
    container(b, length, erasures)
}

/// The same, long enough for an implementation to change its method, and refilled as it empties.
pub(super) fn long_container(b: &mut Builder) -> Option<()> {
    done(b.once_in(4))?;
    let (length, erasures) = (30 + b.below(16), b.below(48));
    container(b, length, erasures)
}

fn container(b: &mut Builder, length: usize, erasures: usize) -> Option<()> {
    let container = b.make(Verb::New)?;
    let items = several(b, 2, 3 + length / 8)?;
    let one = |b: &mut Builder, op: fn(Id, Id) -> Op| {
        let item = items[b.below(items.len())];
        done(b.model.count(item) == 0 || b.emit(op(container, item)))
    };
    (0..length).try_for_each(|_| one(b, Op::Insert))?;
    drain(b)?;
    for erasure in 0..erasures {
        one(b, Op::Erase)?;
        if erasure % 4 == 3 {
            one(b, Op::Insert)?;
        }
    }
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
        done(b.emit(Op::AddChild(parent, child)))?;
        if b.once_in(4) {
            let item = b.make(Verb::Create)?;
            done(b.emit(Op::Insert(parent, item)))?;
        }
    }
    tear_down(b, root)
}

/// Three or four pools, each with entries.
pub(super) fn nested_pools(b: &mut Builder) -> Option<()> {
    for _ in 0..3 + b.below(2) {
        done(b.emit(Op::Push))?;
        several(b, 1, 2)?;
    }
    (0..b.below(5)).try_for_each(|_| pop(b))
}

/// Entries for the same objects, interleaved and perhaps in different pools.
pub(super) fn repeated_entries(b: &mut Builder) -> Option<()> {
    let objects = several(b, 2, 3)?;
    for _ in 0..=b.below(3) {
        let id = objects[b.below(objects.len())];
        done(b.call(Verb::Retain, id) && (!b.once_in(5) || b.emit(Op::Push)))?;
        done(b.call(Verb::Autorelease, id))?;
    }
    Some(())
}

/// A holder whose last reference goes while something is being removed from it.
pub(super) fn doomed_holder(b: &mut Builder) -> Option<()> {
    let hostile = b.temperament == Temperament::Hostile;
    let in_tree = hostile && !b.once_in(3);
    done(hostile || !b.space.rule_set.rules().erase_is_busy)?;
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
    steps.into_iter().try_for_each(|op| done(b.emit(op)))
}

/// An autorelease in the drain of a pool with 150 entries, where a real vector has to grow.
pub(super) fn full_pool(b: &mut Builder) -> Option<()> {
    done(!b.space.avoids(KnownFailure::FullPool) && b.once_in(32) && b.emit(Op::Push))?;
    let first = b.make(Verb::Create)?;
    done(b.emit(Op::OnDestroy(first, Verb::Create, b.fresh())))?;
    let filler = b.make(Verb::Create)?;
    for _ in 2..FULL_POOL {
        done(b.call(Verb::Retain, filler) && b.call(Verb::Autorelease, filler))?;
    }
    done(b.emit(Op::Drain))
}

/// Over 300 entries, children, items or references: past a byte, and past a pool's second growth.
pub(super) fn crowd(b: &mut Builder) -> Option<()> {
    done(b.once_in(32))?;
    let (holder, kind) = (b.make(Verb::New)?, b.below(4));
    let mut members = vec![holder];
    for _ in 0..=2 * FULL_POOL {
        if kind < 2 {
            done(b.call(Verb::Retain, holder))?;
        } else {
            members.push(b.make(Verb::Create)?);
        }
    }
    for &member in &members[1..] {
        done(b.emit(if kind == 2 {
            Op::AddChild(holder, member)
        } else {
            Op::Insert(holder, member)
        }))?;
    }
    for _ in 1..b.spare(holder) {
        done(b.call(Verb::Autorelease, holder))?;
    }
    drain(b)
}
