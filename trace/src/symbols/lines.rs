//! Source lines and inlined calls, from DWARF.

use super::scopes::{Reader, Scopes};
use crate::format::{Frame, demangle_function};
use addr2line::Context;
use addr2line::gimli::{self, Dwarf, RunTimeEndian, SectionId, UnitOffset};
use std::sync::Arc;

pub struct Lines<'a> {
    context: Context<Reader<'a>>,
    scopes: Scopes<'a>,
}

impl<'a> Lines<'a> {
    pub fn new(section: impl Fn(&str) -> Option<&'a [u8]>, is_little_endian: bool) -> Option<Self> {
        let endian = if is_little_endian { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let load = |id: SectionId| {
            // The places of variables are large, and of no use here.
            let is_needed = !matches!(id, SectionId::DebugLoc | SectionId::DebugLocLists);
            let bytes = if is_needed { section(id.name()) } else { None };
            Ok::<_, gimli::Error>(Reader::new(bytes.unwrap_or_default(), endian))
        };
        let dwarf = Arc::new(Dwarf::load(load).ok()?);
        let context = Context::from_arc_dwarf(dwarf.clone()).ok()?;
        Some(Self { context, scopes: Scopes::new(dwarf) })
    }

    /// Innermost first. `symbol` is the symbol table's name for the outermost.
    pub fn frames(&mut self, address: u64, symbol: Option<&str>) -> Vec<Frame> {
        let Ok(mut calls) = self.context.find_frames(address).skip_all_loads() else {
            return Vec::new();
        };
        let mut found = Vec::new();
        while let Ok(Some(call)) = calls.next() {
            found.push(call);
        }
        let mut frames = Vec::new();
        for (position, call) in found.iter().enumerate() {
            let name = call.function.as_ref().and_then(|function| function.raw_name().ok());
            let name = name.as_deref();
            let symbol = symbol.filter(|_| position + 1 == found.len());
            // GCC gives no linkage name to a lambda, or to a function that is local to its file.
            let function = match name.into_iter().chain(symbol).find(|name| is_mangled(name)) {
                Some(mangled) => demangle_function(mangled),
                None => scoped_name(&self.context, &mut self.scopes, address, call.dw_die_offset)
                    .unwrap_or_else(|| name.or(symbol).unwrap_or_default().to_owned()),
            };
            let place = call.location.as_ref();
            frames.push(Frame {
                function,
                file: place.and_then(|place| place.file).unwrap_or_default().to_owned(),
                line: place.and_then(|place| place.line).unwrap_or(0),
            });
        }
        frames
    }
}

fn scoped_name<'a>(
    context: &Context<Reader<'a>>,
    scopes: &mut Scopes<'a>,
    address: u64,
    entry: Option<UnitOffset>,
) -> Option<String> {
    let unit = context.find_dwarf_and_unit(address).skip_all_loads()?;
    scopes.name(entry?.to_debug_info_offset(&unit.header)?)
}

fn is_mangled(name: &str) -> bool {
    name.starts_with("_Z") || name.starts_with("__Z")
}
