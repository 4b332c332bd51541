//! One ELF or PE file. Only the sections that are needed are read.

use super::lines::Lines;
use crate::format::{Frame, Module, demangle_function};
use object::{
    Architecture, BinaryFormat, CompressionFormat, Object, ObjectSection, ObjectSymbol, ReadCache,
    SymbolKind,
};
use std::error::Error;
use std::fs;
use std::path::Path;

type File<'a> = object::File<'a, &'a ReadCache<fs::File>>;

/// What a file can tell about an address, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    Stripped,
    NamesOnly,
    Compressed,
    Lines,
}

pub struct Program {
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
            Some(lines) if is_plain(&lines) => Quality::Lines,
            Some(_) => Quality::Compressed,
            None if file.symbols().next().is_some() => Quality::NamesOnly,
            None => Quality::Stripped,
        };
        Ok(Self { build_id, quality, contents })
    }

    /// The frames of each instruction, innermost first. `module` says where the file was loaded.
    pub fn frames(&self, module: &Module, instructions: &[u64]) -> Vec<(u64, Vec<Frame>)> {
        let Ok(file) = File::parse(&self.contents) else { return Vec::new() };
        // On Windows the bias is the base in memory, but the file's addresses have a base too.
        let bias = match file.format() == BinaryFormat::Pe {
            true => module.bias.wrapping_sub(file.relative_address_base()),
            false => module.bias,
        };
        let functions = Functions::of(&file);
        let section = |name: &str| file.section_by_name(name).filter(is_plain)?.data().ok();
        let mut lines = Lines::new(section, file.is_little_endian());
        let mut found = Vec::new();
        for &instruction in instructions {
            let address = instruction.wrapping_sub(bias);
            let symbol = functions.at(address);
            let mut frames =
                lines.as_mut().map(|lines| lines.frames(address, symbol)).unwrap_or_default();
            if let (true, Some(symbol)) = (frames.is_empty(), symbol) {
                frames.push(Frame { function: demangle_function(symbol), ..Frame::default() });
            }
            found.push((instruction, frames));
        }
        found
    }
}

fn is_plain<'a>(section: &impl ObjectSection<'a>) -> bool {
    section.compressed_file_range().is_ok_and(|range| range.format == CompressionFormat::None)
}

/// The symbol table's functions, in the order of their addresses.
struct Functions<'a> {
    symbols: Vec<object::Symbol<'a, 'a, &'a ReadCache<fs::File>>>,
    /// 1 on 32-bit ARM, where the symbol of a Thumb function has its lowest bit set.
    thumb_bit: u64,
}

impl<'a> Functions<'a> {
    fn of(file: &'a File<'a>) -> Self {
        let mut symbols: Vec<_> = file.symbols().chain(file.dynamic_symbols()).collect();
        symbols.retain(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition());
        symbols.sort_by_key(|symbol| (symbol.address(), symbol.size()));
        Self { symbols, thumb_bit: (file.architecture() == Architecture::Arm).into() }
    }

    fn at(&self, address: u64) -> Option<&'a str> {
        let address = address | self.thumb_bit;
        let symbol = self.symbols[..self.symbols.partition_point(|next| next.address() <= address)]
            .last()?;
        // A stripped file has gaps between its symbols. PE gives no sizes.
        let is_inside = symbol.size() == 0 || address - symbol.address() < symbol.size();
        symbol.name().ok().filter(|_| is_inside)
    }
}
