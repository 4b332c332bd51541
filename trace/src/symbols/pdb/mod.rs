//! Debug information in a PDB, as MSVC and clang-cl write it.

mod layouts;
mod names;

use super::file::{Description, Quality};
use super::functions::Functions;
use super::program::File;
use super::symbol::{Lines, Symbols, Tables, Wanted};
use crate::format::{Frame, Layouts, demangle_function};
use names::Names;
use object::Object;
use pdb_addr2line::pdb::{FallibleIterator, PDB, TypeInformation};
use pdb_addr2line::{Context, ContextPdbData};
use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::Path;

type Pdb = PDB<'static, fs::File>;

/// These tell a debugger how to step, and are no lines.
const HIDDEN_LINES: [u32; 2] = [0xfe_efee, 0xf0_0f00];

pub fn describe(path: &Path) -> Result<Description, Box<dyn Error>> {
    let mut pdb = Pdb::open(fs::File::open(path)?)?;
    let (about, debug) = (pdb.pdb_information()?, pdb.debug_information()?);
    // Tools that add to a PDB raise its own age, and leave this one as the program has it.
    let age = debug.age().unwrap_or(about.age);
    let build_id = [&about.guid.to_bytes_le()[..], &age.to_le_bytes()].concat();
    let has_lines = debug.modules()?.any(|module| match pdb.module_info(&module)? {
        Some(module) => Ok(module.line_program()?.lines().next()?.is_some()),
        None => Ok(false),
    })?;
    let quality = if has_lines { Quality::LineTable } else { Quality::NamesOnly };
    Ok(Description { build_id, quality, has_code: false, link: None })
}

/// `code` is the program that the PDB belongs to. Only the search for tail calls needs it.
pub fn symbols(
    path: &Path,
    code: Option<&File>,
    wanted: &Wanted,
) -> Result<Symbols, Box<dyn Error>> {
    let mut pdb = Pdb::open(fs::File::open(path)?)?;
    let base = code.map_or(0, Object::relative_address_base);
    let Names { functions, variables, optimized } = Names::read(&mut pdb, base)?;
    let tables =
        Tables { functions: Functions::new(functions), variables: Functions::new(variables), code };
    let types = pdb.type_information()?;
    let data = ContextPdbData::try_from_pdb(pdb)?;
    let context = data.make_context()?;
    let mut lines =
        PdbLines { context, types, base, optimized: Functions::new(optimized), damage: None };
    let symbols = wanted.ask(&mut lines, &tables, base);
    lines.damage.map_or(Ok(symbols), |damage| Err(damage.into()))
}

struct PdbLines<'a> {
    context: Context<'a, 'static>,
    types: TypeInformation<'static>,
    /// What the program's addresses have beyond the PDB's.
    base: u64,
    optimized: Functions<'static>,
    damage: Option<pdb_addr2line::Error>,
}

impl Lines for PdbLines<'_> {
    fn frames(&mut self, address: u64, _: Option<&str>) -> Option<Vec<(Frame, u32)>> {
        let found = self.context.find_frames(address.checked_sub(self.base)?.try_into().ok()?);
        let found = found.map_err(|damage| self.damage = Some(damage)).ok()??;
        let frame = |frame: pdb_addr2line::Frame| Frame {
            function: demangle_function(&frame.function.unwrap_or_default()),
            file: frame.file.unwrap_or_default().into_owned(),
            line: frame.line.filter(|line| !HIDDEN_LINES.contains(line)).unwrap_or(0),
        };
        Some(found.frames.into_iter().map(|it| (frame(it), 0)).collect())
    }

    fn allows_tail_calls(&mut self, address: u64) -> bool {
        self.optimized.at(address).is_some()
    }

    fn add_layouts(&mut self, _: &[u64], wanted: &mut BTreeSet<String>, layouts: &mut Layouts) {
        if !wanted.is_empty() {
            // Damaged types only leave members without names.
            _ = layouts::read_layouts(&self.types, wanted, layouts);
        }
    }

    fn lacks_a_part(&self) -> bool {
        false
    }
}
