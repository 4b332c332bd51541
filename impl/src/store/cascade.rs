//! The release of a parent's children, for as long as it runs no destructor.

use super::attachments::Attachments;
use super::counts::{Counts, Owner};
use super::links::{NONE, link_to};
use super::releases::ReleaseLog;
use super::slab::Slab;
use super::slot::{RETIRED, Slot};
use super::slot_lists::SlotLists;
use super::unwind::Unwind;

/// Former children that are yet to be released, from `at` on.
#[derive(Clone, Copy)]
pub(crate) struct Siblings {
    at: u32,
    /// If they go from last to first, the one at which they end.
    back_to: Option<u32>,
}

/// The order in which children are released.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    FirstToLast,
    LastToFirst,
}

impl Siblings {
    /// Those after the first, whose slot this is.
    #[inline(always)]
    fn rest<T>(self, slot: &Slot<T>) -> Option<Siblings> {
        let at = match self.back_to {
            None => link_to(slot.links.next)?,
            Some(first) => (self.at != first).then_some(slot.links.previous)?,
        };
        Some(Siblings { at, ..self })
    }
}

impl<T> Slab<T> {
    /// Leaves `parent` childless. Each child keeps its parent link until
    /// [`pop_child`](Self::pop_child) reaches it, which saves a pass. Call
    /// [`unparent`](Self::unparent) before anything else looks at them.
    #[inline]
    pub(crate) fn take_children(&mut self, parent: u32, order: Order) -> Option<Siblings> {
        self.note_cut(parent);
        let first = link_to(std::mem::replace(&mut self.links(parent).first_child, NONE))?;
        Some(match order {
            Order::FirstToLast => Siblings { at: first, back_to: None },
            Order::LastToFirst => Siblings { at: self.links(first).previous, back_to: Some(first) },
        })
    }

    /// Ends the leading `siblings` for as long as each dies quietly, and with them the trees below those
    /// for which `may_descend` holds. The lists that are then unfinished go to `leave`, outermost
    /// first, but for the innermost, which is returned.
    #[inline]
    pub(crate) fn end_siblings(
        &mut self,
        siblings: Siblings,
        may_descend: impl Fn(u32) -> bool,
        mut leave: impl FnMut(Siblings),
        unwind: &mut Unwind,
    ) -> Option<Siblings> {
        let Slab { slots, lists, releases, outer_siblings: outer, .. } = self;
        if siblings.back_to.is_some() {
            return end_backwards(slots, siblings, lists, releases, unwind);
        }
        let at = end_trees(slots, siblings.at, outer, may_descend, lists, releases, unwind)?;
        outer.drain(..).for_each(|at| leave(Siblings { at, back_to: None }));
        Some(Siblings { at, back_to: None })
    }

    /// Ends an object without a row, unless the value of its field would die with it. It keeps its slot
    /// until it is [`evict`](Self::evict)ed.
    #[inline]
    pub(crate) fn end_quietly(&mut self, index: u32, unwind: &mut Unwind) -> Option<()> {
        release_inline_field(&mut self.slots, index, &mut self.releases)?;
        unwind.guard(|| self.slots[index as usize].live = None);
        Some(())
    }

    /// All of `siblings` in their order, now without a parent.
    pub(crate) fn unparent(&mut self, mut siblings: Option<Siblings>) -> Vec<u32> {
        let mut children = Vec::new();
        while let Some(waiting) = siblings {
            let (child, rest) = self.pop_child(waiting);
            children.push(child);
            siblings = rest;
        }
        children
    }

    /// The next of `siblings`, now without a parent, and the rest.
    #[inline]
    pub(crate) fn pop_child(&mut self, siblings: Siblings) -> (u32, Option<Siblings>) {
        let slot = &mut self.slots[siblings.at as usize];
        slot.links.parent = NONE;
        (siblings.at, siblings.rest(slot))
    }
}

/// `None`, with nothing changed, if the object has a row or the field has its value's last reference.
#[inline(always)]
fn release_inline_field<T>(slots: &mut [Slot<T>], owner: u32, log: &mut ReleaseLog) -> Option<()> {
    let attachments = slots[owner as usize].attachments;
    if attachments.extra().is_some() {
        return None;
    }
    if let Some(value) = attachments.inline_field().and_then(|field| field.value) {
        slots[value as usize].release_unless_last(Owner::Holder).then_some(())?;
        log.note(&[value]);
    }
    Some(())
}

/// Ends a child whose parent has its last reference, unless that would end the value of its field or
/// need its row. It keeps its links to its siblings and children.
#[inline(always)]
fn end_child<T>(
    slots: &mut [Slot<T>],
    child: u32,
    may_descend: impl Fn(u32) -> bool,
    log: &mut ReleaseLog,
    unwind: &mut Unwind,
) -> Option<()> {
    let slot = &slots[child as usize];
    if !slot.dies_alone(Owner::Holder) {
        let is_last = slot.live.as_ref()?.counts == Counts::single(1);
        let is_plain = !slot.attachments.had_child() || may_descend(child);
        (is_last && is_plain && slot.generation < RETIRED - 1).then_some(())?;
        release_inline_field(slots, child, log)?;
        slots[child as usize].attachments = Attachments::default();
    }
    let slot = &mut slots[child as usize];
    slot.links.parent = NONE;
    slot.vacate(unwind);
    Some(())
}

/// Returns the node at which it had to stop. `outer` then has where to go on in each outer list.
///
/// Not inlined: as arguments, the slices are known not to alias whatever `Drop` touches.
#[inline(never)]
fn end_trees<T>(
    slots: &mut [Slot<T>],
    mut at: u32,
    outer: &mut Vec<u32>,
    may_descend: impl Fn(u32) -> bool,
    lists: &mut SlotLists,
    log: &mut ReleaseLog,
    unwind: &mut Unwind,
) -> Option<u32> {
    loop {
        if slots[at as usize].links.next == at + 1 {
            let start = at;
            at = end_neighbours(slots, at, unwind);
            lists.free_range(start..at);
        }
        if end_child(slots, at, &may_descend, log, unwind).is_none() {
            return Some(at);
        }
        lists.free(at);
        let links = &mut slots[at as usize].links;
        at = match link_to(std::mem::replace(&mut links.first_child, NONE)) {
            Some(first_child) => {
                outer.extend(link_to(links.next));
                first_child
            }
            None => link_to(links.next).or_else(|| outer.pop())?,
        };
    }
}

/// Children that were made together lie side by side, and need not wait for each other's links.
/// Ends each that dies alone and has its next sibling in the next slot, and returns the first other.
#[inline(always)]
fn end_neighbours<T>(slots: &mut [Slot<T>], mut at: u32, unwind: &mut Unwind) -> u32 {
    for slot in &mut slots[at as usize..] {
        if slot.links.next != at + 1 || !slot.dies_alone(Owner::Holder) {
            break;
        }
        slot.links.parent = NONE;
        slot.vacate(unwind);
        at += 1;
    }
    at
}

/// The same in the order of 2.2, whose parents leave their children to a pool.
#[inline(never)]
fn end_backwards<T>(
    slots: &mut [Slot<T>],
    mut siblings: Siblings,
    lists: &mut SlotLists,
    log: &mut ReleaseLog,
    unwind: &mut Unwind,
) -> Option<Siblings> {
    while end_child(slots, siblings.at, |_| false, log, unwind).is_some() {
        lists.free(siblings.at);
        siblings = siblings.rest(&slots[siblings.at as usize])?;
    }
    Some(siblings)
}
