//! The members and bases of classes, from DWARF.

use super::scopes::Reader;
use crate::format::{Field, Layouts};
use addr2line::gimli::{self, AttributeValue, DebuggingInformationEntry, UnitOffset, UnitRef};
use std::collections::BTreeSet;

/// Adds the classes of `wanted` that the unit defines, with their bases, and strikes them out.
/// A base that it only declares is wanted in turn.
pub fn read_layouts(
    unit: UnitRef<Reader>,
    wanted: &mut BTreeSet<String>,
    layouts: &mut Layouts,
) -> gimli::Result<()> {
    let mut found = Vec::new();
    let mut entries = unit.entries_raw(None)?;
    while !entries.is_empty() {
        let offset = entries.next_offset();
        let Some(form) = entries.read_abbreviation()? else { continue };
        entries.skip_attributes(form.attributes())?;
        let is_class =
            matches!(form.tag(), gimli::DW_TAG_class_type | gimli::DW_TAG_structure_type);
        if is_class && form.has_children() {
            found.extend(
                name(unit, &unit.entry(offset)?).filter(|it| wanted.contains(it)).map(|_| offset),
            );
        }
    }
    while let Some(offset) = found.pop() {
        let entry = unit.entry(offset)?;
        let Some(class) = name(unit, &entry).filter(|it| !layouts.0.contains_key(it)) else {
            continue;
        };
        if entry.attr(gimli::DW_AT_declaration)?.is_some() {
            wanted.insert(class);
        } else {
            wanted.remove(&class);
            layouts.0.insert(class, fields(unit, offset, &mut found)?);
        }
    }
    Ok(())
}

fn fields(
    unit: UnitRef<Reader>,
    class: UnitOffset,
    bases: &mut Vec<UnitOffset>,
) -> gimli::Result<Vec<Field>> {
    let mut fields = Vec::new();
    let mut tree = unit.entries_tree(Some(class))?;
    let mut children = tree.root()?.children();
    while let Some(child) = children.next()? {
        let entry = child.entry();
        let location = entry.attr_value(gimli::DW_AT_data_member_location)?;
        let Some(offset) = location.and_then(|it| it.udata_value()?.try_into().ok()) else {
            continue;
        };
        let is_base = entry.tag() == gimli::DW_TAG_inheritance;
        let name = match entry.attr_value(gimli::DW_AT_type)? {
            Some(AttributeValue::UnitRef(base)) if is_base => {
                bases.push(base);
                name(unit, &unit.entry(base)?)
            }
            _ => name(unit, entry),
        };
        fields.extend(name.map(|name| Field { offset, name, is_base }));
    }
    Ok(fields)
}

/// Without template arguments.
fn name<'a>(
    unit: UnitRef<Reader<'a>>,
    entry: &DebuggingInformationEntry<Reader<'a>>,
) -> Option<String> {
    let name = unit.attr_string(entry.attr_value(gimli::DW_AT_name).ok()??).ok()?;
    name.to_string_lossy().split('<').next().map(str::to_owned)
}
