//! Phrases that build a shape and tear it down, so that its order shows.
//!
//! A subject shows only counts and the order of destruction. Short phrases seldom line up three
//! siblings, remove the first and destroy the parent, and without that a wrong order stays hidden.

use super::Table;
use super::core::{change_pools, drain};
use crate::generate::builder::{Builder, require};
use crate::generate::pick::any;
use crate::program::{Callback, Id, Kind, Op, VERBS, Verb};

pub(super) const PHRASES: Table = &[
    (2, change_pools),
    (2, any_destructor_line),
    (2, owned_part),
    (3, successors),
    (3, siblings),
    (3, duplicates),
    (1, chain),
    (1, full_owner),
    (2, nested_pools),
    (2, repeated_entries),
    (1, holder_dies_in_removal),
];

/// For hostile programs whose destructors may change lists.
pub(super) const HOSTILE: Table = &[(4, disturbed_family)];

/// Adds the making of an object to `ops`.
fn make(b: &mut Builder, ops: &mut Vec<Op>, verb: Verb) -> Id {
    let id = b.fresh(Kind::Node);
    ops.push(Op::Call(verb, id));
    id
}

fn create_several(b: &mut Builder, ops: &mut Vec<Op>, least: usize, most: usize) -> Vec<Id> {
    (0..least + b.tape.below(most - least + 1)).map(|_| make(b, ops, Verb::Create)).collect()
}

/// Usually destroys `holder`, which the caller owns. Otherwise later moves can go on with it.
fn tear_down(b: &mut Builder, holder: Id) -> Option<Op> {
    match b.tape.below(4) {
        0 | 1 => Some(Op::Call(Verb::Release, holder)),
        2 => Some(Op::Call(Verb::Autorelease, holder)),
        _ => None,
    }
}

/// A destructor line with no thought for whether it will be safe when it runs.
fn any_destructor_line(b: &mut Builder) -> Option<Vec<Op>> {
    require(b.is_hostile() || !b.is_disciplined() && b.tape.once_in(4))?;
    let (owner, verb) = (b.object(any)?, b.tape.one_of(&VERBS)?);
    let makes = matches!(verb, Verb::New | Verb::Create);
    let operand = if makes { b.fresh(Kind::Node) } else { b.object(any)? };
    Some(vec![Op::OnDestroy(owner, verb, operand)])
}

/// An object that owns a reference, and gives it back in its destructor.
fn owned_part(b: &mut Builder) -> Option<Vec<Op>> {
    let owner = b.object(any)?;
    let shared = if b.tape.once_in(2) { b.object(|_, id| id > owner) } else { None };
    let mut ops = Vec::from_iter(shared.map(|part| Op::Call(Verb::Retain, part)));
    let part = shared.unwrap_or_else(|| make(b, &mut ops, Verb::New));
    let verbs = match b.tape.below(5) {
        0 => &[Verb::Release][..],
        1 => &[Verb::Autorelease],
        2 => &[Verb::Use, Verb::Release],
        3 => &[Verb::Retain, Verb::Autorelease, Verb::Release],
        _ => &[Verb::Retain, Verb::Autorelease, Verb::Autorelease],
    };
    ops.extend(verbs.iter().map(|&verb| Op::OnDestroy(owner, verb, part)));
    Some(ops)
}

/// Destructors that each make the next object, and autorelease or release it.
fn successors(b: &mut Builder) -> Option<Vec<Op>> {
    let in_own_pool = b.tape.once_in(4);
    let mut ops = Vec::from_iter(in_own_pool.then_some(Op::Push));
    let mut owner = make(b, &mut ops, Verb::Create);
    for _ in 0..=b.tape.below(3) {
        let next = b.fresh(Kind::Node);
        let verbs = match b.tape.below(5) {
            0 | 1 => &[Verb::Create][..],
            2 => &[Verb::New, Verb::Autorelease],
            // Only 2.2 forgives this, by dropping the entry in the middle of its drain.
            3 if !b.is_disciplined() && b.model.rules().drops_entries => {
                &[Verb::Create, Verb::Release]
            }
            _ => &[Verb::New, Verb::Release],
        };
        ops.extend(verbs.iter().map(|&verb| Op::OnDestroy(owner, verb, next)));
        owner = next;
    }
    ops.extend(in_own_pool.then_some(Op::Pop));
    Some(ops)
}

