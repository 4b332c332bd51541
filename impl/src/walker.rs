//! A walk of the tree that does not borrow the runtime.

use crate::error::Error;
use crate::runtime::Runtime;
use crate::store::{Descent, Id};

/// A walk of a tree, parents first, during which anything may change. See [`Runtime::walker`].
///
/// It goes through the nodes that were in the tree when it began, in the order that they had then.
/// It leaves out a node if, when its turn comes, that node or one between it and the root is dead or
/// is no longer under the parent that it had; what is below that one is then left out for good. It
/// ends if the root dies. So every id that it gives is
/// alive and below the root, none comes twice, and a node that is added waits for the next walk.
///
/// A step takes constant time, and the depth of the tree more if a node that has had children was
/// removed or destroyed since the last.
#[derive(Clone, Debug, Default)]
pub struct Walker {
    /// The nodes, each with its depth.
    plan: Vec<(usize, Id)>,
    /// How many of them have had their turn.
    done: usize,
    /// From the root to the latest node, for as far as they are still in place.
    path: Vec<Id>,
    /// The slab's `cuts` when the path was last checked.
    cuts: u64,
    /// For making the plan.
    descent: Descent,
}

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
        self.plan.clear();
        self.path.clear();
        (self.done, self.cuts) = (0, runtime.slab.cuts);
        let slab = &runtime.slab;
        slab.find(root)?;
        self.descent.begin(slab.slots[root.index() as usize].links);
        let mut next = Some(root.index());
        while let Some(node) = next {
            let (id, links) = (slab.id(node), slab.slots[node as usize].links);
            self.plan.push((self.descent.depth(), id));
            next = self.descent.step(links);
        }
        Ok(())
    }

    /// The next node. In any runtime but the one in which the walk began, there is none.
    #[inline]
    pub fn next<T>(&mut self, runtime: &Runtime<T>) -> Option<Id> {
        if self.cuts != runtime.slab.cuts {
            self.check_path(runtime);
        }
        while let Some(&(depth, node)) = self.plan.get(self.done) {
            self.done += 1;
            self.path.truncate(depth);
            if self.path.len() == depth && is_under(runtime, node, self.path.last()) {
                self.path.push(node);
                return Some(node);
            }
        }
        None
    }

    /// How far below the root the node is that [`next`](Self::next) has just given.
    pub fn depth(&self) -> usize {
        self.latest().map_or(0, |&(depth, _)| depth)
    }

    /// Leaves out the descendants of the node that [`next`](Self::next) has just given.
    pub fn skip_children(&mut self) {
        self.path.truncate(self.depth());
    }

    fn latest(&self) -> Option<&(usize, Id)> {
        self.plan[..self.done].last()
    }

    fn check_path<T>(&mut self, runtime: &Runtime<T>) {
        self.cuts = runtime.slab.cuts;
        let is_in_place = |&at: &usize| is_under(runtime, self.path[at], self.path[..at].last());
        self.path.truncate((0..self.path.len()).take_while(is_in_place).count());
    }
}

/// Whether `node` is alive and, unless it is the root, a child of `parent`, which is alive.
#[inline]
fn is_under<T>(runtime: &Runtime<T>, node: Id, parent: Option<&Id>) -> bool {
    runtime.is_alive(node)
        && parent.is_none_or(|parent| runtime.slab.parent(node.index()) == Some(parent.index()))
}
