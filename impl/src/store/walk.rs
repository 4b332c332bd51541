//! A walk of the tree, parents first, that nothing interrupts.
//!
//! Each link waits for the memory of the node before it. But a frame's tree is much like the last
//! frame's, so the walk guesses each node from the route that it took then, and the links only confirm
//! it. The processor can then be at many nodes at once. A wrong guess costs time and nothing else.
//! Guesses pay only in long lists of siblings, since a bushy tree has several links to follow at once.

use super::id::Id;
use super::links::{LAST, Links, NONE};
use super::slab::Slab;
use super::slot::Slot;

/// How many roots have their routes remembered.
const ROUTES: usize = 8;

/// A tree of up to so many nodes is walked without a route, and pushes out no other's.
const SMALL: usize = 32;

/// The room for so many nodes is made at once, so that the loop over them has no call of its own.
const STRETCH: usize = 256;

/// A node that a walk came to.
#[derive(Clone, Copy, Default, PartialEq)]
struct Stop {
    index: u32,
    generation: u32,
}

/// The stops of a walk, after the first few.
#[derive(Default)]
struct Route {
    /// Only the first `length` count. The rest is room that needs no growing.
    stops: Vec<Stop>,
    length: usize,
    /// Whether the next walk should guess. Until then, no stops are kept.
    is_wide: bool,
}

/// The routes of the latest walks, and their other memory.
#[derive(Default)]
pub(crate) struct Walks {
    /// The latest first.
    routes: Vec<(Id, Route)>,
    spare: Route,
    outer: Vec<u32>,
}

/// Where a walk is.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// The node that is next, or `NONE` at the end.
    pub(super) node: u32,
    pub(super) depth: usize,
    /// How many nodes have been passed in lists of more than `SMALL`.
    in_long_lists: u32,
}

impl Position {
    /// At the first child of the root with these links.
    #[inline(always)]
    pub(super) fn below(root: Links) -> Position {
        Position { node: root.first_child, depth: 1, in_long_lists: 0 }
    }

    /// Whether the tree of about so many `nodes`, which it has passed, is worth guessing.
    pub(super) fn is_wide(&self, nodes: usize) -> bool {
        self.in_long_lists as usize * 4 > nodes
    }

    /// Goes on from the node with these links. `outer` has the next sibling of each node above, and
    /// room for one more.
    #[inline(always)]
    pub(super) fn pass(&mut self, Links { first_child, next, .. }: Links, outer: &mut [u32]) {
        if first_child != NONE {
            outer[self.depth] = next;
            (self.node, self.depth) = (first_child, self.depth + 1);
            return;
        }
        self.node = next;
        while self.node >= LAST {
            if self.node > LAST + SMALL as u32 {
                std::hint::cold_path();
                self.in_long_lists += self.node - LAST;
            }
            self.depth -= 1;
            if self.depth == 0 {
                self.node = NONE;
                return;
            }
            self.node = outer[self.depth];
        }
    }
}

impl<T> Slab<T> {
    /// Visits the nodes that [`after`](Self::after) gives, with their depths.
    #[inline]
    pub(crate) fn walk_mut(&mut self, root: Id, mut visit: impl FnMut(usize, Id, &mut T)) {
        let (runtime, slots, walks) = (self.runtime, self.slots.as_mut_slice(), &mut self.walks);
        let mut visit = |depth, index, slot: &mut Slot<T>| {
            let live = slot.live.as_mut().expect("a node in a tree is alive");
            visit(depth, Id::new(runtime, index, slot.generation), &mut live.data);
        };
        let slot = &mut slots[root.index() as usize];
        visit(0, root.index(), slot);
        let mut at = Position::below(slot.links);
        make_room(&mut walks.outer, SMALL + 1);
        follow_links(slots, &mut at, &mut walks.outer, SMALL, &mut visit);
        if at.node != NONE {
            walks.go_on(root, slots, at, visit);
        }
    }
}

impl Walks {
    #[inline(never)]
    fn go_on<T>(
        &mut self,
        root: Id,
        slots: &mut [Slot<T>],
        mut at: Position,
        mut visit: impl FnMut(usize, u32, &mut Slot<T>),
    ) {
        self.bring_to_front(root);
        let (old, new) = (&mut self.routes[0].1, &mut self.spare);
        if !old.is_wide {
            let mut nodes = 0;
            while at.node != NONE {
                make_room(&mut self.outer, at.depth + STRETCH);
                nodes += follow_links(slots, &mut at, &mut self.outer, STRETCH, &mut visit);
            }
            (old.length, old.is_wide) = (0, at.is_wide(nodes));
            return;
        }
        let mut guesses = &old.stops[..old.length];
        new.length = 0;
        while let Some(slot) = slots.get(at.node as usize) {
            // A few of the guesses may have moved, if only to among the first nodes.
            let next = Stop { index: at.node, generation: slot.generation };
            let moved = guesses.iter().take(2 * SMALL).position(|&guess| guess == next);
            guesses = &guesses[moved.unwrap_or(0)..];

            make_room(&mut new.stops, new.length + STRETCH);
            make_room(&mut self.outer, at.depth + STRETCH);
            let mut room = new.stops[new.length..][..STRETCH].iter_mut();
            let outer = self.outer.as_mut_slice();
            let mut arrive = |index, slot: &mut Slot<T>, stop: &mut Stop, at: &mut Position| {
                *stop = Stop { index, generation: slot.generation };
                visit(at.depth, index, slot);
                at.pass(slot.links, outer);
            };
            while let [guess, later @ ..] = guesses {
                // The slot is found before the guess is checked, or it would wait for the link.
                let slot = &mut slots[guess.index as usize];
                if guess.index == at.node {
                    let Some(stop) = room.next() else { break };
                    arrive(guess.index, slot, stop, &mut at);
                } else if slot.generation == guess.generation && slot.links.parent != NONE {
                    break;
                }
                guesses = later;
            }
            // These nodes are new here.
            let expected = guesses.first().map_or(NONE, |guess| guess.index);
            while at.node != expected
                && let Some(slot) = slots.get_mut(at.node as usize)
                && let Some(stop) = room.next()
            {
                arrive(at.node, slot, stop, &mut at);
            }
            new.length += STRETCH - room.len();
        }
        new.is_wide = at.is_wide(new.length);
        std::mem::swap(old, new);
    }

    /// A root that has no route gets an empty one, in the memory of the oldest if there are enough.
    fn bring_to_front(&mut self, root: Id) {
        let known = self.routes.iter().position(|(owner, _)| owner.index() == root.index());
        if known.is_none() && self.routes.len() < ROUTES {
            self.routes.push((root, Route::default()));
        }
        let place = known.unwrap_or(self.routes.len() - 1);
        self.routes[..=place].rotate_right(1);
        let (owner, route) = &mut self.routes[0];
        if std::mem::replace(owner, root) != root {
            route.is_wide = false;
        }
    }
}

/// Visits up to `most` nodes without a guess, and says how many there were.
#[inline(always)]
fn follow_links<T>(
    slots: &mut [Slot<T>],
    at: &mut Position,
    outer: &mut [u32],
    most: usize,
    visit: &mut impl FnMut(usize, u32, &mut Slot<T>),
) -> usize {
    for visited in 0..most {
        let Some(slot) = slots.get_mut(at.node as usize) else { return visited };
        visit(at.depth, at.node, slot);
        at.pass(slot.links, outer);
    }
    most
}

#[inline]
fn make_room<Item: Clone + Default>(items: &mut Vec<Item>, length: usize) {
    if items.len() < length {
        items.resize(length, Item::default());
    }
}
