//! Whether one node is above another. No rule is here, only a way to answer quickly.

use crate::ledger::Holder;
use crate::op::Id;
use crate::state::Model;
use std::iter::{from_fn, successors};

impl Model {
    /// Whether `root` is the parent of `node`, or its parent's parent, and so on.
    ///
    /// No path up to `root` is longer than `root` has descendants, so the climb ends when they run
    /// out. Without that bound, building a chain would take quadratic time.
    pub(crate) fn is_ancestor(&self, root: Id, node: Id) -> bool {
        let mut bound = self.descendants(root);
        self.ancestors(node).take_while(|_| bound.next().is_some()).any(|ancestor| ancestor == root)
    }

    fn ancestors(&self, node: Id) -> impl Iterator<Item = Id> {
        successors(self.object(node).parent, |&id| self.object(id).parent)
    }

    fn descendants(&self, root: Id) -> impl Iterator<Item = Id> {
        let children = |node| self.ledger.objects(Holder::Children(node));
        let mut open = vec![children(root)];
        from_fn(move || {
            loop {
                if let Some(node) = open.last_mut()?.next() {
                    open.push(children(node));
                    return Some(node);
                }
                open.pop();
            }
        })
    }
}
