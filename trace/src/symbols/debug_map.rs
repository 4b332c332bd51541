//! Apple's linker leaves the DWARF in the object files, and says in the program which function
//! came from which. A Debug build in Xcode has only this map, and no dSYM.

use super::dwarf::LineTable;
use super::folders::Folders;
use super::program::{Contents, Data, File, slices};
use super::symbol::Lines;
use crate::format::{Frame, Layouts};
use crate::paths;
use object::macho::{N_FUN, N_OSO};
use object::read::archive::ArchiveFile;
use object::read::macho::{MachHeader, MachOFile, Nlist};
use object::{Architecture, Object, ObjectSymbol};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;
use typed_arena::Arena;

pub struct DebugMap<'a> {
    /// In the order of their addresses.
    functions: Vec<Function<'a>>,
    origins: Vec<Origin<'a>>,
    /// By the position of the origin. Each is read when it is first needed.
    objects: HashMap<usize, Option<ObjectFile<'a>>>,
    processor: Architecture,
    /// When the program was written, in seconds.
    linked: u64,
    folders: &'a Folders<'a>,
    contents: &'a Arena<Contents>,
}

struct Function<'a> {
    address: u64,
    size: u64,
    name: Stab<'a>,
    origin: usize,
}

/// An object file as the linker saw it.
struct Origin<'a> {
    /// As in `Hud.o`, or `libaxmol.a(Node.o)`.
    path: Stab<'a>,
    /// In seconds, or 0 in a reproducible build.
    written: u64,
}

struct ObjectFile<'a> {
    addresses: HashMap<&'a [u8], u64>,
    lines: LineTable<'a>,
}

/// An entry of the symbol table that is meant for a debugger.
#[derive(Clone, Copy)]
struct Stab<'a> {
    kind: u8,
    value: u64,
    name_at: u32,
    names: object::StringTable<'a, Data<'a>>,
}

impl<'a> DebugMap<'a> {
    pub fn is_in(file: &File) -> bool {
        stabs(file).iter().any(|stab| stab.kind == N_OSO)
    }

    /// `contents` keeps the files that are read.
    pub fn of(
        file: &File<'a>,
        path: &Path,
        folders: &'a Folders<'a>,
        contents: &'a Arena<Contents>,
    ) -> Self {
        let (mut functions, mut origins, mut start) = (Vec::new(), Vec::new(), None);
        for stab in stabs(file) {
            if stab.kind == N_OSO {
                origins.push(Origin { path: stab, written: stab.value });
            } else if let Some((name, origin)) = start.take().zip(origins.len().checked_sub(1)) {
                // A function has two entries: one with its name and address, and one with its size.
                let Stab { value: address, .. } = name;
                functions.push(Function { address, size: stab.value, name, origin });
            } else {
                start = Some(stab);
            }
        }
        functions.sort_by_key(|function| function.address);
        let (processor, linked) = (file.architecture(), written(path).unwrap_or(0));
        Self { functions, origins, objects: HashMap::new(), processor, linked, folders, contents }
    }

    /// The object file of `address`, by its position, and the address there.
    fn locate(&mut self, address: u64) -> Option<(usize, u64)> {
        let before = self.functions.partition_point(|next| next.address <= address);
        let function = self.functions[..before].last()?;
        let offset = Some(address - function.address).filter(|&offset| offset < function.size)?;
        if !self.objects.contains_key(&function.origin) {
            self.objects.insert(function.origin, self.open(&self.origins[function.origin]));
        }
        let object = self.objects.get(&function.origin)?.as_ref()?;
        let start = object.addresses.get(function.name.name()?)?;
        Some((function.origin, start.wrapping_add(offset)))
    }

