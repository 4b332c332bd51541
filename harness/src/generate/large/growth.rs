//! How each dimension grows, what is done to it on the way, and how it can end.
//!
//! A new dimension needs a row here, besides its name and its measure. Growing reads nothing from
//! the tape, so that a counterexample repeats itself and prints as a `repeat`.

use super::ending::Ending::{
    self, Clear, Delete, Detach, Drain, Erase, Frame, Outlast, Pop, Release, Shutdown, Unwind,
};
use super::structure::{Step, Structure};
use super::visits as visit;
use crate::generate::builder::Builder;
use crate::generate::dimension::Dimension;
use crate::program::{Id, Op, Verb};
use poolproof_model::Reentry;

pub(super) struct Growth {
    pub(super) dimension: Dimension,
    /// Makes it larger by one.
    pub(super) grow: Step,
    /// Makes it smaller by one, if that can be done.
    pub(super) shrink: Option<Step>,
    /// Operations on the structure that leave it about as large as it was.
    pub(super) visits: &'static [Step],
    /// Each uses the structure up, and so needs a program of its own.
    pub(super) endings: &'static [Ending],
}

const fn row(
    dimension: Dimension,
    grow: Step,
    shrink: Option<Step>,
    visits: &'static [Step],
    endings: &'static [Ending],
) -> Growth {
    Growth { dimension, grow, shrink, visits, endings }
}

#[rustfmt::skip]
pub(super) const GROWTHS: &[Growth] = &[
    row(Dimension::Count, retain, Some(release), visit::ROOT, &[Release, Delete]),
    row(Dimension::Holders, holder, Some(drop_holder), visit::SHARED, &[Frame, Unwind]),
    row(Dimension::Uses, round_of_calls, None, visit::SHARED, &[Release]),
    row(Dimension::Entries, entry, None, visit::POOL, &[Frame, Drain, Pop, Shutdown]),
    row(Dimension::RepeatedEntries, repeated_entry, None, visit::REPEATED, &[Frame, Drain, Pop, Shutdown]),
    row(Dimension::NestedPools, pool, Some(close_pool), visit::STACK, &[Shutdown, Unwind]),
    row(Dimension::Children, child, Some(remove_child), visit::NODE, &[Release, Delete, Clear, Frame, Unwind]),
    row(Dimension::Items, item, Some(erase_item), visit::CONTAINER, &[Release, Delete, Frame, Unwind]),
    row(Dimension::Duplicates, duplicate, Some(erase_item), visit::CONTAINER, &[Release, Unwind]),
    row(Dimension::ChildTurnover, replace_child, None, visit::NODE, &[Release, Clear]),
    row(Dimension::ItemTurnover, replace_item, None, visit::CONTAINER, &[Release]),
    row(Dimension::TreeDepth, deeper_child, None, visit::BRANCH, &[Release, Clear, Detach, Frame]),
    row(Dimension::ContainerDepth, deeper_item, None, visit::TIP, &[Release, Erase, Pop]),
    row(Dimension::DestructorDepth, deeper_member, None, visit::TIP, &[Release, Drain]),
    row(Dimension::DestructorLines, line, None, visit::OWNER, &[Release, Frame]),
    row(Dimension::DrainAutoreleases, late_entry, None, visit::POOL, &[Frame, Drain, Pop, Shutdown]),
    row(Dimension::Generations, generation, None, &[], &[Outlast]),
    row(Dimension::LiveObjects, live_object, Some(kill_object), visit::HEAP, &[Shutdown, Unwind]),
    row(Dimension::ObjectsMade, passing_object, None, visit::HISTORY, &[Release]),
    row(Dimension::Frames, frame, None, visit::HISTORY, &[Frame]),
    row(Dimension::EmptyFrames, empty_frame, None, visit::IDLE, &[Frame]),
    row(Dimension::Drains, drain, None, visit::HISTORY, &[Drain]),
    row(Dimension::Pops, pop, None, visit::HISTORY, &[Pop]),
    row(Dimension::Shutdowns, shutdown, None, visit::HISTORY, &[Shutdown]),
];

/// The length of a list whose members come and go.
const STEADY_LENGTH: usize = 5;

fn retain(b: &mut Builder, it: &mut Structure) -> Option<()> {
    b.run([Op::Call(Verb::Retain, it.root)])
}

fn release(b: &mut Builder, it: &mut Structure) -> Option<()> {
    b.give_up(it.root)
}

fn holder(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let holder = b.pooled()?;
    it.members.push_back(holder);
    b.run([Op::Insert(holder, it.shared)])
}

fn drop_holder(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let holder = it.take_member()?;
    b.run([Op::Erase(holder, it.shared)])
}

