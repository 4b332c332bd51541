//! Retaining containers. Any object can be one.

use crate::error::Error;
use crate::iter::Items;
use crate::runtime::Runtime;
use crate::store::Id;

impl<T> Runtime<T> {
    /// Appends `item` to `container`, which takes a reference to it. Duplicates are allowed.
    ///
    /// # Errors
    /// `object.dead`, `count.overflow`
    pub fn insert(&mut self, container: Id, item: Id) -> Result<(), Error> {
        self.slab.find(container)?;
        self.slab.find(item)?;
        self.raise_count(item)?.add_hold();
        let attachments = &mut self.slab.slots[container.index() as usize].attachments;
        self.extras.claim(attachments).items.push(item.index());
        Ok(())
    }

    /// Removes and releases the first occurrence of `item`, if there is one, in amortized O(1).
    ///
    /// # Errors
    /// `object.dead`; `destroy.held`, `destroy.busy` (2.2) or any other fault of the cascade.
    pub fn erase(&mut self, container: Id, item: Id) -> Result<(), Error> {
        self.slab.find(container)?;
        self.slab.find(item)?;
        let Some(row) = self.slab.slots[container.index() as usize].attachments.extra() else {
            return Ok(());
        };
        let was_listed = self.extras.row(row).items.erase(item.index());
        if !was_listed {
            return Ok(());
        }
        let busy = self.is_legacy().then_some(container.index());
        self.release_removed(item.index(), busy)
    }

    /// The container's items, in the order in which they were inserted.
    ///
    /// # Errors
    /// `object.dead`
    pub fn items(&self, container: Id) -> Result<Items<'_, T>, Error> {
        self.slab.find(container)?;
        let extra = self.extras.of(self.slab.slots[container.index() as usize].attachments);
        Ok(Items { slab: &self.slab, cursor: extra.map(|extra| extra.items.iter()) })
    }
}
