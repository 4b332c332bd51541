//! The full name of a function that has no linkage name, from the entries that enclose its own.

use crate::format::demangle_function;
use addr2line::gimli::{
    self, AttributeValue, DebugInfoOffset, DwTag, Dwarf, EndianSlice, RunTimeEndian, Unit,
    UnitHeader, UnitOffset,
};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

pub type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

/// Damaged entries may refer to each other in a circle.
const LONGEST_CHAIN: u32 = 48;

const SCOPES: [DwTag; 5] = [
    gimli::DW_TAG_namespace,
    gimli::DW_TAG_class_type,
    gimli::DW_TAG_structure_type,
    gimli::DW_TAG_union_type,
    gimli::DW_TAG_subprogram,
];

pub struct Scopes<'a> {
    dwarf: Arc<Dwarf<Reader<'a>>>,
    headers: Vec<UnitHeader<Reader<'a>>>,
    /// By the position of the header. Each is read when it is first needed.
    trees: HashMap<usize, Option<Rc<Tree<'a>>>>,
}

struct Tree<'a> {
    unit: Unit<Reader<'a>>,
    /// Each scope that lies in another, in order, with that other.
    parents: Vec<(UnitOffset, UnitOffset)>,
}

impl<'a> Scopes<'a> {
    pub fn new(dwarf: Arc<Dwarf<Reader<'a>>>) -> Self {
        let mut units = dwarf.units();
        let headers = std::iter::from_fn(|| units.next().ok()?).collect();
        Self { dwarf, headers, trees: HashMap::new() }
    }

    /// As in `Game::init()::{lambda}::operator()()`. Parameters are left out.
    pub fn name(&mut self, function: DebugInfoOffset) -> Option<String> {
        self.name_of(function, "", LONGEST_CHAIN)
    }

    /// `member` is the name of the entry inside this one through which we came.
    fn name_of(&mut self, at: DebugInfoOffset, member: &str, steps: u32) -> Option<String> {
        let steps = steps.checked_sub(1)?;
        let tree = self.tree_of(at)?;
        let header = &tree.unit.header;
        let offset = at.to_unit_offset(header)?;
        let entry = tree.unit.entry(offset).ok()?;
        let value = |attribute| entry.attr_value(attribute).ok()?;
        let text = |attribute| {
            Some(self.dwarf.attr_string(&tree.unit, value(attribute)?).ok()?.to_string_lossy())
        };
        if let (gimli::DW_TAG_subprogram, Some(mangled)) =
            (entry.tag(), text(gimli::DW_AT_linkage_name))
        {
            return Some(demangle_function(&mangled));
        }
        // Only the declaration lies inside the class.
        let origin = value(gimli::DW_AT_abstract_origin).or(value(gimli::DW_AT_specification));
        if let Some(AttributeValue::UnitRef(origin)) = origin {
            return self.name_of(origin.to_debug_info_offset(header)?, member, steps);
        }
        if let Some(AttributeValue::DebugInfoRef(origin)) = origin {
            return self.name_of(origin, member, steps);
        }
        let own = match (entry.tag(), text(gimli::DW_AT_name)) {
            (gimli::DW_TAG_subprogram, name) => format!("{}()", name?),
            (_, Some(name)) => name.into_owned(),
            (gimli::DW_TAG_namespace, None) => "(anonymous namespace)".to_owned(),
            (_, None) if member.starts_with("operator") || member.contains("<lambda>") => {
                "{lambda}".to_owned()
            }
            (_, None) => "{unnamed type}".to_owned(),
        };
        let Ok(position) = tree.parents.binary_search_by_key(&offset, |(child, _)| *child) else {
            return Some(own);
        };
        let parent = tree.parents[position].1.to_debug_info_offset(header)?;
        Some(format!("{}::{own}", self.name_of(parent, &own, steps)?))
    }

    fn tree_of(&mut self, entry: DebugInfoOffset) -> Option<Rc<Tree<'a>>> {
        let starts_before = |unit: &UnitHeader<_>| unit.offset() <= entry.into();
        let position = self.headers.partition_point(starts_before).checked_sub(1)?;
        let read = || Tree::read(&self.dwarf, self.headers[position]).ok().map(Rc::new);
        self.trees.entry(position).or_insert_with(read).clone()
    }
}

impl<'a> Tree<'a> {
    fn read(dwarf: &Dwarf<Reader<'a>>, header: UnitHeader<Reader<'a>>) -> gimli::Result<Self> {
        let unit = dwarf.unit(header)?;
        let mut parents = Vec::new();
        let mut open: Vec<(isize, UnitOffset)> = Vec::new();
        let mut entries = unit.entries_raw(None)?;
        while !entries.is_empty() {
            let depth = entries.next_depth();
            let offset = entries.next_offset();
            let Some(form) = entries.read_abbreviation()? else { continue };
            entries.skip_attributes(form.attributes())?;
            open.truncate(open.partition_point(|(outer, _)| *outer < depth));
            if SCOPES.contains(&form.tag()) {
                if let Some(&(_, parent)) = open.last() {
                    parents.push((offset, parent));
                }
                open.push((depth, offset));
            }
        }
        Ok(Self { unit, parents })
    }
}
