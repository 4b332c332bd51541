//! One ELF or PE file. Only the sections that are needed are read.

use super::calls::Calls;
use super::dwarf::{LineTable, SplitFiles};
use super::functions::{File, Functions};
use super::symbol::{Symbol, Symbols, Wanted};
use crate::format::{Frame, Layouts, Module, demangle_function};
use object::{BinaryFormat, CompressionFormat, Object, ObjectSection, ReadCache};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use typed_arena::Arena;

/// What a file can tell about an address, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    Stripped,
    NamesOnly,
    Compressed,
    LineTable,
}

pub struct Program {
    pub path: PathBuf,
    /// Empty if it has none.
    pub build_id: Vec<u8>,
    pub quality: Quality,
    contents: ReadCache<fs::File>,
}

impl Program {
    pub fn open(path: &Path) -> Result<Self, Box<dyn Error>> {
        let contents = ReadCache::new(fs::File::open(path)?);
        let file = File::parse(&contents)?;
        let build_id = file.build_id()?.unwrap_or_default().to_vec();
        let quality = match file.section_by_name(".debug_line") {
            Some(lines) if is_plain(&lines) => Quality::LineTable,
            Some(_) => Quality::Compressed,
            None if file.symbols().next().is_some() => Quality::NamesOnly,
            None => Quality::Stripped,
        };
        Ok(Self { path: path.to_owned(), build_id, quality, contents })
    }

    /// `module` says where the file was loaded.
    pub fn symbols(&self, module: &Module, wanted: &Wanted) -> Symbols {
        let Ok(file) = File::parse(&self.contents) else { return Symbols::default() };
        // On Windows the bias is the base in memory, but the file's addresses have a base too.
        let bias = match file.format() == BinaryFormat::Pe {
            true => module.bias.wrapping_sub(file.relative_address_base()),
            false => module.bias,
        };
        let functions = Functions::of(&file);
        let section = |name: &str| file.section_by_name(name).filter(is_plain)?.data().ok();
        let split_contents = Arena::new();
        let split = SplitFiles::of(&self.path, &split_contents);
        let mut lines = LineTable::new(section, file.is_little_endian(), split);
        let calls = Calls::of(&file, &functions);
        let symbol = |&instruction: &u64| {
            let address = instruction.wrapping_sub(bias);
            let name = functions.at(address);
            let name_only = || {
                Some(vec![(Frame { function: demangle_function(name?), ..Frame::default() }, 0)])
            };
            let frames = lines.as_mut().and_then(|lines| lines.frames(address, name));
            let callee = calls.callee(address.wrapping_add(1));
            let (frames, columns) = frames.or_else(name_only)?.into_iter().unzip();
            Some((instruction, Symbol { frames, columns, callee }))
        };
        let by_instruction = wanted.instructions.iter().filter_map(symbol).collect();
        let variables = Functions::variables(&file);
        let variable =
            |&at: &u64| Some((at, demangle_function(variables.at(at.wrapping_sub(bias))?)));
        let mut layouts = Layouts::default();
        if let Some(lines) = &mut lines {
            let addresses = wanted.instructions.iter().map(|at| at.wrapping_sub(bias));
            lines.add_layouts(addresses, wanted.classes.clone(), &mut layouts);
        }
        Symbols {
            by_instruction,
            statics: wanted.statics.iter().filter_map(variable).collect(),
            layouts,
            tail_callees: calls.tail_callees(),
            lacks_a_part: lines.is_some_and(|lines| lines.lacks_a_part),
        }
    }
}

fn is_plain<'a>(section: &impl ObjectSection<'a>) -> bool {
    section.compressed_file_range().is_ok_and(|range| range.format == CompressionFormat::None)
}
