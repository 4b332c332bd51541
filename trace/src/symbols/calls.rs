//! Whom a call instruction calls, on x86 and 64-bit ARM. Clang leaves that out of its DWARF.

use super::functions::Functions;
use super::imports::{Imports, imports};
use super::program::File;
use crate::format::demangle_function;
use crate::sites::changes_a_count;
use object::{Architecture, BinaryFormat, Object, ObjectSection, SectionKind};
use rustc_hash::FxHashMap;

const X86_CALL: u8 = 0xe8;
const X86_JUMP: u8 = 0xe9;
const X86_CALL_SLOT: [u8; 2] = [0xff, 0x15];
const X86_JUMP_SLOT: [u8; 2] = [0xff, 0x25];
/// `jmp [ebx + offset]`, with which a 32-bit shared library's stub starts.
const X86_JUMP_TABLE: [u8; 2] = [0xff, 0xa3];
/// `endbr64` and `bnd`, with which a stub may start.
const X86_STUB_PREFIXES: [&[u8]; 2] = [&[0xf3, 0x0f, 0x1e, 0xfa], &[0xf2]];

/// The top six bits of `bl` and `b`.
const ARM_CALL: u32 = 0b10_0101;
const ARM_JUMP: u32 = 0b00_0101;
/// `bti c`, with which a stub may start.
const ARM_STUB_PREFIX: u32 = 0xd503_245f;

pub struct Calls<'a> {
    processor: Architecture,
    /// Whether the linker's stubs lie among the functions, and not in sections of their own.
    is_pe: bool,
    functions: &'a Functions<'a>,
    code: Vec<Section<'a>>,
    imports: Imports<'a>,
    /// The address of ELF's table of slots.
    table: u64,
}

struct Section<'a> {
    start: u64,
    bytes: &'a [u8],
    is_of_stubs: bool,
}

impl<'a> Calls<'a> {
    /// There are none on another processor.
    pub fn of(file: &'a File<'a>, functions: &'a Functions<'a>) -> Option<Self> {
        use Architecture::{Aarch64, I386, X86_64};
        let processor =
            Some(file.architecture()).filter(|it| matches!(it, Aarch64 | I386 | X86_64))?;
        let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
        let code = code.filter_map(|section| {
            let name = section.name().unwrap_or_default();
            let is_of_stubs = name.starts_with(".plt") || name.starts_with("__stub");
            Some(Section { start: section.address(), bytes: section.data().ok()?, is_of_stubs })
        });
        Some(Self {
            processor,
            is_pe: file.format() == BinaryFormat::Pe,
            functions,
            code: code.collect(),
            imports: imports(file),
            table: file.section_by_name(".got.plt").map_or(0, |table| table.address()),
        })
    }

    /// The function of the call that returns to `end`.
    pub fn callee(&self, end: u64) -> Option<String> {
        if self.processor == Architecture::Aarch64 {
            return self.name(self.arm_target(end.checked_sub(4)?, ARM_CALL)?);
        }
        let direct = || self.name(self.x86_target(end.checked_sub(5)?, &[X86_CALL])?);
        let through_slot = || self.imported(self.x86_slot(end.checked_sub(6)?, &X86_CALL_SLOT)?);
        direct().or_else(through_slot)
    }

    /// Whether some function ends in a jump to `retain`, `release` or `autorelease`.
    pub fn jumps_to_a_count(&self) -> bool {
        let mut known = FxHashMap::default();
        let mut counts = |target| {
            *known
                .entry(target)
                .or_insert_with(|| self.name(target).is_some_and(|it| changes_a_count(&it)))
        };
        let step = if self.processor == Architecture::Aarch64 { 4 } else { 1 };
        self.code.iter().filter(|section| !section.is_of_stubs).any(|section| {
            (0..section.bytes.len()).step_by(step).any(|offset| {
                let at = section.start.wrapping_add(offset as u64);
                self.jump(at, &section.bytes[offset..]).is_some_and(&mut counts)
                    && !self.is_stub(at)
            })
        })
    }

