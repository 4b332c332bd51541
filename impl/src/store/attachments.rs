//! What an object has besides its data, in one word.

const HAD_CHILD: u32 = 1;
const HAS_ROW: u32 = 2;
const FLAG_BITS: u32 = 2;
const NAME_BITS: u32 = 4;

/// The names of inline fields are numbered from 1 to this.
pub(super) const INLINE_NAMES: u32 = (1 << NAME_BITS) - 1;
/// An inline field with this value is null, and no later slot fits in one.
const NULL: u32 = u32::MAX >> (FLAG_BITS + NAME_BITS);
pub(super) const MOST_ROWS: usize = 1 << (32 - FLAG_BITS);

/// All zero for a leaf, which dies on the fast path.
///
/// Above the flags is the object's row in `Extras`. Most objects need a row for nothing but one field,
/// such as a sprite's texture, so until there is a row that field is kept here.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Attachments(pub(super) u32);

/// The one field of an object without a row.
#[derive(Clone, Copy)]
pub(crate) struct InlineField {
    pub(crate) name: u32,
    pub(crate) value: Option<u32>,
}

impl Attachments {
    #[inline(always)]
    pub(crate) fn had_child(self) -> bool {
        self.0 & HAD_CHILD != 0
    }

    #[inline(always)]
    pub(crate) fn note_child(&mut self) {
        self.0 |= HAD_CHILD;
    }

    #[inline(always)]
    pub(crate) fn extra(self) -> Option<u32> {
        (self.0 & HAS_ROW != 0).then_some(self.0 >> FLAG_BITS)
    }

    /// Forgets any inline field.
    #[inline]
    pub(super) fn note_extra(&mut self, row: u32) {
        self.0 = row << FLAG_BITS | HAS_ROW | self.0 & HAD_CHILD;
    }

    #[inline(always)]
    pub(crate) fn inline_field(self) -> Option<InlineField> {
        let (name, value) = (self.0 >> FLAG_BITS & INLINE_NAMES, self.0 >> (FLAG_BITS + NAME_BITS));
        let field = InlineField { name, value: (value != NULL).then_some(value) };
        (self.extra().is_none() && name != 0).then_some(field)
    }

    /// The same with this field, for an object without a row. `None` if the value does not fit.
    #[inline(always)]
    pub(crate) fn with_inline_field(
        self,
        InlineField { name, value }: InlineField,
    ) -> Option<Self> {
        let field = value.unwrap_or(NULL) << NAME_BITS | name;
        value.is_none_or(|it| it < NULL).then_some(Self(field << FLAG_BITS | self.0 & HAD_CHILD))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inline_field_keeps_its_name_and_value_or_is_refused() {
        let mut parent = Attachments::default();
        parent.note_child();
        for value in [None, Some(0), Some(NULL - 1)] {
            let with = parent.with_inline_field(InlineField { name: INLINE_NAMES, value }).unwrap();
            let field = with.inline_field().unwrap();
            assert_eq!((field.name, field.value), (INLINE_NAMES, value));
            assert!(with.had_child() && with.extra().is_none());
        }
        assert!(parent.with_inline_field(InlineField { name: 1, value: Some(NULL) }).is_none());
    }
}
