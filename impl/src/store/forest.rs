//! The node tree, as links between slots.
//!
//! Children form a ring, so removal is O(1) and keeps their order.

use super::counts::Owner;
use super::id::Id;
use super::links::{Links, NONE};
use super::slab::Slab;
use super::slot::Slot;
use super::unwind::Unwind;
use std::iter::successors;
use std::num::NonZeroU32;

/// Former children that are yet to be released, from `at` round the ring to `last`.
#[derive(Clone, Copy)]
pub(crate) struct Siblings {
    at: u32,
    last: u32,
    order: Order,
}

/// The order in which children are released.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    FirstToLast,
    LastToFirst,
}

#[inline]
fn link(index: u32) -> Option<u32> {
    (index != NONE).then_some(index)
}

impl<T> Slab<T> {
    #[inline]
    fn links(&mut self, node: u32) -> &mut Links {
        &mut self.slots[node as usize].links
    }

    #[inline]
    pub(crate) fn parent(&self, node: u32) -> Option<u32> {
        link(self.slots[node as usize].links.parent)
    }

    #[inline]
    pub(crate) fn first_child(&self, node: u32) -> Option<u32> {
        link(self.slots[node as usize].links.first_child)
    }

    #[inline]
    pub(crate) fn next_sibling(&self, node: u32) -> Option<u32> {
        let Links { parent, next, .. } = self.slots[node as usize].links;
        (next != self.slots[parent as usize].links.first_child).then_some(next)
    }

    /// A reserved slot has no siblings, so a link can note where its data waits.
    pub(crate) fn note_waiting_place(&mut self, reserved: u32, place: u32) {
        self.links(reserved).next = place;
    }

    /// Meaningful only for the slot that the note was made in.
    pub(crate) fn waiting_place(&self, reserved: u32) -> u32 {
        self.slots[reserved as usize].links.next
    }

    /// The sibling before `node`, or the last one if `node` is the first.
    #[inline]
    pub(crate) fn previous_in_ring(&self, node: u32) -> u32 {
        self.slots[node as usize].links.previous
    }

    /// What follows `node` in a walk, parents first, from the node `depth` levels above it.
    #[inline]
    pub(crate) fn after(&self, depth: usize, mut node: u32) -> Option<(usize, u32)> {
        if let Some(child) = self.first_child(node) {
            return Some((depth + 1, child));
        }
        for depth in (1..=depth).rev() {
            match self.next_sibling(node) {
                Some(sibling) => return Some((depth, sibling)),
                None => node = self.parent(node)?,
            }
        }
        None
    }

    /// Visits the nodes that [`after`](Self::after) gives, with their depths.
    #[inline]
    pub(crate) fn walk_mut(&mut self, root: u32, mut visit: impl FnMut(usize, Id, &mut T)) {
        let (runtime, slots) = (self.runtime, self.slots.as_mut_slice());
        let mut descent = std::mem::take(&mut self.descent);
        descent.begin(slots[root as usize].links);
        let mut next = Some(root);
        while let Some(node) = next {
            let Slot { generation, links, live, .. } = &mut slots[node as usize];
            let live = live.as_mut().expect("a node in a tree is alive");
            visit(descent.depth(), Id::new(runtime, node, *generation), &mut live.data);
            next = descent.step(*links);
        }
        self.descent = descent;
    }

    /// Whether `root`, which has no parent, is `node` or above it.
    #[inline]
    pub(crate) fn is_root_of(&mut self, root: u32, node: u32) -> bool {
        root == node || (self.first_child(root).is_some() && self.climbs_to(root, node))
    }

    /// Gives up once the climb is longer than `root`'s tree is large. Joining two trees thus costs
    /// no more than the smaller of them, and building any tree O(n log n).
    ///
    /// A cycle is refused and so can be asked for again, which is why its path is remembered.
    fn climbs_to(&mut self, root: u32, node: u32) -> bool {
        let tree = successors(Some((0, root)), |&(depth, below)| self.after(depth, below));
        let climb = successors(self.parent(node), |&node| self.skip_up(node));
        if !tree.zip(climb).any(|(_, above)| above == root) {
            return false;
        }
        let mut next = self.parent(node);
        while let Some(above) = next.filter(|&above| above != root) {
            next = self.skip_up(above);
            self.known_roots.insert(above, root);
        }
        true
    }

