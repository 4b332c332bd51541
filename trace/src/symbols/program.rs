//! One ELF, PE or Mach-O program. Only the sections that are needed are read.

use super::debug_map::DebugMap;
use super::dwarf::{LineTable, SplitFiles};
use super::file::{Description, Link, Quality};
use super::folders::Folders;
use super::functions::Functions;
use super::symbol::{Symbols, Tables, Wanted};
use object::read::macho::{FatArch, MachOFatFile32, MachOFatFile64};
use object::read::{ReadCache, ReadCacheRange};
use object::{
    BinaryFormat, CompressionFormat, FileKind, Object, ObjectSection, ReadRef, SectionKind,
};
use std::error::Error;
use std::fs;
use std::path::Path;
use typed_arena::Arena;

pub type Contents = ReadCache<fs::File>;
pub type Data<'a> = ReadCacheRange<'a, fs::File>;
pub type File<'a> = object::File<'a, Data<'a>>;

/// The start and size of the whole file, or of each processor's part of one of Apple's fat files.
pub fn slices(contents: &Contents) -> object::Result<Vec<(u64, u64)>> {
    Ok(match FileKind::parse(contents) {
        Ok(FileKind::MachOFat32) => {
            MachOFatFile32::parse(contents)?.arches().iter().map(FatArch::file_range).collect()
        }
        Ok(FileKind::MachOFat64) => {
            MachOFatFile64::parse(contents)?.arches().iter().map(FatArch::file_range).collect()
        }
        _ => vec![(0, contents.len().unwrap_or(0))],
    })
}

/// The program in `contents`. Of a fat file's, it is that with `build_id`, or else the first.
pub fn parse<'a>(contents: &'a Contents, build_id: &[u8]) -> Result<File<'a>, Box<dyn Error>> {
    let mut files =
        slices(contents)?.into_iter().map(|(start, size)| File::parse(contents.range(start, size)));
    let first = files.next().ok_or("it is for no processor")?;
    let is_it = |file: &File| identity(file).is_ok_and(|id| id == build_id);
    if first.as_ref().is_ok_and(is_it) {
        return Ok(first?);
    }
    Ok(files.flatten().find(is_it).map_or(first, Ok)?)
}

pub fn describe(file: &File) -> object::Result<Description> {
    let quality = match file.section_by_name(".debug_line") {
        Some(lines) if is_plain(&lines) => Quality::LineTable,
        Some(_) => Quality::Compressed,
        None if DebugMap::is_in(file) => Quality::DebugMap,
        None if file.symbols().next().is_some() => Quality::NamesOnly,
        None => Quality::Stripped,
    };
    // A file of debug information keeps the headers of the code's sections.
    let mut code = file.sections().filter(|section| section.kind() == SectionKind::Text);
    let has_code =
        code.any(|it| it.file_range().is_some_and(|(start, size)| start > 0 && size > 0));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let debug_link =
        file.gnu_debuglink()?.map(|(name, crc)| Link { path: text(name), crc: Some(crc) });
    let pdb = file.pdb_info()?.map(|pdb| Link { path: text(pdb.path()), crc: None });
    let link = debug_link.or(pdb).filter(|link| !link.path.is_empty());
    Ok(Description { build_id: identity(file)?, quality, has_code, link })
}

/// As the recorder reads it from the loaded program. Empty if there is none.
fn identity(file: &File) -> object::Result<Vec<u8>> {
    if let Some(pdb) = file.pdb_info()? {
        return Ok([&pdb.guid()[..], &pdb.age().to_le_bytes()].concat());
    }
    let uuid = file.mach_uuid()?.map(Vec::from);
    Ok(uuid.or(file.build_id()?.map(Vec::from)).unwrap_or_default())
}

/// Reads `file`, which lies at `path`. `code` is the same program with its machine code.
pub fn symbols(
    file: &File,
    path: &Path,
    code: Option<&File>,
    folders: &Folders,
    wanted: &Wanted,
) -> Result<Symbols, Box<dyn Error>> {
    // On Windows the bias is the base in memory, but the file's addresses have a base too.
    let base = if file.format() == BinaryFormat::Pe { file.relative_address_base() } else { 0 };
    let tables =
        Tables { functions: Functions::of(file), variables: Functions::variables(file), code };
    if describe(file)?.quality == Quality::DebugMap {
        let objects = Arena::new();
        return Ok(wanted.ask(&mut DebugMap::of(file, path, folders, &objects), &tables, base));
    }
    let parts = Arena::new();
    let lines = LineTable::new(file, Some(SplitFiles::of(path, folders, &parts)));
    Ok(wanted.ask(&mut lines.ok_or("its DWARF is damaged")?, &tables, base))
}

/// The bytes of a section. There are none if it is absent or compressed.
pub fn plain_section<'a>(file: &File<'a>, name: &str) -> object::Result<&'a [u8]> {
    file.section_by_name(name).filter(is_plain).map_or(Ok(&[]), |section| section.data())
}

fn is_plain<'a>(section: &impl ObjectSection<'a>) -> bool {
    section.compressed_file_range().is_ok_and(|range| range.format == CompressionFormat::None)
}