    /// The function or slot to which the instruction in `bytes` jumps, if it is a jump.
    fn jump(&self, at: u64, bytes: &[u8]) -> Option<u64> {
        match bytes {
            _ if self.processor == Architecture::Aarch64 => self.arm_target(at, ARM_JUMP),
            [X86_JUMP, ..] => self.x86_target(at, &[X86_JUMP]),
            // On a condition, as in `if (p) p->release()`.
            [0x0f, 0x80..=0x8f, ..] => self.x86_target(at, &bytes[..2]),
            [0xff, 0x25, ..] => self.x86_slot(at, &X86_JUMP_SLOT),
            _ => None,
        }
    }

    /// A stub among the functions has no name, or that of the function to which it leads.
    fn is_stub(&self, at: u64) -> bool {
        let name = self.functions.at(at);
        name.map_or(self.is_pe, |name| changes_a_count(&demangle_function(name)))
    }

    /// The function that starts at `address`, or to which the linker's stub or slot there leads.
    fn name(&self, address: u64) -> Option<String> {
        // With `/INCREMENTAL`, every call goes by way of a table of jumps.
        let is_in_table = self.is_pe && self.functions.starting_at(address).is_none();
        let target = is_in_table.then(|| self.x86_target(address, &[X86_JUMP])).flatten();
        let address = target.unwrap_or(address);
        let stub_slot = || match self.processor {
            Architecture::Aarch64 => self.arm_stub_slot(address),
            _ => self.x86_stub_slot(address),
        };
        match self.functions.starting_at(address) {
            Some(symbol) => callee_name(symbol),
            None => self.imported(address).or_else(|| self.imported(stub_slot()?)),
        }
    }

    fn imported(&self, slot: u64) -> Option<String> {
        callee_name(str::from_utf8(self.imports.get(&slot)?).ok()?)
    }

    fn bytes_from(&self, address: u64) -> Option<&'a [u8]> {
        self.code.iter().find_map(|&Section { start, bytes, .. }| {
            let offset = usize::try_from(address.checked_sub(start)?).ok()?;
            bytes.get(offset..).filter(|rest| !rest.is_empty())
        })
    }

    /// Where the instruction at `address` points, if it is `opcode` and a distance.
    fn x86_target(&self, address: u64, opcode: &[u8]) -> Option<u64> {
        let end = address.wrapping_add(opcode.len() as u64 + 4);
        Some(end.wrapping_add_signed(self.x86_operand(address, opcode)?.into()))
    }

    /// 32-bit code gives a slot's address, and not its distance.
    fn x86_slot(&self, address: u64, opcode: &[u8]) -> Option<u64> {
        match self.processor {
            Architecture::I386 => Some(self.x86_operand(address, opcode)?.cast_unsigned().into()),
            _ => self.x86_target(address, opcode),
        }
    }

    fn x86_operand(&self, address: u64, opcode: &[u8]) -> Option<i32> {
        Some(i32::from_le_bytes(*self.bytes_from(address)?.strip_prefix(opcode)?.first_chunk()?))
    }

    fn x86_stub_slot(&self, mut address: u64) -> Option<u64> {
        for prefix in X86_STUB_PREFIXES {
            if self.bytes_from(address)?.starts_with(prefix) {
                address = address.wrapping_add(prefix.len() as u64);
            }
        }
        let offset = self.x86_operand(address, &X86_JUMP_TABLE);
        let in_table = offset.map(|offset| self.table.wrapping_add_signed(offset.into()));
        in_table.or_else(|| self.x86_slot(address, &X86_JUMP_SLOT))
    }

    fn arm_instruction(&self, address: u64) -> Option<u32> {
        Some(u32::from_le_bytes(*self.bytes_from(address)?.first_chunk()?))
    }

    /// Where the instruction at `address` leads, if it is `opcode` and a distance.
    fn arm_target(&self, address: u64, opcode: u32) -> Option<u64> {
        let instruction = self.arm_instruction(address).filter(|word| word >> 26 == opcode)?;
        Some(address.wrapping_add_signed(signed(instruction, 26) * 4))
    }

    /// A stub starts with `adrp x16, page` and `ldr x17, [x16, offset]`.
    fn arm_stub_slot(&self, mut address: u64) -> Option<u64> {
        if self.arm_instruction(address)? == ARM_STUB_PREFIX {
            address = address.wrapping_add(4);
        }
        let adrp =
            self.arm_instruction(address).filter(|word| word & 0x9f00_001f == 0x9000_0010)?;
        let ldr = self.arm_instruction(address.wrapping_add(4));
        let ldr = ldr.filter(|word| word & 0xffc0_03ff == 0xf940_0211)?;
        let pages = signed(adrp >> 5, 19) * 4 + i64::from(adrp >> 29 & 3);
        let page = (address & !0xfff).wrapping_add_signed(pages * 0x1000);
        Some(page.wrapping_add(u64::from(ldr >> 10 & 0xfff) * 8))
    }
}

