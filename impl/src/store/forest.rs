//! The node tree, as links between slots.
//!
//! Children are linked both ways, so removal is O(1) and keeps their order.

use super::counts::{Counts, Owner};
use super::id::Id;
use super::links::{LAST, Links, NONE, link_to};
use super::slab::Slab;
use super::slot::Slot;
use super::unwind::Unwind;
use std::iter::successors;

impl<T> Slab<T> {
    #[inline]
    pub(super) fn links(&mut self, node: u32) -> &mut Links {
        &mut self.slots[node as usize].links
    }

    #[inline]
    pub(crate) fn parent(&self, node: u32) -> Option<u32> {
        link_to(self.slots[node as usize].links.parent)
    }

    #[inline]
    pub(crate) fn first_child(&self, node: u32) -> Option<u32> {
        link_to(self.slots[node as usize].links.first_child)
    }

    #[inline]
    pub(crate) fn next_sibling(&self, node: u32) -> Option<u32> {
        link_to(self.slots[node as usize].links.next)
    }

    #[inline]
    pub(crate) fn child_count(&self, node: u32) -> u32 {
        let last = self.first_child(node).map(|first| self.previous_in_ring(first));
        last.map_or(0, |last| self.slots[last as usize].links.next - LAST)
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
        let (previous, count) = match self.first_child(parent) {
            Some(first) => {
                let last = std::mem::replace(&mut self.links(first).previous, child);
                (last, std::mem::replace(&mut self.links(last).next, child))
            }
            None => {
                self.links(parent).first_child = child;
                (child, LAST)
            }
        };
        self.links(child).join(parent, previous, count + 1);
    }

    /// The usual `add_child`: a new node joins a parent that has children, so there can be no cycle
    /// and no first child. In any other case this returns `None`, and has changed nothing.
    /// It is not for destructors, since it would take a dying parent for a live one.
    #[inline(always)]
    pub(crate) fn append_leaf(&mut self, parent: Id, child: Id) -> Option<()> {
        let slot = self.current(child)?;
        let counts = slot.live.as_ref()?.counts.joined_while_new()?;
        if !slot.links.is_lone() {
            return None;
        }
        self.append_with(counts, parent, child.index())
    }

    /// The same for a parent without children. It is not for 2.2, in which that makes a child list.
    #[inline(always)]
    pub(crate) fn append_first_leaf(&mut self, parent: Id, child: Id) -> Option<()> {
        self.current(parent)?;
        self.current(child)?;
        let places = [parent, child].map(|id| id.index() as usize);
        let [above, below] = self.slots.get_disjoint_mut(places).ok()?;
        let live = below.live.as_mut()?;
        if above.live.is_none() || above.links.first_child != NONE || !below.links.is_lone() {
            return None;
        }
        live.counts = live.counts.joined_while_new()?;
        below.links.join(parent.index(), child.index(), LAST + 1);
        above.links.first_child = child.index();
        above.attachments.note_child();
        Some(())
    }

    /// The same as `append_leaf` for a node that `create` has just made.
    #[inline(always)]
    pub(crate) fn append_new(&mut self, parent: Id, child: u32) -> Option<()> {
        self.append_with(Counts::single(1).joined_while_new()?, parent, child)
    }

    /// `counts` are those of `child` with its parent's reference.
    #[inline(always)]
    fn append_with(&mut self, counts: Counts, parent: Id, child: u32) -> Option<()> {
        let first = self.current(parent)?.links.first_child;
        let slots = self.slots.as_mut_slice();
        // A parent that is childless, or yet to be made, has `NONE`, which is no slot.
        let last = slots.get(first as usize)?.links.previous;
        let count = slots.get(last as usize)?.links.next;
        let Slot { links, live, .. } = slots.get_mut(child as usize)?;
        live.as_mut()?.counts = counts;
        links.join(parent.index(), last, count + 1);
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
        let slot = &self.slots[child as usize];
        if slot.attachments.had_child() {
            self.note_cut(slot.links.parent);
        }
        leave_ring(&mut self.slots, child);
    }

    /// `parent` loses all its children, or one that has had children.
    #[inline]
    pub(super) fn note_cut(&mut self, parent: u32) {
        if !self.known_roots.is_empty() {
            self.known_roots.clear();
        }
        self.cuts.note(parent, self.slots.len());
    }

    /// Moves a child to just before `sibling`, or to the end.
    #[inline]
    pub(crate) fn move_before(&mut self, parent: u32, child: u32, sibling: Option<u32>) {
        if sibling == Some(child) {
            return;
        }
        leave_ring(&mut self.slots, child);
        let Some(next) = sibling else { return self.append(parent, child) };
        let first = self.links(parent).first_child;
        let last = self.links(first).previous;
        self.links(last).next += 1;
        let previous = std::mem::replace(&mut self.links(next).previous, child);
        self.links(child).join(parent, previous, next);
        if next == first {
            self.links(parent).first_child = child;
        } else {
            self.links(previous).next = child;
        }
    }

    /// Puts all the children of `parent` in this order.
    pub(crate) fn reorder(&mut self, parent: u32, children: &[u32]) {
        let (Some(&first), Some(&last)) = (children.first(), children.last()) else { return };
        self.links(parent).first_child = first;
        let nexts = children[1..].iter().copied().chain([LAST + children.len() as u32]);
        let mut previous = last;
        for (&child, next) in children.iter().zip(nexts) {
            self.links(child).join(parent, std::mem::replace(&mut previous, child), next);
        }
    }

    /// The rings are closed both ways, each child is in its parent's, and there is no cycle.
    pub(crate) fn check_links(&self) {
        let nodes = || self.slots.iter().zip(0..);
        let mut listed = 0;
        for (slot, parent) in nodes().filter(|&(_, node)| self.first_child(node).is_some()) {
            assert!(slot.attachments.had_child(), "the parent {parent} is marked as a leaf");
            let children = successors(self.first_child(parent), |&child| self.next_sibling(child));
            let count = self.child_count(parent) as usize;
            assert_eq!(children.clone().take(count + 1).count(), count, "the children of {parent}");
            for child in children {
                let next = self.next_sibling(child).unwrap_or(slot.links.first_child);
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
    let first = slots[parent as usize].links.first_child;
    let last = slots[first as usize].links.previous;
    slots[child as usize].links.parent = NONE;
    if let Some(following) = slots.get_mut(next as usize) {
        following.links.previous = previous;
        slots[last as usize].links.next -= 1;
        if child == first {
            slots[parent as usize].links.first_child = next;
        } else {
            slots[previous as usize].links.next = next;
        }
    } else if child == first {
        slots[parent as usize].links.first_child = NONE;
    } else {
        slots[previous as usize].links.next = next - 1;
        slots[first as usize].links.previous = previous;
    }
}
