//! The node tree. Any object can be a node.

use crate::context::Task;
use crate::error::{Error, FaultKind};
use crate::iter::{Children, Walk};
use crate::runtime::Runtime;
use crate::store::{Id, Owner, Release};
use std::num::NonZeroU32;

impl<T> Runtime<T> {
    /// Makes `child` the last child of `parent`, which takes a reference to it.
    ///
    /// The check for a cycle is O(1) for a childless node. Otherwise it costs the depth of `parent`
    /// or the size of `child`'s tree, whichever is less.
    ///
    /// # Errors
    /// `object.dead`, `tree.reparent`, `tree.cycle`, `count.overflow`
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn add_child(&mut self, parent: Id, child: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        if self.new_objects_have_room() && self.slab.append_leaf(parent, child).is_some() {
            return Ok(());
        }
        std::hint::cold_path();
        self.add_any_child(parent, child)
    }

    /// Whether a count of 1 can rise, even with any clones that it does not have yet.
    #[inline(always)]
    fn new_objects_have_room(&self) -> bool {
        if self.max_count == NonZeroU32::MAX {
            return true;
        }
        std::hint::cold_path();
        self.max_count != NonZeroU32::MIN && !self.mailbox.has_clones()
    }

    #[inline(never)]
    fn add_any_child(&mut self, parent: Id, child: Id) -> Result<(), Error> {
        let is_usual = !self.is_v2_2() && self.new_objects_have_room();
        if is_usual && self.slab.append_first_leaf(parent, child).is_some() {
            return Ok(());
        }
        self.book_clones();
        self.slab.find(parent)?;
        self.slab.find(child)?;
        self.link_child(parent, child)
    }

    /// [`create`](Self::create) and [`add_child`](Self::add_child) in one call, which is quicker.
    ///
    /// # Errors
    /// `object.dead`, `count.overflow`. The object is made all the same, and the pool has it.
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn create_child(&mut self, parent: Id, data: T) -> Result<Id, Error> {
        let child = self.create(data);
        self.slab.call_sites.enter();
        if !self.new_objects_have_room() || self.slab.append_new(parent, child.index()).is_none() {
            std::hint::cold_path();
            self.add_any_child(parent, child)?;
        }
        Ok(child)
    }

    /// For a live `child`, and a `parent` that is alive or is running its destructors.
    #[inline]
    pub(crate) fn link_child(&mut self, parent: Id, child: Id) -> Result<(), Error> {
        if self.slab.parent(child.index()).is_some() {
            return Err(self.slab.refusal(FaultKind::Reparent, child));
        }
        if self.slab.is_root_of(child.index(), parent.index()) {
            return Err(self.slab.refusal(FaultKind::Cycle, child));
        }
        self.raise_count(child)?.add_hold();
        let attachments = &mut self.slab.slots[parent.index() as usize].attachments;
        if !attachments.had_child() {
            attachments.note_child();
            if self.is_v2_2() {
                self.v2_2.enter_child_list(parent.index());
            }
        }
        self.slab.append(parent.index(), child.index());
        Ok(())
    }

    /// Removes `child` from `parent` in O(1) and releases it. Does nothing to a non-child.
    ///
    /// # Errors
    /// `object.dead`; `destroy.held`, `destroy.busy` or any other fault of the cascade.
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn remove_child(&mut self, parent: Id, child: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        if !self.mailbox.has_clones()
            && self.slab.remove_leaf(Some(parent), child, &mut self.unwind).is_some()
        {
            self.unwind.resume();
            return Ok(());
        }
        self.remove_any_child(parent, child)
    }

    #[inline(never)]
    fn remove_any_child(&mut self, parent: Id, child: Id) -> Result<(), Error> {
        self.book_clones();
        self.slab.find(parent)?;
        self.slab.find(child)?;
        if self.slab.parent(child.index()) != Some(parent.index()) {
            return Ok(());
        }
        self.detach(parent.index(), child.index())
    }

    /// Removes `child` from its parent, if it has one.
    ///
    /// # Errors
    /// Those of [`remove_child`](Self::remove_child).
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn remove_from_parent(&mut self, child: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        if !self.mailbox.has_clones()
            && self.slab.remove_leaf(None, child, &mut self.unwind).is_some()
        {
            self.unwind.resume();
            return Ok(());
        }
        let Some(parent) = self.parent(child)? else { return Ok(()) };
        self.remove_any_child(parent, child)
    }