/// The same object is used, and joins and leaves the same holder in each way that it can.
fn round_of_calls(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let (holder, id) = (it.root, it.shared);
    // Three ways, so that each in turn meets a multiple of any power of two.
    let removals =
        [Op::RemoveChild(holder, id), Op::RemoveFromParent(id), Op::RemoveChildren(holder)];
    b.run([Op::AddChild(holder, id), removals[it.members.len() % removals.len()]]);
    b.run([Op::Insert(holder, id), Op::Erase(holder, id)]);
    b.run([Op::Call(Verb::Retain, id), Op::Call(Verb::Release, id)]);
    it.members.push_back(id);
    b.run([Op::Call(Verb::Use, id)])
}

fn entry(b: &mut Builder, it: &mut Structure) -> Option<()> {
    it.members.push_back(b.pooled()?);
    Some(())
}

fn repeated_entry(b: &mut Builder, it: &mut Structure) -> Option<()> {
    b.run([Op::Call(Verb::Retain, it.shared), Op::Call(Verb::Autorelease, it.shared)])
}

fn pool(b: &mut Builder, it: &mut Structure) -> Option<()> {
    b.run([Op::Push])?;
    entry(b, it)
}

fn close_pool(b: &mut Builder, _: &mut Structure) -> Option<()> {
    if b.model.current_pool() == 0 { None } else { b.run([Op::Pop]) }
}

fn child(b: &mut Builder, it: &mut Structure) -> Option<()> {
    it.members.push_back(b.held_by(it.root, Op::AddChild)?);
    Some(())
}

fn remove_child(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let child = it.take_member()?;
    b.run([Op::RemoveChild(it.root, child)]).or_else(|| b.run([Op::RemoveFromParent(child)]))
}

fn item(b: &mut Builder, it: &mut Structure) -> Option<()> {
    it.members.push_back(b.held_by(it.root, Op::Insert)?);
    Some(())
}

fn duplicate(b: &mut Builder, it: &mut Structure) -> Option<()> {
    it.members.push_back(it.shared);
    b.run([Op::Insert(it.root, it.shared)])
}

fn erase_item(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let item = it.take_member()?;
    b.run([Op::Erase(it.root, item)])
}

fn replace_child(b: &mut Builder, it: &mut Structure) -> Option<()> {
    while it.members.len() <= STEADY_LENGTH {
        child(b, it)?;
    }
    remove_child(b, it)
}

fn replace_item(b: &mut Builder, it: &mut Structure) -> Option<()> {
    while it.members.len() <= STEADY_LENGTH {
        item(b, it)?;
    }
    erase_item(b, it)
}

fn deeper(b: &mut Builder, it: &mut Structure, link: fn(Id, Id) -> Op) -> Option<()> {
    it.tip = b.held_by(it.tip, link)?;
    it.members.push_back(it.tip);
    Some(())
}

fn deeper_child(b: &mut Builder, it: &mut Structure) -> Option<()> {
    deeper(b, it, Op::AddChild)
}

fn deeper_item(b: &mut Builder, it: &mut Structure) -> Option<()> {
    deeper(b, it, Op::Insert)
}

fn deeper_member(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let part = b.owned()?;
    b.run([Op::OnDestroy(it.tip, Verb::Release, part)])?;
    it.tip = part;
    it.members.push_back(part);
    Some(())
}

fn line(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let part = b.owned()?;
    it.members.push_back(part);
    b.run([Op::OnDestroy(it.root, Verb::Release, part)])
}

fn late_entry(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let owner = b.pooled()?;
    it.members.push_back(owner);
    b.run([Op::OnDestroy(owner, Verb::Create, b.next_id())])
}

fn generation(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let next = b.next_id();
    // Where a drain loses what is autoreleased, only a release can hand on.
    if b.space.setup().rules().drain_reentry == Reentry::Lost {
        b.run([Verb::New, Verb::Release].map(|verb| Op::OnDestroy(it.tip, verb, next)))?;
    } else {
        b.run([Op::OnDestroy(it.tip, Verb::Create, next)])?;
    }
    it.tip = next;
    Some(())
}

fn live_object(b: &mut Builder, it: &mut Structure) -> Option<()> {
    it.members.push_back(b.owned()?);
    Some(())
}

fn kill_object(b: &mut Builder, it: &mut Structure) -> Option<()> {
    b.give_up(it.take_member()?)
}

fn passing_object(b: &mut Builder, it: &mut Structure) -> Option<()> {
    let object = b.owned()?;
    it.members.push_back(object);
    b.give_up(object)
}

fn frame(b: &mut Builder, it: &mut Structure) -> Option<()> {
    entry(b, it)?;
    b.run([Op::Frame])
}

fn empty_frame(b: &mut Builder, _: &mut Structure) -> Option<()> {
    b.run([Op::Frame])
}

fn drain(b: &mut Builder, it: &mut Structure) -> Option<()> {
    entry(b, it)?;
    b.run([Op::Drain])
}

fn pop(b: &mut Builder, it: &mut Structure) -> Option<()> {
    pool(b, it)?;
    b.run([Op::Pop])
}

fn shutdown(b: &mut Builder, it: &mut Structure) -> Option<()> {
    entry(b, it)?;
    b.shut_down_early()
}
