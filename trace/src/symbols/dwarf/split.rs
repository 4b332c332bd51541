//! The debug information that `-gsplit-dwarf` leaves in `.dwo` files, or `dwp` in one package.

use super::scopes::Reader;
use crate::paths;
use crate::symbols::folders::Folders;
use addr2line::SplitDwarfLoad;
use addr2line::gimli::{self, Dwarf, DwarfPackage, RunTimeEndian, SectionId};
use object::{Object, ObjectSection};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use typed_arena::Arena;

pub struct SplitFiles<'a> {
    contents: &'a Arena<Vec<u8>>,
    packages: Vec<DwarfPackage<Reader<'a>>>,
    /// The program's folder, to which the files may have been copied with it.
    folder: PathBuf,
    folders: &'a Folders<'a>,
}

impl<'a> SplitFiles<'a> {
    /// `contents` keeps the files that are read.
    pub fn of(program: &Path, folders: &'a Folders<'a>, contents: &'a Arena<Vec<u8>>) -> Self {
        let read_package = |path: PathBuf| {
            let file = read(&path, contents)?;
            DwarfPackage::load(|id| section(&file, id), Reader::new(&[], endian(&file))).ok()
        };
        // The second is that of `game.debug`.
        let beside = [program.with_added_extension("dwp"), program.with_extension("dwp")];
        let names = beside.iter().filter_map(|path| path.file_name()?.to_str());
        let offered = names.flat_map(|name| folders.named(name)).cloned();
        let packages: BTreeSet<PathBuf> = offered.chain(beside.clone()).collect();
        let packages = packages.into_iter().filter_map(read_package).collect();
        Self { contents, packages, folder: program.parent().unwrap_or(program).to_owned(), folders }
    }

    /// The part that belongs to this very build, if it can be found.
    pub fn find(&self, wanted: &SplitDwarfLoad<Reader<'a>>) -> Option<Dwarf<Reader<'a>>> {
        let mut packages = self.packages.iter();
        let packed = packages.find_map(|all| all.find_cu(wanted.dwo_id, &wanted.parent).ok()?);
        packed.or_else(|| self.paths(wanted)?.iter().find_map(|path| self.open(path, wanted)))
    }

    fn paths(&self, wanted: &SplitDwarfLoad<Reader<'a>>) -> Option<Vec<PathBuf>> {
        let path = |text: Reader| paths::local(&text.to_string_lossy());
        let file = path(wanted.path?);
        let (built_in, name) = (wanted.comp_dir.map(path).unwrap_or_default(), file.file_name()?);
        let near = [built_in.join(&file), self.folder.join(&file), self.folder.join(name)];
        Some([&near, self.folders.named(&name.to_string_lossy())].concat())
    }

    fn open(&self, path: &Path, wanted: &SplitDwarfLoad<Reader<'a>>) -> Option<Dwarf<Reader<'a>>> {
        let file = read(path, self.contents)?;
        let mut dwarf = Dwarf::load(|id| section(&file, id)).ok()?;
        dwarf.make_dwo(&wanted.parent);
        let mut headers = dwarf.units();
        let mut units = std::iter::from_fn(|| dwarf.unit(headers.next().ok()??).ok());
        units.any(|unit| unit.dwo_id == Some(wanted.dwo_id)).then_some(dwarf)
    }
}

fn read<'a>(path: &Path, contents: &'a Arena<Vec<u8>>) -> Option<object::File<'a>> {
    // Opening a pipe would wait for a writer.
    let bytes = path.is_file().then(|| fs::read(path).ok())??;
    object::File::parse(contents.alloc(bytes).as_slice()).ok()
}

fn section<'a>(file: &object::File<'a>, id: SectionId) -> gimli::Result<Reader<'a>> {
    let named = id.dwo_name().and_then(|name| file.section_by_name(name));
    let bytes = named.and_then(|section| section.data().ok());
    Ok(Reader::new(bytes.unwrap_or_default(), endian(file)))
}

fn endian(file: &object::File) -> RunTimeEndian {
    if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big }
}
