//! The names in a program's symbol table.

use super::program::{Data, File};
use object::{Architecture, Object, ObjectSymbol, SymbolKind};

/// The symbol table's functions, in the order of their addresses.
pub struct Functions<'a> {
    entries: Vec<Entry<'a>>,
    /// 1 on 32-bit ARM, where the symbol of a Thumb function has its lowest bit set.
    thumb_bit: u64,
}

pub struct Entry<'a> {
    pub address: u64,
    /// 0 if it is not known.
    pub size: u64,
    pub name: Label<'a>,
}

pub enum Label<'a> {
    /// Its text is read from the file when it is needed.
    Symbol(object::Symbol<'a, 'a, Data<'a>>),
    Text(String),
}

impl<'a> Functions<'a> {
    /// Of entries at one address the largest counts, and then the last.
    pub fn new(mut entries: Vec<Entry<'a>>) -> Self {
        entries.sort_by_key(|entry| (entry.address, entry.size));
        Self { entries, thumb_bit: 0 }
    }

    pub fn of(file: &'a File<'a>) -> Self {
        let thumb_bit = (file.architecture() == Architecture::Arm).into();
        Self { thumb_bit, ..Self::of_kind(file, SymbolKind::Text) }
    }

    /// The static variables, in the place of the functions.
    pub fn variables(file: &'a File<'a>) -> Self {
        Self::of_kind(file, SymbolKind::Data)
    }

    fn of_kind(file: &'a File<'a>, kind: SymbolKind) -> Self {
        let symbols = file.symbols().chain(file.dynamic_symbols());
        let symbols = symbols.filter(|symbol| symbol.kind() == kind && symbol.is_definition());
        let entry = |symbol: object::Symbol<'a, 'a, _>| Entry {
            address: symbol.address(),
            size: symbol.size(),
            name: Label::Symbol(symbol),
        };
        Self::new(symbols.map(entry).collect())
    }

    /// The function that `address` lies in.
    pub fn at(&self, address: u64) -> Option<&str> {
        let address = address | self.thumb_bit;
        let entry = self.last_from(address)?;
        // A stripped file has gaps between its symbols. PE and Mach-O give no sizes.
        let is_inside = entry.size == 0 || address - entry.address < entry.size;
        entry.name().filter(|_| is_inside)
    }

    pub fn starting_at(&self, address: u64) -> Option<&str> {
        self.last_from(address).filter(|entry| entry.address == address)?.name()
    }

    fn last_from(&self, address: u64) -> Option<&Entry<'a>> {
        self.entries[..self.entries.partition_point(|next| next.address <= address)].last()
    }
}

impl Entry<'_> {
    fn name(&self) -> Option<&str> {
        match &self.name {
            Label::Symbol(symbol) => symbol.name().ok(),
            Label::Text(text) => Some(text),
        }
    }
}