    fn skip_up(&self, node: u32) -> Option<u32> {
        self.known_roots.get(&node).copied().or(self.parent(node))
    }

    #[inline]
    pub(crate) fn append(&mut self, parent: u32, child: u32) {
        let (previous, next) = match self.first_child(parent) {
            Some(first) => {
                let last = std::mem::replace(&mut self.links(first).previous, child);
                self.links(last).next = child;
                (last, first)
            }
            None => {
                self.links(parent).first_child = child;
                (child, child)
            }
        };
        self.links(child).join(parent, previous, next);
    }

    /// The usual `add_child`: a new node joins a parent that has children, so there can be no cycle
    /// and no first child. In any other case this returns `None`, and has changed nothing.
    /// It is not for destructors, since it would take a dying parent for a live one.
    #[inline(always)]
    pub(crate) fn append_leaf(
        &mut self,
        parent: Id,
        child: Id,
        max_count: NonZeroU32,
    ) -> Option<()> {
        self.current(parent)?;
        self.current(child)?;
        let slots = self.slots.as_mut_slice();
        let parent = parent.index();
        let child = child.index();
        let first = slots[parent as usize].links.first_child;
        // A parent that is childless, or yet to be made, has `NONE`, which is no slot.
        let last = slots.get(first as usize)?.links.previous;
        let Slot { links, live, .. } = &mut slots[child as usize];
        let live = live.as_mut()?;
        let may_have_two_references = max_count != NonZeroU32::MIN;
        if !links.is_lone() || !may_have_two_references {
            return None;
        }
        live.counts = live.counts.joined_while_new()?;
        links.join(parent, last, first);
        slots[first as usize].links.previous = child;
        slots[last as usize].links.next = child;
        Some(())
    }

    /// The usual removal: a leaf leaves `parent`, or any parent, which had its last reference. In
    /// any other case this returns `None`, and has changed nothing. It is not for destructors either.
    #[inline(always)]
    pub(crate) fn remove_leaf(
        &mut self,
        parent: Option<Id>,
        child: Id,
        unwind: &mut Unwind,
    ) -> Option<()> {
        let slot = self.current(child)?;
        let is_child = match parent {
            Some(parent) => slot.links.parent == parent.index() && self.current(parent).is_some(),
            None => slot.links.parent != NONE,
        };
        if !is_child || !slot.dies_alone(Owner::Holder) {
            return None;
        }
        let slots = self.slots.as_mut_slice();
        leave_ring(slots, child.index());
        slots[child.index() as usize].vacate(unwind);
        self.lists.free(child.index());
        Some(())
    }

    #[inline(always)]
    pub(crate) fn unlink(&mut self, child: u32) {
        if self.slots[child as usize].attachments.had_child() {
            self.note_cut();
        }
        leave_ring(&mut self.slots, child);
    }

    /// A node that has had children loses its parent or its children.
    #[inline]
    fn note_cut(&mut self) {
        self.known_roots.clear();
        self.cuts += 1;
    }

    /// Moves a child to just before `sibling`, or to the end.
    pub(crate) fn move_before(&mut self, parent: u32, child: u32, sibling: Option<u32>) {
        if sibling == Some(child) {
            return;
        }
        leave_ring(&mut self.slots, child);
        let Some(next) = sibling else { return self.append(parent, child) };
        let previous = std::mem::replace(&mut self.links(next).previous, child);
        self.links(previous).next = child;
        self.links(child).join(parent, previous, next);
        if self.first_child(parent) == Some(next) {
            self.links(parent).first_child = child;
        }
    }

    /// Leaves `parent` childless. Each child keeps its parent link until
    /// [`pop_child`](Self::pop_child) reaches it, which saves a pass. Call
    /// [`unparent`](Self::unparent) before anything else looks at them.
    #[inline]
    pub(crate) fn take_children(&mut self, parent: u32, order: Order) -> Option<Siblings> {
        self.note_cut();
        let first = link(std::mem::replace(&mut self.links(parent).first_child, NONE))?;
        let last = self.links(first).previous;
        Some(match order {
            Order::FirstToLast => Siblings { at: first, last, order },
            Order::LastToFirst => Siblings { at: last, last: first, order },
        })
    }

