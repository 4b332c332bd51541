//! The side table for what few objects have: items, fields, keys and destructors.

use super::attachments::{Attachments, INLINE_NAMES, MOST_ROWS};
use super::items::ItemList;
use super::key::{Key, is_same};
use super::members::MemberList;
use super::slab::Slab;

pub(crate) struct Extra<D> {
    pub(crate) items: ItemList,
    pub(crate) fields: MemberList,
    pub(crate) keys: MemberList,
    /// Whether the old value of a key is being released.
    pub(crate) keys_are_locked: bool,
    pub(crate) destructors: Vec<D>,
}

impl<D> Extra<D> {
    /// Whether the row is ready for its next owner, once the fields are gone.
    #[inline]
    pub(crate) fn has_only_fields(&self) -> bool {
        self.destructors.is_empty() && self.items.is_empty() && self.keys.is_empty()
    }

    /// `destroy.members`: the next reference that a dying object releases.
    #[inline]
    pub(crate) fn pop_content(&mut self) -> Option<u32> {
        let pop = |list: &mut MemberList| {
            let members = list.dissolve();
            std::iter::from_fn(|| members.pop()).find_map(|member| member.value)
        };
        pop(&mut self.fields).or_else(|| self.items.compact().pop()).or_else(|| pop(&mut self.keys))
    }
}

/// `D` is a destructor, which the table only keeps.
pub(crate) struct Extras<D> {
    table: Vec<Extra<D>>,
    /// Empty rows. They keep their buffers, so that a steady frame allocates nothing.
    free: Vec<u32>,
    /// The names of inline fields, from number 1.
    names: Vec<&'static str>,
    /// Whether the table has ever grown while a row was free.
    has_grown_needlessly: bool,
}

impl<D> Extras<D> {
    pub(crate) fn new() -> Self {
        Extras {
            table: Vec::new(),
            free: Vec::new(),
            names: Vec::new(),
            has_grown_needlessly: false,
        }
    }

    #[inline]
    pub(crate) fn of(&self, attachments: Attachments) -> Option<&Extra<D>> {
        attachments.extra().map(|row| &self.table[row as usize])
    }

    #[inline]
    pub(crate) fn row(&mut self, row: u32) -> &mut Extra<D> {
        &mut self.table[row as usize]
    }

    /// The row of the object with these attachments, which gets one if it has none.
    #[inline]
    pub(crate) fn claim(&mut self, attachments: &mut Attachments) -> &mut Extra<D> {
        let row = attachments.extra().unwrap_or_else(|| self.attach_row(attachments));
        self.row(row)
    }

    #[inline]
    fn attach_row(&mut self, attachments: &mut Attachments) -> u32 {
        let row = self.free.pop().unwrap_or_else(|| self.grow());
        if let Some(field) = attachments.inline_field() {
            let name = self.name(field.name).into();
            self.row(row).fields.begin_with(name, field.value);
        }
        attachments.note_extra(row);
        row
    }

    #[inline(always)]
    fn name(&self, number: u32) -> &'static str {
        self.names[number as usize - 1]
    }

    /// The number under which an object with these attachments can keep this field inline.
    #[inline(always)]
    pub(crate) fn inline_name(
        &mut self,
        attachments: Attachments,
        name: &'static str,
    ) -> Option<u32> {
        if let Some(field) = attachments.inline_field() {
            return is_same(self.name(field.name), name).then_some(field.name);
        }
        if attachments.extra().is_some() {
            return None;
        }
        match self.names.iter().position(|&known| std::ptr::eq(known, name)) {
            Some(position) => Some(position as u32 + 1),
            None => self.number_name(name),
        }
    }

    #[cold]
    fn number_name(&mut self, name: &'static str) -> Option<u32> {
        let position = self.names.iter().position(|&known| known == name).or_else(|| {
            let position = self.names.len();
            (position < INLINE_NAMES as usize).then(|| self.names.push(name)).and(Some(position))
        })?;
        Some(position as u32 + 1)
    }

    /// The value of a field of the object with these attachments.
    #[inline(always)]
    pub(crate) fn field(&self, attachments: Attachments, name: &Key<'_>) -> Option<u32> {
        match (attachments.inline_field(), name) {
            (Some(field), Key::Text(name)) => {
                field.value.filter(|_| is_same(self.name(field.name), name))
            }
            _ => self.of(attachments)?.fields.value(name),
        }
    }

    /// Those of its fields that have a value, oldest first.
    pub(crate) fn fields(&self, attachments: Attachments) -> impl Iterator<Item = (Key<'_>, u32)> {
        let inline =
            attachments.inline_field().and_then(|it| Some((self.name(it.name).into(), it.value?)));
        let listed = self.of(attachments).into_iter().flat_map(|extra| extra.fields.iter());
        inline.into_iter().chain(listed.map(|(name, value)| (name.into(), value)))
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        assert!(self.table.len() < MOST_ROWS, "too many objects with members for one runtime");
        self.has_grown_needlessly |= !self.free.is_empty();
        self.table.push(Extra {
            items: ItemList::default(),
            fields: MemberList::default(),
            keys: MemberList::default(),
            keys_are_locked: false,
            destructors: Vec::new(),
        });
        self.table.len() as u32 - 1
    }

    pub(crate) fn drain_destructors(&mut self) -> impl Iterator<Item = D> {
        self.table.iter_mut().flat_map(|extra| extra.destructors.drain(..))
    }

    #[inline]
    pub(crate) fn recycle(&mut self, row: u32) {
        self.free.push(row);
    }

    /// Each row has one owner, or is free and empty.
    pub(crate) fn check<T>(&self, slab: &Slab<T>) {
        assert!(!self.has_grown_needlessly, "a row was added while another was free");
        let owned = slab.slots.iter().filter_map(|slot| slot.attachments.extra());
        let mut claims = vec![0; self.table.len()];
        owned.chain(self.free.iter().copied()).for_each(|row| claims[row as usize] += 1);
        assert!(claims.iter().all(|&claims| claims == 1), "a row is lost, or is claimed twice");
        for extra in self.free.iter().map(|&row| &self.table[row as usize]) {
            assert!(extra.has_only_fields() && extra.fields.is_empty(), "a free row is not empty");
        }
        for extra in &self.table {
            assert!(!extra.keys_are_locked, "a map is still locked");
            extra.items.check();
            extra.fields.check();
            extra.keys.check();
        }
    }
}