/// A wide node that loses children from its middle.
fn siblings(b: &mut Builder) -> Option<Vec<Op>> {
    let mut ops = Vec::new();
    let parent = make(b, &mut ops, Verb::New);
    let mut children = create_several(b, &mut ops, 3, 6);
    // Under a low maximum count, this makes a later child overflow.
    if b.misbehaves() {
        ops.push(Op::Call(Verb::Retain, children[2]));
    }
    ops.extend(children.iter().map(|&child| Op::AddChild(parent, child)));
    if !b.tape.once_in(5) {
        ops.extend(drain(b)?);
    }
    for _ in 0..b.tape.below(3) {
        let child = children.remove(b.tape.below(children.len()));
        let removals = [Op::RemoveChild(parent, child), Op::RemoveFromParent(child)];
        ops.push(b.tape.one_of(&removals)?);
    }
    // A child that has outlived its parent can be adopted.
    let orphan = b.tape.one_of(&children).filter(|_| b.tape.once_in(4));
    ops.extend(orphan.map(|orphan| Op::Call(Verb::Retain, orphan)));
    if b.tape.once_in(3) {
        ops.push(Op::RemoveChildren(parent));
        for child in create_several(b, &mut ops, 0, 2) {
            ops.push(Op::AddChild(parent, child));
        }
    }
    if let Some(orphan) = orphan {
        ops.push(Op::Call(Verb::Release, parent));
        let adopter = make(b, &mut ops, Verb::Create);
        ops.extend([Op::AddChild(adopter, orphan), Op::Call(Verb::Release, orphan)]);
    } else {
        ops.extend(tear_down(b, parent));
    }
    Some(ops)
}

/// A container with duplicates that loses items from its middle.
fn duplicates(b: &mut Builder) -> Option<Vec<Op>> {
    let mut ops = Vec::new();
    let container = make(b, &mut ops, Verb::New);
    let items = create_several(b, &mut ops, 2, 3);
    let mut listed: Vec<Id> =
        (0..3 + b.tape.below(4)).filter_map(|_| b.tape.one_of(&items)).collect();
    ops.extend(listed.iter().map(|&item| Op::Insert(container, item)));
    ops.extend(drain(b)?);
    for _ in 0..=b.tape.below(2) {
        ops.push(Op::Erase(container, listed.remove(b.tape.below(listed.len()))));
    }
    ops.extend(tear_down(b, container));
    Some(ops)
}

/// A deep tree, built from either end, with items on the way down.
fn chain(b: &mut Builder) -> Option<Vec<Op>> {
    let mut ops = Vec::new();
    let root = make(b, &mut ops, Verb::New);
    let mut nodes = create_several(b, &mut ops, 3, 9);
    nodes.insert(0, root);
    let mut links: Vec<_> = nodes.windows(2).map(|pair| (pair[0], pair[1])).collect();
    while !links.is_empty() {
        let (parent, child) = links.remove(b.tape.below(links.len()));
        ops.push(Op::AddChild(parent, child));
        if b.tape.once_in(4) {
            let item = make(b, &mut ops, Verb::Create);
            ops.push(Op::Insert(parent, item));
        }
    }
    ops.extend(tear_down(b, root));
    Some(ops)
}

/// An object with a child, an item and a destructor line, which are released in a fixed order.
fn full_owner(b: &mut Builder) -> Option<Vec<Op>> {
    let mut ops = Vec::new();
    let [owner, child, item, part, inner] = [(); 5].map(|()| make(b, &mut ops, Verb::New));
    ops.extend([Op::AddChild(owner, child), Op::Insert(owner, item)]);
    ops.push(Op::OnDestroy(owner, Verb::Release, part));
    ops.push(Op::Insert(b.tape.one_of(&[child, item, part])?, inner));
    ops.extend([child, item, inner].map(|id| Op::Call(Verb::Release, id)));
    ops.extend(tear_down(b, owner));
    Some(ops)
}

