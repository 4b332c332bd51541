//! Whom a call instruction calls, on x86 and 64-bit ARM. Clang leaves that out of its DWARF.

use super::functions::{File, Functions};
use crate::format::demangle_function;
use object::{
    Architecture, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget,
    SectionKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

const X86_CALL: u8 = 0xe8;
const X86_JUMP: u8 = 0xe9;
const X86_CALL_SLOT: [u8; 2] = [0xff, 0x15];
const X86_JUMP_SLOT: [u8; 2] = [0xff, 0x25];
/// `endbr64` and `bnd`, with which a stub may start.
const X86_STUB_PREFIXES: [&[u8]; 2] = [&[0xf3, 0x0f, 0x1e, 0xfa], &[0xf2]];

/// The top six bits of `bl` and `b`.
const ARM_CALL: u32 = 0b10_0101;
const ARM_JUMP: u32 = 0b00_0101;
/// `bti c`, with which a stub may start.
const ARM_STUB_PREFIX: u32 = 0xd503_245f;

pub struct Calls<'a> {
    is_arm: bool,
    functions: &'a Functions<'a>,
    /// The sections of code, with their addresses. None on another processor.
    code: Vec<(u64, &'a [u8])>,
    /// The function whose address the loader puts in each slot.
    slots: FxHashMap<u64, &'a str>,
}

impl<'a> Calls<'a> {
    pub fn of(file: &'a File<'a>, functions: &'a Functions<'a>) -> Self {
        let is_arm = file.architecture() == Architecture::Aarch64;
        let is_x86 = matches!(file.architecture(), Architecture::X86_64 | Architecture::I386);
        let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
        let code = code.filter(|_| is_arm || is_x86);
        let code = code.filter_map(|section| Some((section.address(), section.data().ok()?)));
        let relocations = file.dynamic_relocations().into_iter().flatten();
        let slots = relocations.filter_map(|(slot, relocation)| {
            let RelocationTarget::Symbol(index) = relocation.target() else { return None };
            Some((slot, file.dynamic_symbol_table()?.symbol_by_index(index).ok()?.name().ok()?))
        });
        Self { is_arm, functions, code: code.collect(), slots: slots.collect() }
    }

    /// The function of the call that returns to `end`.
    pub fn callee(&self, end: u64) -> Option<String> {
        if self.is_arm {
            return self.name(self.arm_target(end.checked_sub(4)?, ARM_CALL)?);
        }
        let direct = || self.name(self.x86_target(end.checked_sub(5)?, &[X86_CALL])?);
        let through_slot = || self.in_slot(self.x86_target(end.checked_sub(6)?, &X86_CALL_SLOT)?);
        direct().or_else(through_slot)
    }

    /// The functions at whose start some jump lands.
    pub fn tail_callees(&self) -> Vec<String> {
        let mut targets = FxHashSet::default();
        for &(start, bytes) in &self.code {
            let places = bytes.iter().enumerate();
            let places = places.map(|(offset, &byte)| (start.wrapping_add(offset as u64), byte));
            if self.is_arm {
                targets
                    .extend(places.step_by(4).filter_map(|(at, _)| self.arm_target(at, ARM_JUMP)));
            } else {
                let jumps = places.filter(|&(_, byte)| byte == X86_JUMP);
                targets.extend(jumps.filter_map(|(at, _)| self.x86_target(at, &[X86_JUMP])));
            }
        }
        targets.into_iter().filter_map(|target| self.name(target)).collect()
    }

    /// The function that starts at `address`, or to which the linker's stub there leads.
    fn name(&self, address: u64) -> Option<String> {
        match self.functions.starting_at(address) {
            Some(symbol) => callee_name(symbol),
            None if self.is_arm => self.in_slot(self.arm_stub_slot(address)?),
            None => self.in_slot(self.x86_stub_slot(address)?),
        }
    }

    fn in_slot(&self, slot: u64) -> Option<String> {
        callee_name(self.slots.get(&slot)?)
    }

    fn bytes_from(&self, address: u64) -> Option<&'a [u8]> {
        self.code.iter().find_map(|&(start, bytes)| {
            let offset = usize::try_from(address.checked_sub(start)?).ok()?;
            bytes.get(offset..).filter(|rest| !rest.is_empty())
        })
    }

    /// Where the instruction at `address` points, if it is `opcode` and a distance.
    fn x86_target(&self, address: u64, opcode: &[u8]) -> Option<u64> {
        let distance = self.bytes_from(address)?.strip_prefix(opcode)?.first_chunk()?;
        let end = address.wrapping_add((opcode.len() + distance.len()) as u64);
        Some(end.wrapping_add_signed(i32::from_le_bytes(*distance).into()))
    }

    fn x86_stub_slot(&self, mut address: u64) -> Option<u64> {
        for prefix in X86_STUB_PREFIXES {
            if self.bytes_from(address)?.starts_with(prefix) {
                address = address.wrapping_add(prefix.len() as u64);
            }
        }
        self.x86_target(address, &X86_JUMP_SLOT)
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
