//! Walks: the model's child lists, depth first.

use super::Oracle;
use crate::api::outcome::{Failure, Note, Panic};
use poolproof_model::{Id, Model};

/// A node as it was when a walk began.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) id: Id,
    pub(super) depth: usize,
    /// Where in the walk its parent is.
    parent: Option<usize>,
    /// Whether what is below it is left out for good.
    is_closed: bool,
}

/// The documentation of the runtime's `Walker`, taken at its word.
#[derive(Clone, Default)]
pub(super) struct Walker {
    nodes: Vec<Node>,
    /// How many have had their turn.
    done: usize,
}

impl Walker {
    pub(super) fn next(&mut self, model: &Model) -> Option<(usize, Id)> {
        while self.done < self.nodes.len() {
            let turn = self.done;
            self.done += 1;
            match self.path(turn).filter(|&at| !self.is_in_place(at, model)).last() {
                Some(highest) => self.nodes[highest].is_closed = true,
                None => return Some((self.nodes[turn].depth, self.nodes[turn].id)),
            }
        }
        None
    }

    pub(super) fn skip_children(&mut self) {
        if let Some(latest) = self.nodes[..self.done].last_mut() {
            latest.is_closed = true;
        }
    }

    /// The places of a node and of its ancestors.
    fn path(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.nodes[at].parent)
    }

    fn is_in_place(&self, at: usize, model: &Model) -> bool {
        let Node { id, parent, is_closed, .. } = self.nodes[at];
        let is_under = |parent: usize| model.object(id).parent == Some(self.nodes[parent].id);
        !is_closed && model.count(id) > 0 && parent.is_none_or(is_under)
    }
}

impl Oracle {
    pub(super) fn walk(&self, root: Id) -> Result<Vec<Node>, Failure> {
        self.require_alive(root)?;
        let (mut nodes, mut waiting) = (Vec::new(), vec![(root, 0, None)]);
        while let Some((id, depth, parent)) = waiting.pop() {
            waiting.extend(self.children(id).rev().map(|it| (it, depth + 1, Some(nodes.len()))));
            nodes.push(Node { id, depth, parent, is_closed: false });
        }
        Ok(nodes)
    }

    pub(super) fn walk_mut(&mut self, root: Id, panics_at: u32) -> Result<(), Failure> {
        for (turn, node) in (1..).zip(self.walk(root)?) {
            self.log.push(Note::Visited(node.depth, node.id));
            self.data_mut(node.id)?.number += 1;
            if turn == panics_at {
                return Err(Failure::Panic(Panic::Caller));
            }
        }
        Ok(())
    }

    /// The node that had the walker's latest turn, and its ancestors, as they were when it began.
    pub(in crate::api) fn path_of(&self, variable: u32) -> Vec<Id> {
        let Some(walker) = self.walkers.get(&variable).filter(|it| it.done > 0) else {
            return vec![];
        };
        walker.path(walker.done - 1).map(|at| walker.nodes[at].id).collect()
    }

    pub(super) fn restart(&mut self, variable: u32, root: Id) -> Result<(), Failure> {
        self.walkers.remove(&variable);
        self.walkers.insert(variable, Walker { nodes: self.walk(root)?, done: 0 });
        Ok(())
    }
}