    /// Removes and releases every child of `parent`.
    ///
    /// # Errors
    /// Those of [`remove_child`](Self::remove_child).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn remove_children(&mut self, parent: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.book_clones();
        self.slab.find(parent)?;
        self.begin_clearing(parent.index());
        self.run_tasks();
        self.finish()
    }

    /// The node's parent, if it has one.
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn parent(&self, node: Id) -> Result<Option<Id>, Error> {
        self.slab.call_sites.enter();
        self.slab.find(node)?;
        Ok(self.slab.parent(node.index()).map(|parent| self.slab.id(parent)))
    }

    /// The node's children, in the order in which they were added or [placed](Self::place_before).
    /// `rev` gives them last to first.
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn children(&self, node: Id) -> Result<Children<'_, T>, Error> {
        self.slab.call_sites.enter();
        self.slab.find(node)?;
        let first = self.slab.first_child(node.index());
        let ends = first.map(|first| (first, self.slab.previous_in_ring(first)));
        Ok(Children { slab: &self.slab, ends })
    }

    /// The number of the node's children, in O(1).
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn child_count(&self, node: Id) -> Result<usize, Error> {
        self.slab.call_sites.enter();
        self.slab.find(node)?;
        Ok(self.slab.child_count(node.index()) as usize)
    }

    /// `root` and its descendants, each with its depth below `root`, parents before their children.
    /// To change data on the way, use [`walk_mut`](Self::walk_mut), and for anything else a
    /// [`walker`](Self::walker).
    ///
    /// ```
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// let [scene, hero, sword, sky] = ["scene", "hero", "sword", "sky"].map(|n| game.create(n));
    /// game.add_child(scene, hero)?;
    /// game.add_child(hero, sword)?;
    /// game.add_child(scene, sky)?;
    /// assert!(game.walk(scene)?.eq([(0, scene), (1, hero), (2, sword), (1, sky)]));
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// `object.dead`
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn walk(&self, root: Id) -> Result<Walk<'_, T>, Error> {
        self.slab.call_sites.enter();
        self.slab.find(root)?;
        Ok(Walk { slab: &self.slab, next: Some((0, root.index())) })
    }

    /// Calls `visit` with the depth, id and data of each node of a [`walk`](Self::walk). It is
    /// quicker than a [`walker`](Self::walker), but only data can change on the way.
    ///
    /// ```
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// let [scene, ship, star] = [9, 1, 2].map(|life| game.create(life));
    /// game.add_child(scene, ship)?;
    /// game.add_child(scene, star)?;
    ///
    /// let mut expired = Vec::new();
    /// game.walk_mut(scene, |_depth, node, life| {
    ///     *life -= 1;
    ///     if *life == 0 {
    ///         expired.push(node);
    ///     }
    /// })?;
    /// assert_eq!(expired, [ship]);
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn walk_mut(
        &mut self,
        root: Id,
        visit: impl FnMut(usize, Id, &mut T),
    ) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.slab.find(root)?;
        self.slab.walk_mut(root, visit);
        Ok(())
    }

    #[inline]
    fn detach(&mut self, parent: u32, child: u32) -> Result<(), Error> {
        if self.unlink_and_release(child) == Release::MustDestroy {
            self.begin_destroying_child(parent, child);
            self.run_tasks();
        }
        self.finish()
    }

    #[inline(always)]
    pub(crate) fn unlink_and_release(&mut self, child: u32) -> Release {
        self.slab.unlink(child);
        self.release_one(child, Owner::Holder)
    }

    /// Leaves the cascade on the task stack. Until it is over, `parent`'s list is releasing.
    #[inline(never)]
    pub(crate) fn begin_destroying_child(&mut self, parent: u32, child: u32) {
        self.tasks.push(Task::EndRemoval);
        self.removals.begin(parent, self.slab.id(child), None);
        self.destroy_or_spare(child);
    }

    /// Removes every child, releases the first, and leaves the rest on the task stack.
    pub(crate) fn begin_clearing(&mut self, parent: u32) {
        let Some(children) = self.take_children(parent) else { return };
        let (first, rest) = self.slab.pop_child(children);
        self.tasks.push(Task::EndRemoval);
        self.removals.begin(parent, self.slab.id(first), rest.map(|_| self.tasks.len()));
        if rest.is_some() {
            self.schedule_children(rest);
            self.tasks.push(Task::PassFirstChild);
        }
        if self.release_one(first, Owner::Holder) == Release::MustDestroy {
            self.destroy_or_spare(first);
        }
    }
}