    fn lines(&mut self, origin: usize) -> Option<&mut LineTable<'a>> {
        Some(&mut self.objects.get_mut(&origin)?.as_mut()?.lines)
    }

    fn open(&self, origin: &Origin) -> Option<ObjectFile<'a>> {
        let path = str::from_utf8(origin.path.name()?).ok()?;
        let in_archive = path.strip_suffix(')').and_then(|it| it.rsplit_once('('));
        let (path, member) = in_archive.map_or((path, None), |(path, member)| (path, Some(member)));
        // Elsewhere, only its time can tell the file from another of that name.
        let moved =
            self.folders.named(paths::file_name(path)).iter().filter(|_| origin.written != 0);
        let mut paths = std::iter::once(Path::new(path)).chain(moved.map(AsRef::as_ref));
        let file = paths.find_map(|path| self.read(path, member, origin.written))?;
        let symbols = file.symbols().filter(ObjectSymbol::is_definition);
        let addresses = symbols.filter_map(|it| Some((it.name_bytes().ok()?, it.address())));
        let lines = LineTable::new(&file, None)?;
        Some(ObjectFile { addresses: addresses.collect(), lines })
    }

    /// The object at `path`, or in the archive there, if it is the one that was linked.
    fn read(&self, path: &Path, member: Option<&str>, time: u64) -> Option<File<'a>> {
        let file_time = written(path)?;
        let is_linked = |own: u64| if time == 0 { file_time <= self.linked } else { own == time };
        let contents = &*self.contents.alloc(Contents::new(fs::File::open(path).ok()?));
        let parse = |data| File::parse(data).ok().filter(|it| it.architecture() == self.processor);
        slices(contents).ok()?.into_iter().find_map(|(start, size)| {
            let slice = contents.range(start, size);
            let Some(name) = member else { return parse(slice).filter(|_| is_linked(file_time)) };
            let members = ArchiveFile::parse(slice).ok()?.members().map_while(Result::ok);
            let mut members = members.filter(|it| it.name() == name.as_bytes());
            let (offset, size) = members.find(|it| is_linked(it.date().unwrap_or(0)))?.file_range();
            parse(contents.range(start.checked_add(offset)?, size))
        })
    }
}

impl Lines for DebugMap<'_> {
    fn frames(&mut self, address: u64, outermost: Option<&str>) -> Option<Vec<(Frame, u32)>> {
        let (origin, address) = self.locate(address)?;
        self.lines(origin)?.frames(address, outermost)
    }

    fn allows_tail_calls(&mut self, address: u64) -> bool {
        let Some((origin, address)) = self.locate(address) else { return false };
        self.lines(origin).is_some_and(|lines| lines.allows_tail_calls(address))
    }

    fn add_layouts(
        &mut self,
        addresses: &[u64],
        wanted: &mut BTreeSet<String>,
        layouts: &mut Layouts,
    ) {
        let places: BTreeMap<_, _> = addresses.iter().filter_map(|&at| self.locate(at)).collect();
        // A base may turn out to be wanted after its own file has been read.
        let mut sought = BTreeSet::new();
        while !wanted.is_subset(&sought) {
            sought.extend(wanted.iter().cloned());
            for (&origin, &address) in &places {
                if let Some(lines) = self.lines(origin) {
                    lines.add_layouts(&[address], wanted, layouts);
                }
            }
        }
    }

    fn lacks_a_part(&self) -> bool {
        self.objects.values().any(Option::is_none)
    }
}

impl<'a> Stab<'a> {
    fn name(&self) -> Option<&'a [u8]> {
        self.names.get(self.name_at).ok()
    }
}

/// The entries for object files and functions.
fn stabs<'a>(file: &File<'a>) -> Vec<Stab<'a>> {
    fn of<'a, Mach: MachHeader>(file: &MachOFile<'a, Mach, Data<'a>>) -> Vec<Stab<'a>> {
        let (table, endian) = (file.macho_symbol_table(), file.endian());
        let entries = table.iter().filter(|entry| matches!(entry.n_type(), N_OSO | N_FUN));
        let stab = |entry: &Mach::Nlist| Stab {
            kind: entry.n_type(),
            value: entry.n_value(endian).into(),
            name_at: entry.n_strx(endian),
            names: table.strings(),
        };
        entries.map(stab).collect()
    }
    match file {
        File::MachO32(file) => of(file),
        File::MachO64(file) => of(file),
        _ => Vec::new(),
    }
}

/// When a regular file was last written, in seconds.
fn written(path: &Path) -> Option<u64> {
    let about = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some(about.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs())
}
