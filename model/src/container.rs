//! Retaining containers.

use crate::busy::Lock;
use crate::event::Verdict;
use crate::{Holder, Id, Model, Rule};

impl Model {
    pub(crate) fn insert(&mut self, container: Id, item: Id) -> Verdict {
        let items = Holder::Items(container);
        self.require_usable(container)?;
        self.require_alive(item)?;
        self.require_idle(items)?;
        self.hold(items, item)?;
        self.cite(Rule::ContainerInsert);
        self.cite_if(self.ledger().holds_twice(items, item), Rule::ContainerDuplicate);
        Ok(())
    }

    pub(crate) fn erase(&mut self, container: Id, item: Id) -> Verdict {
        let items = Holder::Items(container);
        self.require_usable(container)?;
        self.require_usable(item)?;
        let Some(time) = self.find_to_remove(items, item)? else {
            self.cite(Rule::ContainerEraseAbsent);
            return Ok(());
        };
        self.cite(Rule::ContainerErase);
        self.cite_if(self.ledger().holds_twice(items, item), Rule::ContainerEraseFirst);
        // The item's death can reach the container only if it is the container or releases something.
        let may_cascade = item == container || self.has_work_at_death(item);
        self.cite_if(self.count(item) == 1 && may_cascade, Rule::ContainerEraseBusy);
        if self.rules.erase_is_busy {
            self.lock(Lock::Object(container));
            self.begin_releasing(items);
        }
        self.let_go(items, time);
        Ok(())
    }
}
