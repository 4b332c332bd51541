//! The names in a program's symbol table.

use object::{Architecture, Object, ObjectSymbol, ReadCache, SymbolKind};
use std::fs;

pub type File<'a> = object::File<'a, &'a ReadCache<fs::File>>;
type Symbol<'a> = object::Symbol<'a, 'a, &'a ReadCache<fs::File>>;

/// The symbol table's functions, in the order of their addresses.
pub struct Functions<'a> {
    symbols: Vec<Symbol<'a>>,
    /// 1 on 32-bit ARM, where the symbol of a Thumb function has its lowest bit set.
    thumb_bit: u64,
}

impl<'a> Functions<'a> {
    pub fn of(file: &'a File<'a>) -> Self {
        let thumb_bit = (file.architecture() == Architecture::Arm).into();
        Self { thumb_bit, ..Self::of_kind(file, SymbolKind::Text) }
    }

    /// The static variables, in the place of the functions.
    pub fn variables(file: &'a File<'a>) -> Self {
        Self::of_kind(file, SymbolKind::Data)
    }

    fn of_kind(file: &'a File<'a>, kind: SymbolKind) -> Self {
        let mut symbols: Vec<_> = file.symbols().chain(file.dynamic_symbols()).collect();
        symbols.retain(|symbol| symbol.kind() == kind && symbol.is_definition());
        symbols.sort_by_key(|symbol| (symbol.address(), symbol.size()));
        Self { symbols, thumb_bit: 0 }
    }

    /// The function that `address` lies in.
    pub fn at(&self, address: u64) -> Option<&'a str> {
        let address = address | self.thumb_bit;
        let symbol = self.last_from(address)?;
        // A stripped file has gaps between its symbols. PE gives no sizes.
        let is_inside = symbol.size() == 0 || address - symbol.address() < symbol.size();
        symbol.name().ok().filter(|_| is_inside)
    }

    pub fn starting_at(&self, address: u64) -> Option<&'a str> {
        self.last_from(address).filter(|symbol| symbol.address() == address)?.name().ok()
    }

    fn last_from(&self, address: u64) -> Option<&Symbol<'a>> {
        self.symbols[..self.symbols.partition_point(|next| next.address() <= address)].last()
    }
}
