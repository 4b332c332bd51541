//! Where each member of a class lies, so that a pointer in an object can be named.

use super::fields::{Fields, kind, put_record, put_text};
use std::collections::BTreeMap;

/// Damaged layouts may be each other's bases.
const DEEPEST_BASE: u32 = 32;

/// A member or a base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: u32,
    pub name: String,
    pub is_base: bool,
}

pub struct Member<'a> {
    pub name: &'a str,
    pub declared_by: &'a str,
}

/// The fields of each class, by its name without scopes or template arguments.
#[derive(Default)]
pub struct Layouts(pub BTreeMap<String, Vec<Field>>);

impl Layouts {
    /// The member of `class`, or of one of its bases, in which `offset` lies.
    pub fn member(&self, class: &str, offset: u32) -> Option<Member<'_>> {
        let (mut class, mut offset) = (class, offset);
        for _ in 0..DEEPEST_BASE {
            let (declared_by, fields) = self.0.get_key_value(class)?;
            let before = fields.iter().filter(|field| field.offset <= offset);
            // An empty base shares its offset with the field that is meant.
            let has_fields =
                |field: &Field| self.0.get(&field.name).is_some_and(|it| !it.is_empty());
            let field = before.max_by_key(|it| (it.offset, !it.is_base, has_fields(it)))?;
            if !field.is_base {
                return Some(Member { name: &field.name, declared_by });
            }
            (class, offset) = (&field.name, offset - field.offset);
        }
        None
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        for (class, fields) in &self.0 {
            for field in fields {
                put_record(out, kind::FIELD, |out| {
                    out.extend([field.offset, field.is_base.into()].map(u32::to_le_bytes).concat());
                    put_text(out, class);
                    put_text(out, &field.name);
                });
            }
        }
    }

    pub(super) fn take(&mut self, mut fields: Fields) -> Option<()> {
        let (offset, is_base, class) = (fields.u32()?, fields.u32()? == 1, fields.text()?);
        self.0.entry(class).or_default().push(Field { offset, name: fields.text()?, is_base });
        Some(())
    }
}