/// The lowest `bits` of `word`, as a signed number.
fn signed(word: u32, bits: u32) -> i64 {
    ((word << (32 - bits)).cast_signed() >> (32 - bits)).into()
}

/// `None` for a linker's own function, such as one that lengthens a jump.
fn callee_name(symbol: &str) -> Option<String> {
    let symbol = symbol.strip_prefix("__wrap_").unwrap_or(symbol);
    (!symbol.starts_with("__") || symbol.starts_with("__Z")).then(|| demangle_function(symbol))
}

#[cfg(test)]
mod tests {
    use super::{Architecture, Calls, Functions, Section};
    use crate::symbols::functions::{Entry, Label};

    /// lld cannot link incrementally, so this is link.exe's layout for a 32-bit game, by hand.
    #[test]
    fn calls_are_followed_through_the_incremental_table_and_an_import() {
        let code = [
            &[0xe9, 5, 0, 0, 0][..],         // 0x00: the table's jump to `release`
            &[0xe9, 1, 0, 0, 0],             // 0x05: and to the import of `retain`
            &[0xc3],                         // 0x0a: `release`
            &[0xff, 0x25, 0, 0x20, 0, 0],    // 0x0b: the import of `retain`
            &[0xe8, 0xea, 0xff, 0xff, 0xff], // 0x11: `sweep` calls 0x00
            &[0xe8, 0xea, 0xff, 0xff, 0xff], // 0x16: and 0x05
            &[0xff, 0x15, 0, 0x20, 0, 0],    // 0x1b: and the slot
            &[0xe9, 0xda, 0xff, 0xff, 0xff], // 0x21: and jumps to 0x00
        ]
        .concat();
        let entry =
            |address, size, name: &str| Entry { address, size, name: Label::Text(name.into()) };
        let functions = vec![entry(0x100a, 1, "ax::Ref::release"), entry(0x1011, 21, "sweep")];
        let functions = Functions::new(functions);
        let calls = |bytes| Calls {
            processor: Architecture::I386,
            is_pe: true,
            functions: &functions,
            code: vec![Section { start: 0x1000, bytes, is_of_stubs: false }],
            imports: [(0x2000, &b"?retain@Ref@ax@@QAEXXZ"[..])].into_iter().collect(),
            table: 0,
        };
        let callees = [0x1016, 0x101b, 0x1021].map(|end| calls(&code).callee(end).unwrap());
        assert_eq!(callees, ["ax::Ref::release", "ax::Ref::retain", "ax::Ref::retain"]);
        assert!(calls(&code).jumps_to_a_count());
        assert!(!calls(&code[..0x21]).jumps_to_a_count());
    }
}
