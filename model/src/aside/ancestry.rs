//! Whether one node is above another. No rule is here, only a way to answer quickly.

use crate::busy::Releasing;
use crate::{Holder, Id, Model};
use std::iter::{from_fn, once, successors};

impl Model {
    /// Whether `root`, which has no parent, is the parent of `node`, or its parent's parent, and so on.
    ///
    /// Two things keep a long chain from taking quadratic time. No path up to `root` is longer than
    /// `root` has descendants, so the climb ends when they run out. And each node on the way
    /// remembers where the climb ended, for the next climb to skip to.
    pub(crate) fn is_ancestor(&mut self, root: Id, node: Id) -> bool {
        if !self.object(root).had_child {
            return false;
        }
        let above = |id: &Id| self.shortcuts.ancestors.get(id).copied().or(self.object(*id).parent);
        let climb = successors(self.object(node).parent, above);
        let mut path: Vec<Id> = self.descendants(root).zip(climb).map(|(_, id)| id).collect();
        let Some(top) = path.pop() else { return false };
        self.shortcuts.ancestors.extend(path.into_iter().map(|id| (id, top)));
        top == root
    }

    /// The child lists at or below `root` that are releasing. It looks through the subtree or
    /// through all such lists, whichever are fewer. A dead node has no parent, so it is below none.
    pub(crate) fn releasing_below(&self, root: Id) -> impl Iterator<Item = (Id, &Releasing)> {
        let most = self.shortcuts.releasing_parents.len();
        let mut owners: Vec<Id> = once(root).chain(self.descendants(root)).take(most + 1).collect();
        if owners.len() > most {
            owners.clone_from(&self.shortcuts.releasing_parents);
        }
        let lists = owners
            .into_iter()
            .filter_map(|owner| Some((owner, self.releasing.get(&Holder::Children(owner))?)));
        lists.filter(move |&(owner, _)| {
            successors(Some(owner), |&node| self.object(node).parent).any(|node| node == root)
        })
    }

    pub(crate) fn note_releasing(&mut self, list: Holder) {
        if let Holder::Children(parent) = list
            && self.is_alive(parent)
        {
            self.shortcuts.releasing_parents.push(parent);
        }
    }

    pub(crate) fn note_released(&mut self, list: Holder) {
        self.shortcuts.releasing_parents.pop_if(|parent| list == Holder::Children(*parent));
    }

    pub(crate) fn clear_parent_link(&mut self, child: Id) {
        self.object_mut(child).parent = None;
        // Shortcuts start at parents and pass only through parents.
        if self.object(child).had_child {
            self.shortcuts.ancestors.clear();
        }
    }

    fn descendants(&self, root: Id) -> impl Iterator<Item = Id> {
        let children = |node| self.ledger().objects(Holder::Children(node));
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
