//! Operations on a large structure that leave it about as large as it was.
//!
//! What they add is held by the structure alone, so that its place shows in the order of destruction.

use super::structure::{Step, Structure};
use crate::generate::builder::{Builder, require};
use crate::program::{Id, Op, Verb};

pub(super) const ROOT: &[Step] = &[handle_root];
pub(super) const SHARED: &[Step] = &[handle_shared, handle_member, misuse_shared];
pub(super) const POOL: &[Step] =
    &[handle_member, enter_again, nested_pool, late_entry, drop_entry, misuse_member];
pub(super) const REPEATED: &[Step] =
    &[handle_shared, witness_entry, nested_pool, late_entry, misuse_shared];
pub(super) const STACK: &[Step] = &[handle_member, enter_again, nested_pool, tour];
pub(super) const NODE: &[Step] =
    &[remove_child, detach_child, move_child, remove_stranger, handle_member, misuse_member];
pub(super) const CONTAINER: &[Step] =
    &[erase_item, move_item, erase_stranger, handle_member, misuse_member];
pub(super) const BRANCH: &[Step] =
    &[side_branches, graft, remove_relative, handle_member, close_cycle];
pub(super) const TIP: &[Step] = &[side_branches, handle_member];
pub(super) const OWNER: &[Step] = &[other_lines, handle_member];
pub(super) const HEAP: &[Step] = &[handle_member, replace_object, tour];
pub(super) const IDLE: &[Step] = &[busy_frame];
pub(super) const HISTORY: &[Step] = &[use_stale_member, tour];

/// Uses the object, and gives it each kind of holder for a moment.
fn handle(b: &mut Builder, id: Id) -> Option<()> {
    b.run([Op::Call(Verb::Use, id)]);
    b.run([Op::Call(Verb::Retain, id), Op::Call(Verb::Release, id)]);
    let holder = b.owned()?;
    b.run([Op::Insert(holder, id), Op::Erase(holder, id)]);
    if b.parent(id).is_none() && !b.space.setup().rules().pools_child_list {
        b.run([Op::AddChild(holder, id), Op::RemoveChild(holder, id)]);
    }
    b.give_up(holder)?;
    in_own_pool(b, Op::Pop, |b| {
        b.run([Op::Call(Verb::Retain, id), Op::Call(Verb::Autorelease, id)])
    })
}

/// Does `work` in a nested pool, which `drain` empties.
fn in_own_pool(
    b: &mut Builder,
    drain: Op,
    work: impl FnOnce(&mut Builder) -> Option<()>,
) -> Option<()> {
    let outer = b.model.current_pool();
    b.run([Op::Push])?;
    work(b);
    b.run([drain]);
    if b.model.current_pool() > outer { b.run([Op::Pop]) } else { Some(()) }
}

fn handle_root(b: &mut Builder, it: &mut Structure) -> Option<()> {
    handle(b, it.root)
}

fn handle_shared(b: &mut Builder, it: &mut Structure) -> Option<()> {
    handle(b, it.shared)
}

fn handle_member(b: &mut Builder, it: &mut Structure) -> Option<()> {
    handle(b, it.member()?)
}

/// Operations that must be refused, and so change nothing.
fn misuse(b: &mut Builder, ops: impl IntoIterator<Item = Op>) -> Option<()> {
    require(b.is_hostile())?;
    b.run(ops)
}

fn misuse_shared(b: &mut Builder, it: &mut Structure) -> Option<()> {
    require(b.is_held(it.shared))?;
    misuse(b, [Op::Delete(it.shared)])
}

fn misuse_member(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let member = it.member()?;
    if b.parent(member).is_some() {
        misuse(b, [Op::AddChild(it.shared, member)]);
    }
    require(b.is_held(member))?;
    misuse(b, [Op::Delete(member)])
}

fn close_cycle(b: &mut Builder, it: &mut Structure) -> Option<()> {
    misuse(b, [Op::AddChild(it.member()?, it.root)])
}

fn use_stale_member(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let newcomer = b.owned()?;
    misuse(b, [Op::Call(Verb::Use, it.member()?)]);
    b.give_up(newcomer)
}

fn enter_again(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let member = it.member()?;
    b.run([Op::Call(Verb::Retain, member), Op::Call(Verb::Autorelease, member)])
}

fn busy_frame(b: &mut Builder, _: &mut Structure) -> Option<()> {
    b.pooled()?;
    b.run([Op::Frame])
}

fn witness_entry(b: &mut Builder, it: &mut Structure) -> Option<()> {
    b.pooled()?;
    b.run([Op::Call(Verb::Retain, it.shared), Op::Call(Verb::Autorelease, it.shared)])
}

fn nested_pool(b: &mut Builder, _: &mut Structure) -> Option<()> {
    let drain = [Op::Pop, Op::Drain, Op::Frame][b.tape.below(3)];
    in_own_pool(b, drain, |b| b.pooled().map(drop))
}

