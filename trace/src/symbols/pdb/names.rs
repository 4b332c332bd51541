//! The functions and static variables that a PDB lists.

use super::Pdb;
use crate::symbols::functions::{Entry, Label};
use pdb_addr2line::pdb::{
    self, AddressMap, FallibleIterator, PdbInternalSectionOffset, ProcedureSymbol, SymbolData,
    SymbolIter,
};

/// Where several have one address, the last has the fullest name.
#[derive(Default)]
pub struct Names {
    pub functions: Vec<Entry<'static>>,
    pub variables: Vec<Entry<'static>>,
    /// The functions that were built with optimization, without their names.
    pub optimized: Vec<Entry<'static>>,
}

struct Addresses {
    map: AddressMap<'static>,
    base: u64,
}

impl Names {
    /// `base` is added to every address.
    pub fn read(pdb: &mut Pdb, base: u64) -> pdb::Result<Names> {
        let addresses = Addresses { map: pdb.address_map()?, base };
        let mut names = Names::default();
        names.add_globals(pdb.global_symbols()?.iter(), &addresses)?;
        let debug = pdb.debug_information()?;
        let mut modules = debug.modules()?;
        while let Some(module) = modules.next()? {
            if let Some(module) = pdb.module_info(&module)? {
                names.add_module(module.symbols()?, &addresses)?;
            }
        }
        Ok(names)
    }

    fn add_globals(&mut self, mut symbols: SymbolIter, addresses: &Addresses) -> pdb::Result<()> {
        // Only the decorated name of an inline function's static variable has that function.
        let mut decorated = Vec::new();
        while let Some(symbol) = symbols.next()? {
            let (list, offset, name) = match symbol.parse() {
                Ok(SymbolData::Public(it)) if it.code || it.function => {
                    (&mut self.functions, it.offset, it.name)
                }
                Ok(SymbolData::Public(it)) if it.name.as_bytes().starts_with(b"?") => {
                    (&mut decorated, it.offset, it.name)
                }
                Ok(SymbolData::Data(it)) => (&mut self.variables, it.offset, it.name),
                _ => continue,
            };
            list.extend(addresses.entry(offset, 0, name.to_string().into()));
        }
        self.variables.append(&mut decorated);
        Ok(())
    }

    fn add_module(&mut self, mut symbols: SymbolIter, addresses: &Addresses) -> pdb::Result<()> {
        let (mut function, mut is_clang) = (None::<ProcedureSymbol>, false);
        while let Some(symbol) = symbols.next()? {
            function = function.filter(|function| symbol.index() < function.end);
            match (symbol.parse(), &function) {
                (Ok(SymbolData::CompileFlags(it)), _) => {
                    is_clang = it.version_string.to_string().contains("clang");
                }
                (Ok(SymbolData::Procedure(it)), _) => {
                    self.functions.extend(addresses.entry(
                        it.offset,
                        it.len,
                        it.name.to_string().into(),
                    ));
                    function = Some(it);
                }
                // Each compiler sets the other's flag even without optimization.
                (Ok(SymbolData::FrameProcedure(frame)), Some(it))
                    if (is_clang && frame.flags.opt_speed)
                        || (!is_clang && it.flags.optdbginfo) =>
                {
                    self.optimized.extend(addresses.entry(it.offset, it.len, String::new()));
                }
                (Ok(SymbolData::Data(it)), Some(function)) => {
                    let name = format!("{}()::{}", function.name, it.name);
                    self.variables.extend(addresses.entry(it.offset, 0, name));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Addresses {
    fn entry(
        &self,
        offset: PdbInternalSectionOffset,
        size: u32,
        name: String,
    ) -> Option<Entry<'static>> {
        let address = self.base.wrapping_add(offset.to_rva(&self.map)?.0.into());
        Some(Entry { address, size: size.into(), name: Label::Text(name) })
    }
}
