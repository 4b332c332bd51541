//! Source lines and inlined calls, from DWARF.

use super::layouts::read_layouts;
use super::scopes::{Reader, Scopes};
use super::split::SplitFiles;
use crate::format::{Frame, Layouts, demangle_function};
use crate::symbols::program::{File, plain_section};
use crate::symbols::symbol::Lines;
use addr2line::gimli::{
    self, DebugInfoOffset, Dwarf, DwarfFileType, DwoId, RunTimeEndian, SectionId, UnitRef,
    UnitSectionOffset,
};
use addr2line::{Context, LookupContinuation, LookupResult};
use object::Object;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// The file that has a unit's entries: a split part, or else the program.
type Part = Option<DwoId>;

pub struct LineTable<'a> {
    context: Context<Reader<'a>>,
    parts: Parts<'a>,
    /// Whether an address lay in a unit whose split part was not found.
    lacks_a_part: bool,
    has_tail_calls: HashMap<(Part, UnitSectionOffset), bool>,
}

struct Parts<'a> {
    files: Option<SplitFiles<'a>>,
    scopes: HashMap<Part, Scopes<'a>>,
}

impl<'a> LineTable<'a> {
    /// There is none if the DWARF is damaged.
    pub fn new(file: &File<'a>, files: Option<SplitFiles<'a>>) -> Option<Self> {
        let endian =
            if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let load = |id: SectionId| {
            // The places of variables are large, and of no use here.
            let is_needed = !matches!(id, SectionId::DebugLoc | SectionId::DebugLocLists);
            let bytes = if is_needed { plain_section(file, id.name())? } else { &[] };
            object::Result::Ok(Reader::new(bytes, endian))
        };
        let dwarf = Arc::new(Dwarf::load(load).ok()?);
        let context = Context::from_arc_dwarf(dwarf.clone()).ok()?;
        let parts = Parts { files, scopes: HashMap::from([(None, Scopes::new(dwarf))]) };
        Some(Self { context, parts, lacks_a_part: false, has_tail_calls: HashMap::new() })
    }
}

impl Lines for LineTable<'_> {
    fn frames(&mut self, address: u64, outermost: Option<&str>) -> Option<Vec<(Frame, u32)>> {
        let mut calls = self.parts.finish(self.context.find_frames(address)).ok()?;
        let unit = self.parts.finish(self.context.find_dwarf_and_unit(address));
        // Without the inlined calls, a line of one function would be given to another.
        if unit.is_some_and(is_skeleton) {
            self.lacks_a_part = true;
            return None;
        }
        let found: Vec<_> = std::iter::from_fn(|| calls.next().ok()?).collect();
        let mut frames = Vec::new();
        for (position, call) in found.iter().enumerate() {
            let name = call.function.as_ref().and_then(|function| function.raw_name().ok());
            let name = name.as_deref();
            let symbol = outermost.filter(|_| position + 1 == found.len());
            let mut scoped_name = || {
                let entry = call.dw_die_offset?.to_debug_info_offset(&unit?.header)?;
                self.parts.name(unit?.dwo_id, entry)
            };
            // GCC gives no linkage name to a lambda, or to a function that is local to its file.
            let function = match name.into_iter().chain(symbol).find(|name| is_mangled(name)) {
                Some(mangled) => demangle_function(mangled),
                None => {
                    scoped_name().unwrap_or_else(|| name.or(symbol).unwrap_or_default().to_owned())
                }
            };
            let place = call.location.as_ref();
            let frame = Frame {
                function,
                file: place.and_then(|place| place.file).unwrap_or_default().to_owned(),
                line: place.and_then(|place| place.line).unwrap_or(0),
            };
            frames.push((frame, place.and_then(|place| place.column).unwrap_or(0)));
        }
        (!frames.is_empty()).then_some(frames)
    }

    fn allows_tail_calls(&mut self, address: u64) -> bool {
        self.parts.finish(self.context.find_dwarf_and_unit(address)).is_some_and(|unit| {
            let known = self.has_tail_calls.entry((unit.dwo_id, unit.header.offset()));
            *known.or_insert_with(|| has_tail_calls(unit).unwrap_or(true))
        })
    }

    /// A class is described where its virtual table is, which is nearly always beside a constructor
    /// or destructor that ran.
    fn add_layouts(
        &mut self,
        addresses: &[u64],
        wanted: &mut BTreeSet<String>,
        layouts: &mut Layouts,
    ) {
        let mut seen = HashSet::new();
        let units = addresses
            .iter()
            .filter_map(|&at| self.parts.finish(self.context.find_dwarf_and_unit(at)));
        let units: Vec<_> =
            units.filter(|it| seen.insert((it.dwo_id, it.header.offset()))).collect();
        // A base may turn out to be wanted after its own unit has been read.
        let mut sought = BTreeSet::new();
        while !wanted.is_subset(&sought) {
            sought.extend(wanted.iter().cloned());
            for &unit in &units {
                if !wanted.is_empty() {
                    // A damaged unit only leaves members without names.
                    _ = read_layouts(unit, wanted, layouts);
                }
            }
        }
    }

    fn lacks_a_part(&self) -> bool {
        self.lacks_a_part
    }
}

impl<'a> Parts<'a> {
    /// Gives a lookup the split parts that it asks for.
    fn finish<L>(&mut self, mut lookup: LookupResult<L>) -> L::Output
    where
        L: LookupContinuation<Buf = Reader<'a>>,
    {
        loop {
            let (load, continuation) = match lookup {
                LookupResult::Output(output) => return output,
                LookupResult::Load { load, continuation } => (load, continuation),
            };
            let part = self.files.as_ref().and_then(|files| files.find(&load)).map(Arc::new);
            self.scopes.extend(part.clone().map(|part| (Some(load.dwo_id), Scopes::new(part))));
            lookup = continuation.resume(part);
        }
    }

    fn name(&mut self, part: Part, function: DebugInfoOffset) -> Option<String> {
        self.scopes.get_mut(&part)?.name(function)
    }
}

/// An optimizing compiler describes its calls, and says which are jumps.
fn has_tail_calls(unit: UnitRef<Reader>) -> gimli::Result<bool> {
    let marks = [gimli::DW_AT_call_tail_call, gimli::DW_AT_GNU_tail_call];
    let mut entries = unit.entries_raw(None)?;
    while !entries.is_empty() {
        let Some(form) = entries.read_abbreviation()? else { continue };
        if form.attributes().iter().any(|attribute| marks.contains(&attribute.name())) {
            return Ok(true);
        }
        entries.skip_attributes(form.attributes())?;
    }
    Ok(false)
}

/// Whether the unit only points at its split part.
fn is_skeleton(unit: UnitRef<Reader>) -> bool {
    unit.dwo_id.is_some() && unit.dwarf.file_type == DwarfFileType::Main
}

fn is_mangled(name: &str) -> bool {
    name.starts_with("_Z") || name.starts_with("__Z")
}
