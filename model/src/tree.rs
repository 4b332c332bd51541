//! The node tree.

use crate::event::{Fault, FaultKind, Verdict};
use crate::ledger::{Held, Holder};
use crate::op::Id;
use crate::state::{Model, Step};

impl Model {
    /// `tree.add`
    pub(crate) fn add_child(&mut self, parent: Id, child: Id) -> Verdict {
        self.require_alive(&[parent, child])?;
        // `tree.reparent`
        if self.object(child).parent.is_some() {
            return Err(Fault::on(child, FaultKind::Reparent));
        }
        // `tree.cycle`
        if child == parent || self.is_ancestor(child, parent) {
            return Err(Fault::on(child, FaultKind::Cycle));
        }
        self.retain(child)?;
        // `tree.list.pooled`
        if self.rules.pools_child_list && !self.object(parent).had_child {
            self.take(Holder::Pool(self.pool), Held::ChildList(parent));
        }
        self.object_mut(parent).had_child = true;
        self.object_mut(child).parent = Some(parent);
        self.take(Holder::Children(parent), Held::Object(child));
        Ok(())
    }

    /// `tree.remove`, `tree.remove.order`
    pub(crate) fn remove_child(&mut self, parent: Id, child: Id) -> Verdict {
        self.require_alive(&[parent, child])?;
        let children = Holder::Children(parent);
        let Some(time) = self.ledger.first(children, Held::Object(child)) else {
            // `tree.remove.absent`
            return Ok(());
        };
        self.keep_busy(parent);
        self.clear_parent_link(child);
        self.let_go(children, time, Held::Object(child))
    }

    /// `tree.detach`
    pub(crate) fn remove_from_parent(&mut self, child: Id) -> Verdict {
        self.require_alive(&[child])?;
        match self.object(child).parent {
            Some(parent) => self.remove_child(parent, child),
            None => Ok(()),
        }
    }

    /// `tree.clear`
    pub(crate) fn remove_children(&mut self, parent: Id) -> Verdict {
        self.require_alive(&[parent])?;
        self.keep_busy(parent);
        self.clear_parent_links(parent);
        self.schedule([Step::ReleaseNext(Holder::Children(parent))]);
        Ok(())
    }

    /// `destroy.children`, and `tree.list.pooled` if a pool still has the dying node's list.
    pub(crate) fn disown_children(&mut self, parent: Id) {
        self.clear_parent_links(parent);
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

    fn clear_parent_links(&mut self, parent: Id) {
        let children: Vec<Id> = self.ledger.objects(Holder::Children(parent)).collect();
        for child in children {
            self.clear_parent_link(child);
        }
    }
}
