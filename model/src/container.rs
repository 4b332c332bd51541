//! Retaining containers.

use crate::event::Verdict;
use crate::{Held, Holder, Id, Model};

impl Model {
    /// `container.insert`, `container.duplicate`
    pub(crate) fn insert(&mut self, container: Id, item: Id) -> Verdict {
        self.alive(&[container, item])?;
        self.retain(item)?;
        self.take(Holder::Items(container), Held::Object(item));
        Ok(())
    }

    /// `container.erase`, `container.erase.first`, `container.erase.absent`, `container.erase.busy`
    pub(crate) fn erase(&mut self, container: Id, item: Id) -> Verdict {
        self.alive(&[container, item])?;
        let (items, held) = (Holder::Items(container), Held::Object(item));
        let Some(time) = self.ledger.first(items, held) else { return Ok(()) };
        self.busy = self.rules.erase_is_busy.then_some(container);
        self.let_go(items, time, held)
    }
}