/// Two to four pools, each with entries.
fn nested_pools(b: &mut Builder) -> Option<Vec<Op>> {
    let mut ops = Vec::new();
    let pools = 2 + b.tape.below(3);
    for _ in 0..pools {
        ops.push(Op::Push);
        create_several(b, &mut ops, 1, 2);
    }
    ops.extend(std::iter::repeat_n(Op::Pop, b.tape.below(pools + 1)));
    Some(ops)
}

/// Entries for the same objects, interleaved and perhaps in different pools.
fn repeated_entries(b: &mut Builder) -> Option<Vec<Op>> {
    let mut ops = Vec::new();
    let objects = create_several(b, &mut ops, 2, 3);
    for _ in 0..=b.tape.below(3) {
        let id = b.tape.one_of(&objects)?;
        ops.push(Op::Call(Verb::Retain, id));
        if b.tape.once_in(5) {
            ops.push(Op::Push);
        }
        ops.push(Op::Call(Verb::Autorelease, id));
    }
    Some(ops)
}

/// A holder whose last reference goes while something is being removed from it.
fn holder_dies_in_removal(b: &mut Builder) -> Option<Vec<Op>> {
    let in_tree = b.may_fault && !b.tape.once_in(3);
    require(b.may_fault || !b.model.rules().erase_is_busy)?;
    let mut ops = Vec::new();
    let [holder, part] = [(); 2].map(|()| make(b, &mut ops, Verb::New));
    let removal = match b.tape.below(3) {
        _ if !in_tree => Op::Erase(holder, part),
        0 => Op::RemoveChild(holder, part),
        1 => Op::RemoveFromParent(part),
        _ => Op::RemoveChildren(holder),
    };
    ops.push(if in_tree { Op::AddChild(holder, part) } else { Op::Insert(holder, part) });
    ops.extend([Op::OnDestroy(part, Verb::Release, holder), Op::Call(Verb::Release, part)]);
    ops.push(removal);
    Some(ops)
}

/// A small tree whose destructors change the tree, and then a removal from it. Chance seldom lines
/// up the three generations that the last case of `holder.busy` needs.
fn disturbed_family(b: &mut Builder) -> Option<Vec<Op>> {
    let family: [Id; 8] = std::array::from_fn(|_| b.fresh(Kind::Node));
    let [root, elder, parent, first, second, grandchild, item, other_item] = family;
    let mut ops: Vec<Op> = family.iter().map(|&id| Op::Call(Verb::New, id)).collect();
    let links =
        [(root, elder), (elder, parent), (parent, first), (parent, second), (first, grandchild)];
    ops.extend(links.map(|(above, below)| Op::AddChild(above, below)));
    ops.extend([Op::Insert(parent, item), Op::Insert(parent, other_item)]);
    let dying = [first, second, grandchild, item];
    for _ in 0..=b.tape.below(4) {
        let (one, other) = (b.tape.one_of(&family)?, b.tape.one_of(&family)?);
        let line = match b.tape.below(10) {
            0 => Op::AddChild(one, other),
            1 => Op::Insert(parent, other),
            2 => Op::Erase(parent, b.tape.one_of(&[item, other_item])?),
            3 | 4 => Op::RemoveChild(parent, b.tape.one_of(&[first, second, other])?),
            5 => Op::RemoveChildren(one),
            6 => Op::RemoveFromParent(one),
            7 => Op::RemoveFromParent(second),
            _ => Op::RemoveFromParent(b.tape.one_of(&[elder, parent])?),
        };
        ops.push(Op::on(Callback::Destroy, b.tape.one_of(&dying)?, line.line()?));
    }
    ops.extend(dying.map(|id| Op::Call(Verb::Release, id)));
    ops.push(match b.tape.below(5) {
        0 => Op::Erase(parent, item),
        1 => Op::RemoveChild(parent, first),
        2 => Op::RemoveFromParent(grandchild),
        _ => Op::RemoveChildren(parent),
    });
    Some(ops)
}
