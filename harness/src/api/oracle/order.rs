//! The order of children. The model can only append, so children move by being added again.

use super::{Oracle, Reply};
use crate::api::outcome::{Answer, Failure};
use crate::api::verb::sort_key;
use poolproof_model::{Id, Op, Verb};

impl Oracle {
    /// `offset` is 0 for before the sibling, and 1 for after it.
    pub(super) fn place(&mut self, node: Id, sibling: Id, offset: usize) -> Reply {
        self.require_alive(node)?;
        self.require_alive(sibling)?;
        let [parent, other] = [node, sibling].map(|id| self.model.object(id).parent);
        let Some(parent) = parent.filter(|_| parent == other) else {
            return Ok(Answer::Flag(false));
        };
        let mut order: Vec<Id> = self.children(parent).filter(|&child| child != node).collect();
        if let Some(place) = order.iter().position(|&child| child == sibling) {
            order.insert(place + offset, node);
            self.reorder(parent, &order);
        }
        Ok(Answer::Flag(true))
    }

    pub(super) fn sort(&mut self, parent: Id, highest: u32) -> Result<(), Failure> {
        self.require_alive(parent)?;
        let mut order: Vec<Id> = self.children(parent).collect();
        order.sort_by_key(|child| sort_key(self.data[child].number, highest));
        self.reorder(parent, &order);
        Ok(())
    }

    fn reorder(&mut self, parent: Id, order: &[Id]) {
        // Those that lead `order`, and are in that order already, get there when the others leave.
        let mut present = self.children(parent);
        let staying = order.iter().take_while(|&&child| present.any(|it| it == child)).count();
        drop(present);
        self.without_maximum(order[staying..].iter().flat_map(|&child| {
            let (retain, release) = (Op::Call(Verb::Retain, child), Op::Call(Verb::Release, child));
            [retain, Op::RemoveChild(parent, child), Op::AddChild(parent, child), release]
        }));
    }
}
