//! The side table for what few objects have: container items and destructors.

use super::items::ItemList;
use super::slot::Attachments;

pub(crate) struct Extra<D> {
    pub(crate) items: ItemList,
    pub(crate) destructors: Vec<D>,
}

/// `D` is a destructor, which the table only keeps.
pub(crate) struct Extras<D> {
    table: Vec<Extra<D>>,
    /// Empty rows. They keep their buffers, so that a steady frame allocates nothing.
    free: Vec<u32>,
}

impl<D> Extras<D> {
    pub(crate) fn new() -> Self {
        Extras { table: Vec::new(), free: Vec::new() }
    }

    pub(crate) fn of(&self, attachments: Attachments) -> Option<&Extra<D>> {
        attachments.extra().map(|row| &self.table[row as usize])
    }

    pub(crate) fn row(&mut self, row: u32) -> &mut Extra<D> {
        &mut self.table[row as usize]
    }

    /// The row of the object with these attachments, which gets one if it has none.
    pub(crate) fn claim(&mut self, attachments: &mut Attachments) -> &mut Extra<D> {
        if let Some(row) = attachments.extra() {
            return self.row(row);
        }
        let row = self.free.pop().unwrap_or_else(|| self.grow());
        attachments.note_extra(row);
        self.row(row)
    }

    fn grow(&mut self) -> u32 {
        assert!(self.table.len() < i32::MAX as usize, "too many objects for one runtime");
        self.table.push(Extra { items: ItemList::default(), destructors: Vec::new() });
        self.table.len() as u32 - 1
    }

    pub(crate) fn recycle(&mut self, row: u32) {
        self.free.push(row);
    }
}
