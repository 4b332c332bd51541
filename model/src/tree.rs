//! The node tree.

use crate::event::{Fault, FaultKind, Verdict};
use crate::ledger::{Held, Holder, Time};
use crate::op::Id;
use crate::services::state::Cleanup;
use crate::state::{Model, Step};

impl Model {
    /// `tree.add`
    pub(crate) fn add_child(&mut self, parent: Id, child: Id) -> Verdict {
        self.require_usable(&[parent])?;
        self.require_alive(&[child])?;
        self.require_idle(Holder::Children(parent))?;
        // `tree.reparent`
        if self.object(child).parent.is_some() {
            return Err(Fault::on(child, FaultKind::Reparent));
        }
        // `tree.cycle`
        if child == parent || self.is_ancestor(child, parent) {
            return Err(Fault::on(child, FaultKind::Cycle));
        }
        self.require_enterable(parent, child)?;
        self.require_room(child)?;
        // `tree.list.pooled`
        if self.rules.pools_child_list && !self.object(parent).had_child {
            self.autorelease_helper(Held::ChildList(parent).into());
        }
        self.object_mut(parent).had_child = true;
        self.object_mut(child).parent = Some(parent);
        self.welcome(parent, child);
        self.hold(Holder::Children(parent), child)
    }

    /// `tree.remove`
    pub(crate) fn remove_child(&mut self, parent: Id, child: Id, cleanup: Cleanup) -> Verdict {
        self.require_usable(&[parent, child])?;
        self.detach(parent, child, cleanup)
    }

    /// `tree.detach`. The parent may be dying.
    pub(crate) fn remove_from_parent(&mut self, child: Id, cleanup: Cleanup) -> Verdict {
        self.require_usable(&[child])?;
        match self.object(child).parent {
            Some(parent) => self.detach(parent, child, cleanup),
            None => Ok(()),
        }
    }

    fn detach(&mut self, parent: Id, child: Id, cleanup: Cleanup) -> Verdict {
        let Some(time) = self.find_to_remove(Holder::Children(parent), child)? else {
            // `tree.remove.absent`
            return Ok(());
        };
        self.require_removable(parent, Some(time))?;
        if self.removal_walks(parent, cleanup) {
            self.require_walkable(child)?;
        }
        self.keep_busy(parent);
        self.schedule([Step::Unlink(parent, child, time)]);
        self.see_off(parent, child, time, cleanup);
        Ok(())
    }

    /// `tree.remove`, `tree.remove.order`
    pub(crate) fn unlink(&mut self, parent: Id, child: Id, time: Time) -> Verdict {
        self.clear_parent_link(child);
        self.begin_releasing(Holder::Children(parent));
        self.let_go(Holder::Children(parent), time)
    }

    /// `tree.clear`
    pub(crate) fn remove_children(&mut self, parent: Id, cleanup: Cleanup) -> Verdict {
        self.require_usable(&[parent])?;
        self.require_idle(Holder::Children(parent))?;
        self.require_removable(parent, None)?;
        if self.removal_walks(parent, cleanup) {
            self.require_walkable(parent)?;
        }
        self.remove_camera(parent, cleanup)?;
        self.keep_busy(parent);
        self.schedule([Step::ClearChildren(parent)]);
        if self.services.in_use {
            self.see_all_off(parent, cleanup);
        } else {
            self.clear_parent_links(parent);
        }
        Ok(())
    }

    /// `tree.clear`, once the children have lost their parent.
    pub(crate) fn clear_children(&mut self, parent: Id) {
        self.begin_releasing(Holder::Children(parent));
        self.schedule([Step::ReleaseNext(Holder::Children(parent))]);
    }

    /// `destroy.children`, and `tree.list.pooled` if a pool still has the dying node's list.
    pub(crate) fn release_orphans(&mut self, parent: Id) {
        let list_is_pooled = self.ledger.holders(Held::ChildList(parent)).next().is_some();
        if !list_is_pooled {
            self.schedule([Step::ReleaseNext(Holder::Children(parent))]);
        }
    }

    /// `tree.list.pooled`: a list that has outlived its node lets the children go.
    pub(crate) fn release_child_list(&mut self, node: Id) {
        if !self.is_alive(node) {
            self.schedule([Step::ReleaseNext(Holder::Children(node))]);
        }
    }

    pub(crate) fn clear_parent_links(&mut self, parent: Id) {
        let children: Vec<Id> = self.ledger.objects(Holder::Children(parent)).collect();
        for child in children {
            self.clear_parent_link(child);
        }
    }
}
