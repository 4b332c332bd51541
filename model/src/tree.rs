//! The node tree.

use crate::event::Verdict;
use crate::state::Step;
use crate::{FaultKind, Held, Holder, Id, Model};
use std::iter::{from_fn, successors};

impl Model {
    /// `tree.add`, `tree.reparent`, `tree.cycle`, `tree.list.pooled`
    pub(crate) fn add_child(&mut self, parent: Id, child: Id) -> Verdict {
        self.alive(&[parent, child])?;
        FaultKind::Reparent.unless(self.object(child).parent.is_none(), child)?;
        FaultKind::Cycle.unless(!self.descends_from(parent, child), child)?;
        self.retain(child)?;
        if self.rules.pools_child_list && !self.object(parent).had_child {
            self.take(Holder::Pool(self.pool), Held::ChildList(parent));
        }
        (self.object(parent).had_child, self.object(child).parent) = (true, Some(parent));
        self.take(Holder::Children(parent), Held::Object(child));
        Ok(())
    }

    /// A path up to `root` is no longer than `root`'s tree is large, so the walk can stop there.
    fn descends_from(&self, node: Id, root: Id) -> bool {
        let ancestors = successors(Some(node), |id| self.objects[id.0 as usize].parent);
        let mut open = vec![self.ledger.objects(Holder::Children(root))];
        let below_root = from_fn(|| {
            while let Some(siblings) = open.last_mut() {
                let Some(id) = siblings.next() else {
                    open.pop();
                    continue;
                };
                open.push(self.ledger.objects(Holder::Children(id)));
                return Some(id);
            }
            None
        });
        ancestors.zip([root].into_iter().chain(below_root)).any(|(ancestor, _)| ancestor == root)
    }

    /// `tree.remove`, `tree.remove.absent`, `tree.remove.order`
    pub(crate) fn remove_child(&mut self, parent: Id, child: Id) -> Verdict {
        self.alive(&[parent, child])?;
        let (list, held) = (Holder::Children(parent), Held::Object(child));
        let Some(time) = self.ledger.first(list, held) else { return Ok(()) };
        (self.busy, self.object(child).parent) = (Some(parent), None);
        self.let_go(list, time, held)
    }

    /// `tree.detach`
    pub(crate) fn remove_from_parent(&mut self, child: Id) -> Verdict {
        self.alive(&[child])?;
        self.object(child).parent.map_or(Ok(()), |parent| self.remove_child(parent, child))
    }

    /// `tree.clear`
    pub(crate) fn remove_children(&mut self, parent: Id) -> Verdict {
        self.alive(&[parent])?;
        self.busy = Some(parent);
        self.disown_children(parent);
        Ok(())
    }

    /// `tree.clear`, `destroy.children`, `tree.list.pooled`
    pub(crate) fn disown_children(&mut self, parent: Id) {
        for child in self.ledger.objects(Holder::Children(parent)) {
            self.objects[child.0 as usize].parent = None;
        }
        if self.count(parent) > 0 || self.ledger.holders(Held::ChildList(parent)).count() == 0 {
            self.next([Step::ReleaseNext(Holder::Children(parent))]);
        }
    }

    /// `tree.list.pooled`
    pub(crate) fn release_child_list(&mut self, node: Id) {
        if self.count(node) == 0 {
            self.next([Step::ReleaseNext(Holder::Children(node))]);
        }
    }
}
