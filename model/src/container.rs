//! Retaining containers.

use crate::event::Verdict;
use crate::ledger::Holder;
use crate::op::Id;
use crate::state::Model;

impl Model {
    /// `container.insert`, `container.duplicate`
    pub(crate) fn insert(&mut self, container: Id, item: Id) -> Verdict {
        self.require_usable(&[container])?;
        self.require_alive(&[item])?;
        self.require_idle(Holder::Items(container))?;
        self.hold(Holder::Items(container), item)
    }

    /// `container.erase`, `container.erase.first`
    pub(crate) fn erase(&mut self, container: Id, item: Id) -> Verdict {
        self.require_usable(&[container, item])?;
        let items = Holder::Items(container);
        let Some(time) = self.find_to_remove(items, item)? else {
            // `container.erase.absent`
            return Ok(());
        };
        // `container.erase.busy`
        if self.rules.erase_is_busy {
            self.keep_busy(container);
            self.begin_releasing(items);
        }
        self.let_go(items, time)
    }
}
