//! Retaining containers. Any object can be one.

use crate::context::Task;
use crate::error::Error;
use crate::iter::Items;
use crate::runtime::Runtime;
use crate::store::{Id, ItemList, Owner, Release};

impl<T> Runtime<T> {
    /// Appends `item` to `container`, which takes a reference to it. Duplicates are allowed.
    ///
    /// # Errors
    /// `object.dead`, `count.overflow`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn insert(&mut self, container: Id, item: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.book_clones();
        self.slab.find(container)?;
        self.slab.find(item)?;
        self.append_item(container, item)
    }

    #[inline(always)]
    pub(crate) fn append_item(&mut self, container: Id, item: Id) -> Result<(), Error> {
        self.raise_count(item)?.add_hold();
        let attachments = &mut self.slab.slots[container.index() as usize].attachments;
        self.extras.claim(attachments).items.push(item.index());
        Ok(())
    }

    /// Removes and releases the first occurrence of `item`, if there is one, in amortized O(1).
    ///
    /// # Errors
    /// `object.dead`; `destroy.held`, `destroy.busy` (2.2) or any other fault of the cascade.
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn erase(&mut self, container: Id, item: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.book_clones();
        self.slab.find(container)?;
        self.slab.find(item)?;
        self.begin_erasing(container.index(), item.index());
        self.run_tasks();
        self.finish()
    }

    /// Erases `item` if it is listed, and leaves any cascade on the task stack.
    #[inline]
    pub(crate) fn begin_erasing(&mut self, container: u32, item: u32) {
        let was_listed = self.item_list(container).is_some_and(|items| items.erase(item));
        if was_listed && self.release_one(item, Owner::Holder) == Release::MustDestroy {
            if self.is_v2_2() {
                self.removals.set_erasing(container, true);
                self.tasks.push(Task::EndErasing(container));
            }
            self.destroy_or_spare(item);
        }
    }

    #[inline]
    pub(crate) fn item_list(&mut self, container: u32) -> Option<&mut ItemList> {
        let row = self.slab.slots[container as usize].attachments.extra()?;
        Some(&mut self.extras.row(row).items)
    }

    /// The container's items, in the order in which they were inserted.
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn items(&self, container: Id) -> Result<Items<'_, T>, Error> {
        self.slab.call_sites.enter();
        self.slab.find(container)?;
        let extra = self.extras.of(self.slab.slots[container.index() as usize].attachments);
        Ok(Items {
            slab: &self.slab,
            cursor: extra.map(|extra| extra.items.iter()).unwrap_or_default(),
        })
    }
}
