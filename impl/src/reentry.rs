//! A destructor's changes to trees and containers, which may come in the middle of a removal.
//!
//! Only they need the checks for `holder.busy`: between operations no list is releasing.

use crate::context::Task;
use crate::error::{Error, FaultKind};
use crate::runtime::Runtime;
use crate::store::{Id, Release};

impl<T> Runtime<T> {
    pub(crate) fn nested_add_child(&mut self, parent: Id, child: Id) -> Result<(), Error> {
        self.check_usable(parent)?;
        self.slab.find(child)?;
        self.check_children_idle(parent.index())?;
        self.unparent_waiting_children();
        self.link_child(parent, child)?;
        self.removals.note_link(parent.index(), child.index(), &self.slab);
        Ok(())
    }

    pub(crate) fn nested_remove_child(&mut self, parent: Id, child: Id) -> Result<(), Error> {
        self.check_usable(parent)?;
        self.check_usable(child)?;
        if child == self.asker() {
            // It is nobody's child, but a list that is releasing may still show it.
            return self.check_children_idle(parent.index());
        }
        self.unparent_waiting_children();
        if self.slab.parent(child.index()) == Some(parent.index()) {
            return self.nested_detach(parent.index(), child.index());
        }
        if self.search_would_stumble(parent.index(), child.index()) {
            return Err(self.holder_busy(parent.index()));
        }
        Ok(())
    }

    pub(crate) fn nested_remove_from_parent(&mut self, child: Id) -> Result<(), Error> {
        if child == self.asker() {
            return Ok(());
        }
        self.slab.find(child)?;
        self.unparent_waiting_children();
        let Some(parent) = self.slab.parent(child.index()) else { return Ok(()) };
        self.nested_detach(parent, child.index())
    }

    pub(crate) fn nested_remove_children(&mut self, parent: Id) -> Result<(), Error> {
        self.check_usable(parent)?;
        self.check_children_idle(parent.index())?;
        self.unparent_waiting_children();
        self.check_tree_idle(parent.index())?;
        self.begin_clearing(parent.index());
        Ok(())
    }

    pub(crate) fn nested_insert(&mut self, container: Id, item: Id) -> Result<(), Error> {
        self.check_usable(container)?;
        self.slab.find(item)?;
        if self.removals.is_erasing(container.index()) {
            return Err(self.holder_busy(container.index()));
        }
        self.append_item(container, item)
    }

    pub(crate) fn nested_erase(&mut self, container: Id, item: Id) -> Result<(), Error> {
        self.check_usable(container)?;
        self.check_usable(item)?;
        let container = container.index();
        if !self.removals.is_erasing(container) {
            self.begin_erasing(container, item.index());
        } else if item == self.asker()
            || self.item_list(container).is_some_and(|items| items.contains(item.index()))
        {
            return Err(self.holder_busy(container));
        }
        Ok(())
    }

    /// `object.dead`, but for the object whose own destructor asks (`destroy.own`).
    #[inline]
    pub(crate) fn check_usable(&self, id: Id) -> Result<(), Error> {
        if self.slab.get(id).is_none() && self.dying.last().is_none_or(|dying| dying.id != id) {
            return Err(self.slab.refusal(FaultKind::Dead, id));
        }
        Ok(())
    }

    fn nested_detach(&mut self, parent: u32, child: u32) -> Result<(), Error> {
        self.check_children_idle(parent)?;
        self.check_tree_idle(child)?;
        if self.unlink_and_release(child) == Release::MustDestroy {
            self.begin_destroying_child(parent, child);
        }
        Ok(())
    }

    /// The object whose destructor asked for the call that is being carried out.
    fn asker(&self) -> Id {
        self.dying.last().expect("data is dropped after its destructors' calls").id
    }

    fn check_children_idle(&mut self, parent: u32) -> Result<(), Error> {
        match self.removals.of(parent) {
            Some(_) => Err(self.holder_busy(parent)),
            None => Ok(()),
        }
    }

    /// An engine's cleanup walks the whole tree that it removes.
    fn check_tree_idle(&mut self, top: u32) -> Result<(), Error> {
        match self.removals.innermost_within(top, self.asker(), &self.slab) {
            Some(parent) => Err(self.holder_busy(parent)),
            None => Ok(()),
        }
    }

    /// Whether an engine that looks for `node` among the children of `parent` would meet one that
    /// has been released, or find `node` waiting for its release.
    fn search_would_stumble(&mut self, parent: u32, node: u32) -> bool {
        let Some(removal) = self.removals.of(parent) else { return false };
        if removal.only_child.is_none() {
            return true;
        }
        let Some(position) = removal.rest else { return false };
        let waiting = removal.sorted_rest.get_or_insert_with(|| {
            let Task::Unparented(children) = &self.tasks[position] else {
                unreachable!("the other children wait until the first is released");
            };
            let mut sorted: Box<[u32]> = children.as_slice().into();
            sorted.sort_unstable();
            sorted
        });
        waiting.binary_search(&node).is_ok()
    }

    /// Children that wait for their release are still linked to each other and to their parent.
    /// This undoes that before a destructor can tell. No task is passed twice, because the search
    /// stops at the last of those that have been added since the previous one.
    fn unparent_waiting_children(&mut self) {
        let mut tasks = self.tasks.iter_mut().rev();
        while self.linked_tasks > 0 {
            let task = tasks.next().expect("the linked tasks are counted");
            if let Task::Children(siblings) = *task {
                *task = Task::Unparented(self.slab.unparent(Some(siblings)).into_iter());
                self.linked_tasks -= 1;
            }
        }
    }

    pub(crate) fn holder_busy(&self, owner: u32) -> Error {
        Error::refused(FaultKind::HolderBusy, Some(self.slab.id(owner)))
    }
}
