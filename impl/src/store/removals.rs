//! The removals that are in progress. They nest, because a destructor may start another.
//!
//! To tell whether one is in progress below a node, each marks the path up from its parent, as far as
//! the first node that is marked already. That waits until somebody asks, so most removals never do it.

use super::id::Id;
use super::slab::Slab;
use std::collections::HashSet;
use std::iter::successors;

/// A child list that is releasing.
pub(crate) struct Removal {
    pub(crate) parent: u32,
    /// The child that it is releasing, as long as that is its first.
    pub(crate) only_child: Option<Id>,
    /// The position of the task that will release the other children, if there are any.
    pub(crate) rest: Option<usize>,
    /// Those children, sorted, once somebody has looked for one.
    pub(crate) sorted_rest: Option<Box<[u32]>>,
}

/// What is in progress at one slot of the slab.
#[derive(Clone, Copy, Default)]
struct Activity {
    /// The position in the stack of the removal from this node.
    removal: Option<u32>,
    /// How many of its children are marked, plus 1 if its own removal has marked it.
    marks: u32,
    is_erasing: bool,
    /// How many calls on fields and keys will still touch the object.
    pins: u32,
}

#[derive(Default)]
pub(crate) struct Removals {
    /// Innermost last.
    stack: Vec<Removal>,
    /// How many of the outermost removals have marked their paths.
    marked: usize,
    slots: Vec<Activity>,
}

impl Removals {
    #[inline]
    fn at(&self, index: u32) -> Activity {
        self.slots.get(index as usize).copied().unwrap_or_default()
    }

    #[inline]
    fn at_mut(&mut self, index: u32) -> &mut Activity {
        if self.slots.len() <= index as usize {
            self.slots.resize(index as usize + 1, Activity::default());
        }
        &mut self.slots[index as usize]
    }

    /// Whether a call that is in progress will still touch the object.
    #[inline]
    pub(crate) fn is_busy(&self, index: u32) -> bool {
        let activity = self.at(index);
        activity.removal.is_some() || activity.is_erasing || activity.pins != 0
    }

    /// Whether a parent may die without [`note_disowning`](Self::note_disowning).
    #[inline]
    pub(crate) fn is_unconcerned(&self, parent: u32) -> bool {
        self.marked == 0 && !self.is_busy(parent)
    }

    pub(crate) fn check_idle(&self) {
        assert!(self.stack.is_empty() && self.marked == 0, "a removal has not ended");
        for (activity, index) in self.slots.iter().zip(0..) {
            assert!(!self.is_busy(index) && activity.marks == 0, "slot {index} is still busy");
        }
    }

    pub(crate) fn pin(&mut self, index: u32) {
        self.at_mut(index).pins += 1;
    }

    pub(crate) fn unpin(&mut self, index: u32) {
        self.at_mut(index).pins -= 1;
    }

    pub(crate) fn is_erasing(&self, container: u32) -> bool {
        self.at(container).is_erasing
    }

    pub(crate) fn set_erasing(&mut self, container: u32, is_erasing: bool) {
        self.at_mut(container).is_erasing = is_erasing;
    }

    /// The removal from `parent`.
    pub(crate) fn of(&mut self, parent: u32) -> Option<&mut Removal> {
        let position = self.at(parent).removal?;
        Some(&mut self.stack[position as usize])
    }

    #[inline]
    pub(crate) fn begin(&mut self, parent: u32, first_child: Id, rest: Option<usize>) {
        self.at_mut(parent).removal = Some(self.stack.len() as u32);
        self.stack.push(Removal { parent, only_child: Some(first_child), rest, sorted_rest: None });
    }

    /// The innermost removal goes on to its second child.
    #[inline]
    pub(crate) fn pass_first_child(&mut self) {
        self.stack.last_mut().expect("a removal is in progress").only_child = None;
    }

    /// Ends the innermost removal.
    #[inline]
    pub(crate) fn end<T>(&mut self, slab: &Slab<T>) {
        self.unmark_down_to(self.stack.len() - 1, slab);
        let removal = self.stack.pop().expect("a removal is in progress");
        self.at_mut(removal.parent).removal = None;
    }

    /// The parent of the innermost removal from `top` or from a node below it. A removal that has
    /// released no child but `asker` does not count, unless one is in progress below `asker` too.
    ///
    /// If there is none, `top` and all below it are left unmarked, so they may be unlinked.
    pub(crate) fn innermost_within<T>(
        &mut self,
        top: u32,
        asker: Id,
        slab: &Slab<T>,
    ) -> Option<u32> {
        // The asker's own removal can only be the innermost, since its cascade has just begun.
        let is_exempt = self.stack.last()?.only_child == Some(asker)
            && self.innermost_among(self.stack.len(), asker.index(), slab).is_none();
        self.innermost_among(self.stack.len() - usize::from(is_exempt), top, slab)
    }

    /// The same among the `counted` outermost removals.
    fn innermost_among<T>(&mut self, counted: usize, top: u32, slab: &Slab<T>) -> Option<u32> {
        self.unmark_down_to(counted, slab);
        if slab.first_child(top).is_none() {
            let is_counted = self.at(top).removal.is_some_and(|at| (at as usize) < counted);
            return is_counted.then_some(top);
        }
        while self.marked < counted {
            self.mark(self.stack[self.marked].parent, slab);
            self.marked += 1;
        }
        if self.at(top).marks == 0 {
            return None;
        }
        let mut passed = HashSet::new();
        let mut parents = self.stack[..counted].iter().rev().map(|removal| removal.parent);
        parents.find(|&parent| {
            let path = successors(Some(parent), |&node| slab.parent(node));
            path.take_while(|&node| passed.insert(node)).any(|node| node == top)
        })
    }

    /// Carries the marks of `child` up to its new parent.
    pub(crate) fn note_link<T>(&mut self, parent: u32, child: u32, slab: &Slab<T>) {
        if self.at(child).marks != 0 {
            self.mark(parent, slab);
        }
    }

    /// Forgets the marks that a dead node had from its children.
    #[inline]
    pub(crate) fn note_disowning(&mut self, node: u32) {
        if self.marked != 0 {
            self.at_mut(node).marks = 0;
        }
    }

    fn mark<T>(&mut self, from: u32, slab: &Slab<T>) {
        for node in successors(Some(from), |&node| slab.parent(node)) {
            let marks = &mut self.at_mut(node).marks;
            *marks += 1;
            if *marks > 1 {
                return;
            }
        }
    }

    #[inline]
    fn unmark_down_to<T>(&mut self, length: usize, slab: &Slab<T>) {
        while self.marked > length {
            self.marked -= 1;
            self.unmark(self.stack[self.marked].parent, slab);
        }
    }

    fn unmark<T>(&mut self, from: u32, slab: &Slab<T>) {
        for node in successors(Some(from), |&node| slab.parent(node)) {
            let marks = &mut self.at_mut(node).marks;
            *marks -= 1;
            if *marks > 0 {
                return;
            }
        }
    }
}
