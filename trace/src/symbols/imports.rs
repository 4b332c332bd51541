//! The places through which a program calls the functions of other programs.

use super::program::{Data, File};
use object::macho::{
    S_LAZY_SYMBOL_POINTERS, S_NON_LAZY_SYMBOL_POINTERS, S_SYMBOL_STUBS, SECTION_TYPE,
};
use object::read::macho::MachOFile64;
use object::read::pe::{ImageNtHeaders, Import, PeFile};
use object::{
    Endianness, LittleEndian, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, ReadRef,
    RelocationTarget, SymbolIndex, U32,
};
use rustc_hash::FxHashMap;

/// The symbol whose address the loader puts in each slot. Mach-O names its stubs too.
pub type Imports<'a> = FxHashMap<u64, &'a [u8]>;

/// A damaged table only leaves some calls without a name.
pub fn imports<'a>(file: &'a File<'a>) -> Imports<'a> {
    let mut imports = Imports::default();
    match file {
        File::Pe32(file) => _ = add_of_pe(file, &mut imports),
        File::Pe64(file) => _ = add_of_pe(file, &mut imports),
        File::MachO64(file) => _ = add_of_mach_o(file, &mut imports),
        _ => imports.extend(of_elf(file)),
    }
    imports
}

fn of_elf<'a>(file: &'a File<'a>) -> impl Iterator<Item = (u64, &'a [u8])> {
    file.dynamic_relocations().into_iter().flatten().filter_map(|(slot, relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        Some((slot, file.dynamic_symbol_table()?.symbol_by_index(index).ok()?.name_bytes().ok()?))
    })
}

fn add_of_pe<'a, Pe: ImageNtHeaders>(
    file: &PeFile<'a, Pe, Data<'a>>,
    imports: &mut Imports<'a>,
) -> object::Result<()> {
    let Some(table) = file.import_table()? else { return Ok(()) };
    let mut libraries = table.descriptors()?;
    while let Some(library) = libraries.next()? {
        let first = library.first_thunk.get(LittleEndian);
        let mut slot = file.relative_address_base().wrapping_add(first.into());
        let mut thunks = table.thunks(first)?;
        while let Some(thunk) = thunks.next::<Pe>()? {
            if let Import::Name(_, name) = table.import::<Pe>(thunk)? {
                imports.insert(slot, name);
            }
            slot = slot.wrapping_add(size_of::<Pe::ImageThunkData>() as u64);
        }
    }
    Ok(())
}

fn add_of_mach_o<'a>(
    file: &MachOFile64<'a, Endianness, Data<'a>>,
    imports: &mut Imports<'a>,
) -> Option<()> {
    let endian = file.endian();
    let mut commands = file.macho_load_commands().ok()?;
    let mut commands = std::iter::from_fn(|| commands.next().ok()?);
    let table = commands.find_map(|command| command.dysymtab().ok()?)?;
    let (offset, count) = (table.indirectsymoff.get(endian), table.nindirectsyms.get(endian));
    let indices: &[U32<_>] = file.data().read_slice_at(offset.into(), count as usize).ok()?;
    for section in file.sections() {
        let header = section.macho_section();
        let step = match header.flags.get(endian) & SECTION_TYPE {
            S_SYMBOL_STUBS => header.reserved2.get(endian).max(1),
            S_LAZY_SYMBOL_POINTERS | S_NON_LAZY_SYMBOL_POINTERS => 8,
            _ => continue,
        };
        let own = indices.get(header.reserved1.get(endian) as usize..)?;
        for (offset, index) in (0..section.size()).step_by(step as usize).zip(own) {
            let symbol = file.symbol_by_index(SymbolIndex(index.get(endian) as usize));
            let name = symbol.and_then(|symbol| symbol.name_bytes()).ok();
            imports.extend(name.map(|name| (section.address().wrapping_add(offset), name)));
        }
    }
    Some(())
}