fn late_entry(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let owner = it.member().or_else(|| b.pooled())?;
    b.run([Op::OnDestroy(owner, Verb::Create, b.next_id())])
}

/// Only 2.2 lets an object die while the pool has an entry for it.
fn drop_entry(b: &mut Builder, it: &mut Structure) -> Option<()> {
    require(!b.is_disciplined() && b.space.setup().rules().drops_entries)?;
    let member = it.member().filter(|&id| b.model.count(id) == 1 && !b.is_held(id))?;
    it.take_member();
    b.run([Op::Call(Verb::Release, member)])?;
    it.members.push_back(b.pooled()?);
    Some(())
}

/// Takes a member out with `removal`, and adds a new one with `link`.
fn replace(
    b: &mut Builder,
    it: &mut Structure,
    removal: fn(Id, Id) -> Op,
    link: fn(Id, Id) -> Op,
) -> Option<()> {
    b.run([removal(it.root, it.member()?)])?;
    it.take_member();
    it.members.push_back(b.held_by(it.root, link)?);
    Some(())
}

fn remove_child(b: &mut Builder, it: &mut Structure) -> Option<()> {
    replace(b, it, Op::RemoveChild, Op::AddChild)
}

fn detach_child(b: &mut Builder, it: &mut Structure) -> Option<()> {
    replace(b, it, |_, child| Op::RemoveFromParent(child), Op::AddChild)
}

/// Takes a node from its parent, and adds it again as the last child.
fn reattach(b: &mut Builder, node: Id) -> Option<()> {
    let parent = b.parent(node)?;
    b.run([Op::Call(Verb::Retain, node)])?;
    b.run([Op::RemoveChild(parent, node), Op::AddChild(parent, node)]);
    b.give_up(node)
}

fn move_child(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let child = it.take_member()?;
    it.members.push_back(child);
    reattach(b, child)
}

fn graft(b: &mut Builder, it: &mut Structure) -> Option<()> {
    reattach(b, it.member()?)
}

fn remove_stranger(b: &mut Builder, it: &mut Structure) -> Option<()> {
    b.run([Op::RemoveChild(it.root, it.shared)])
}

/// Removals that must do nothing, though the nodes are in one tree.
fn remove_relative(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let node = it.member()?;
    let parent = b.parent(node)?;
    b.run([Op::RemoveChild(node, parent), Op::RemoveChild(node, node)]);
    b.run([Op::RemoveChild(b.parent(parent)?, node), Op::RemoveChild(it.root, node)])
}

fn erase_item(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let item = it.member()?;
    if item == it.shared {
        return b.run([Op::Erase(it.root, item), Op::Insert(it.root, item)]);
    }
    replace(b, it, Op::Erase, Op::Insert)
}

/// Lists an item again behind a new one, so that it shows which occurrence `erase` takes.
fn move_item(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let item = it.take_member()?;
    it.members.push_back(item);
    b.held_by(it.root, Op::Insert)?;
    b.run([Op::Insert(it.root, item), Op::Erase(it.root, item)])
}

fn erase_stranger(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let stranger = b.owned()?;
    b.run([Op::Erase(it.root, stranger)]);
    b.give_up(stranger)
}

/// Gives a link of a chain more to release, before and after the rest of the chain.
fn side_branches(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let link = it.member()?;
    b.held_by(link, Op::Insert);
    b.held_by(link, Op::AddChild);
    let part = b.owned()?;
    let verb = if b.tape.once_in(4) { Verb::Autorelease } else { Verb::Release };
    b.run([Op::OnDestroy(link, verb, part)])
}

fn other_lines(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let part = b.next_id();
    let verbs = [Verb::New, Verb::Use, Verb::Retain, Verb::Release, Verb::Autorelease];
    b.run(verbs.map(|verb| Op::OnDestroy(it.root, verb, part)))
}

fn replace_object(b: &mut Builder, it: &mut Structure) -> Option<()> {
    b.give_up(it.take_member()?)?;
    it.members.push_back(b.owned()?);
    Some(())
}

/// Every operation but `shutdown`, on new objects, for sizes that belong to the whole program.
fn tour(b: &mut Builder, _: &mut Structure) -> Option<()> {
    for drain in [Op::Drain, Op::Frame] {
        in_own_pool(b, drain, |b| {
            let node = b.pooled()?;
            b.run([Op::OnDestroy(node, Verb::Create, b.next_id())]);
            let item = b.held_by(node, Op::Insert)?;
            b.held_by(node, Op::Insert)?;
            b.run([Op::Erase(node, item)])
        });
    }
    let node = b.owned()?;
    handle(b, node);
    in_own_pool(b, Op::Pop, |b| {
        let first = b.held_by(node, Op::AddChild)?;
        let second = b.held_by(node, Op::AddChild)?;
        b.held_by(node, Op::AddChild)?;
        b.run([Op::RemoveChild(node, first)]);
        b.run([Op::RemoveFromParent(second)]);
        b.run([Op::RemoveChildren(node)])
    });
    b.run([Op::Delete(node)]).or_else(|| b.give_up(node))
}
