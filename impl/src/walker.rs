//! A walk of the tree that does not borrow the runtime.

use crate::error::Error;
use crate::runtime::Runtime;
use crate::store::{Id, Plan, Slab, Spread};
use std::collections::HashMap;

/// A walk of a tree, parents first, during which anything may change. See [`Runtime::walker`].
///
/// It goes through the nodes that were in the tree when it began, in the order that they had then.
/// It leaves out a node if, when its turn comes, that node or one between it and the root is dead or
/// is no longer under the parent that it had; what is below that one is then left out for good. It
/// ends if the root dies. So every id that it gives is
/// alive and below the root, none comes twice, and a node that is added waits for the next walk.
///
/// A step takes constant time, averaged over the steps and the removals between them.
#[derive(Clone, Debug, Default)]
pub struct Walker {
    plan: Plan,
    /// How many of its steps have had their turn.
    done: usize,
    /// By depth, the steps from the root to the latest node.
    path: Vec<u32>,
    /// How many of those are still in place.
    in_place: usize,
    /// How many cuts there had been when the path was last checked.
    cuts: u64,
    /// The depths of the nodes that have been on a long path, of those among the first `indexed` steps.
    depths: HashMap<u32, usize, Spread>,
    indexed: u32,
}

/// Up to this length, to check a whole path is quicker than to look where the cuts were.
const SHORT_PATH: usize = 16;

impl<T> Runtime<T> {
    /// Begins a walk of `root` and its descendants, for an update loop.
    ///
    /// ```
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// let [scene, ship, flame, star] = [9, 1, 9, 2].map(|life| game.create(life));
    /// game.add_child(scene, ship)?;
    /// game.add_child(ship, flame)?;
    /// game.add_child(scene, star)?;
    ///
    /// let mut walker = game.walker(scene)?;
    /// while let Some(node) = walker.next(&game) {
    ///     game[node] -= 1;
    ///     if game[node] == 0 {
    ///         game.remove_from_parent(node)?;
    ///     }
    /// }
    /// // The flame left the scene with its ship, before its turn.
    /// assert_eq!([scene, ship, flame, star].map(|node| game[node]), [8, 0, 9, 1]);
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// `object.dead`
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn walker(&self, root: Id) -> Result<Walker, Error> {
        self.slab.call_sites.enter();
        let mut walker = Walker::default();
        walker.restart(self, root)?;
        Ok(walker)
    }
}

impl Walker {
    /// Begins a new walk in the memory of the old one, so that a steady frame allocates nothing.
    ///
    /// # Errors
    /// `object.dead`, after which the walk is empty.
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn restart<T>(&mut self, runtime: &Runtime<T>, root: Id) -> Result<(), Error> {
        (self.done, self.in_place, self.indexed) = (0, 0, 0);
        self.depths.clear();
        self.cuts = runtime.slab.cuts.count();
        runtime.slab.find(root).inspect_err(|_| self.plan.clear())?;
        self.plan.remake(&runtime.slab, root);
        self.path.resize(self.plan.height(), 0);
        Ok(())
    }

    /// The next node. In any runtime but the one in which the walk began, there is none.
    #[inline]
    pub fn next<T>(&mut self, runtime: &Runtime<T>) -> Option<Id> {
        let slab = &runtime.slab;
        if self.cuts != slab.cuts.count() {
            self.check_path(slab);
        }
        while let Some(step) = self.plan.steps().get(self.done) {
            self.done += 1;
            let depth = step.depth as usize;
            if depth > self.in_place {
                continue;
            }
            if let Some(node) = self.plan.in_place(step, slab) {
                self.path[depth] = self.done as u32 - 1;
                self.in_place = depth + 1;
                return Some(node);
            }
            self.in_place = depth;
        }
        None
    }

    /// How far below the root the node is that [`next`](Self::next) has just given.
    #[inline]
    pub fn depth(&self) -> usize {
        self.plan.steps()[..self.done].last().map_or(0, |step| step.depth as usize)
    }

    /// Leaves out the descendants of the node that [`next`](Self::next) has just given.
    #[inline]
    pub fn skip_children(&mut self) {
        self.in_place = self.in_place.min(self.depth());
    }

    #[inline(never)]
    fn check_path<T>(&mut self, slab: &Slab<T>) {
        let cuts = slab.cuts.since(std::mem::replace(&mut self.cuts, slab.cuts.count()));
        let cuts = cuts.filter(|cuts| SHORT_PATH * cuts.len() < self.in_place);
        if cuts.is_some() {
            self.index_path();
        }
        let has_moved = |&depth: &usize| {
            let step = || &self.plan.steps()[self.path[depth] as usize];
            depth < self.in_place && self.plan.in_place(step(), slab).is_none()
        };
        let first_moved = match cuts {
            None => (0..self.in_place).find(has_moved),
            Some(cuts) => {
                let below_cuts = cuts.iter().filter_map(|cut| Some(self.depths.get(cut)? + 1));
                // The root may have died with a tree above it.
                below_cuts.chain([0]).filter(has_moved).min()
            }
        };
        self.in_place = first_moved.unwrap_or(self.in_place);
    }

    fn index_path(&mut self) {
        let path = self.path[..self.in_place].iter().enumerate();
        for (depth, &step) in path.rev().take_while(|&(_, &step)| step >= self.indexed) {
            self.depths.insert(self.plan.steps()[step as usize].index, depth);
        }
        self.indexed = self.done as u32;
    }
}