    /// Ends the leading `siblings` for as long as each dies alone, and returns the rest.
    #[inline]
    pub(crate) fn vacate_siblings(
        &mut self,
        siblings: Siblings,
        unwind: &mut Unwind,
    ) -> Option<Siblings> {
        if !self.slots[siblings.at as usize].dies_alone(Owner::Holder) {
            return Some(siblings);
        }
        let (slots, freed) = (self.slots.as_mut_slice(), &mut [0; 128]);
        let (dead, rest) = match siblings.order {
            Order::FirstToLast => vacate_ring(slots, siblings, |links| links.next, freed, unwind),
            Order::LastToFirst => {
                vacate_ring(slots, siblings, |links| links.previous, freed, unwind)
            }
        };
        self.lists.free_all(&freed[..dead]);
        rest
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
        let child = siblings.at;
        let links = self.links(child);
        links.parent = NONE;
        let at = match siblings.order {
            Order::FirstToLast => links.next,
            Order::LastToFirst => links.previous,
        };
        let rest = (child != siblings.last).then_some(Siblings { at, ..siblings });
        (child, rest)
    }

    /// The rings are closed both ways, each child is in its parent's, and there is no cycle.
    pub(crate) fn check_links(&self) {
        let nodes = || self.slots.iter().zip(0..);
        let mut listed = 0;
        for (slot, parent) in nodes().filter(|&(_, node)| self.first_child(node).is_some()) {
            assert!(slot.attachments.had_child(), "the parent {parent} is marked as a leaf");
            for child in successors(self.first_child(parent), |&child| self.next_sibling(child)) {
                let next = self.slots[child as usize].links.next;
                assert_eq!(self.parent(child), Some(parent), "the parent of {child}");
                assert_eq!(self.previous_in_ring(next), child, "the sibling before {next}");
                listed += 1;
            }
        }
        let roots = || nodes().map(|(_, node)| node).filter(|&node| self.parent(node).is_none());
        assert_eq!(listed + roots().count(), self.slots.len(), "a child is in no ring");
        let (mut reached, mut path, mut depths) = (0, Vec::new(), vec![0; self.slots.len()]);
        for root in roots() {
            for (depth, node) in
                successors(Some((0, root)), |&(depth, node)| self.after(depth, node))
            {
                path.truncate(depth);
                depths[node as usize] = depth;
                let is_above = |&it: &u32| path.get(depths[it as usize]) == Some(&it);
                assert!(
                    self.known_roots.get(&node).is_none_or(is_above),
                    "the known root of {node}"
                );
                path.push(node);
                reached += 1;
            }
        }
        assert_eq!(reached, self.slots.len(), "the tree has a cycle");
    }
}

#[inline(always)]
fn leave_ring<T>(slots: &mut [Slot<T>], child: u32) {
    let Links { parent, previous, next, .. } = slots[child as usize].links;
    slots[child as usize].links.parent = NONE;
    slots[previous as usize].links.next = next;
    slots[next as usize].links.previous = previous;
    let first = &mut slots[parent as usize].links.first_child;
    if *first == child {
        *first = if next == child { NONE } else { next };
    }
}

/// Lists the slots that it vacates in `freed`, and returns their number and the siblings that are left.
///
/// Not inlined: as arguments, the slices are known not to alias whatever `Drop` touches.
#[inline(never)]
fn vacate_ring<T>(
    slots: &mut [Slot<T>],
    Siblings { mut at, last, order }: Siblings,
    step: impl Fn(&Links) -> u32,
    freed: &mut [u32],
    unwind: &mut Unwind,
) -> (usize, Option<Siblings>) {
    let mut dead = 0;
    while dead < freed.len()
        && let Some(slot) = slots.get_mut(at as usize)
        && slot.dies_alone(Owner::Holder)
    {
        slot.links.parent = NONE;
        slot.vacate(unwind);
        freed[dead] = at;
        dead += 1;
        if at == last {
            return (dead, None);
        }
        at = step(&slot.links);
    }
    (dead, Some(Siblings { at, last, order }))
}
