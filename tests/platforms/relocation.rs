//! A Mach-O cannot run here. So a trace of the same sources on Linux has its addresses moved onto
//! it, by the two programs' disassemblies and without their debug information.

use crate::tools::run;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::Command;

const HEADER: usize = 64;
const MODULE: u8 = 1;
const STACK: u8 = 2;
const SNAPSHOT: u8 = 7;
const BLOCKS: u8 = 8;
const POINTERS: u8 = 9;
const STATIC: u8 = 10;
const STATIC_AREA: u8 = 3;

/// Where the Mach-O is taken to have been loaded.
const SLIDE: u64 = 0x4000;
const START: u64 = 0x1_0000_0000 + SLIDE;
const LENGTH: u64 = 0x1000_0000;

/// For each address of the Linux program, that of the Mach-O.
pub struct Relocation {
    /// The nth call of a function is the nth of its namesake.
    returns: BTreeMap<u64, u64>,
    /// By their starts. Some are only in the Linux program.
    variables: BTreeMap<u64, Option<u64>>,
}

impl Relocation {
    pub fn between(linux: &Path, mach_o: &Path) -> Relocation {
        let theirs = returns(mach_o, &["--macho"]);
        let pairs = returns(linux, &[]).into_iter().flat_map(|(function, ours)| {
            let theirs = theirs.get(&format!("_{function}")).filter(|it| it.len() == ours.len());
            ours.into_iter().zip(theirs.cloned().unwrap_or_default())
        });
        let returns = pairs.collect();
        let theirs = variables(mach_o);
        let pair = |(name, ours)| (ours, theirs.get(&format!("_{name}")).copied());
        Relocation { returns, variables: variables(linux).into_iter().map(pair).collect() }
    }

    /// `trace` has no symbols, and its first module is the game. In the result, that is at `path`.
    pub fn apply(&self, trace: &[u8], path: &str, uuid: &[u8]) -> Vec<u8> {
        let (mut moved, mut rest) = (trace[..HEADER].to_vec(), &trace[HEADER..]);
        let (mut bias, mut game) = (0, 0..0);
        // The old start of each block of a snapshot that is the game's static data.
        let mut statics: Vec<Option<u64>> = Vec::new();
        while let length @ 1.. = number::<4>(rest, 0) as usize >> 8 {
            let mut record = rest[..length].to_vec();
            rest = &rest[length..];
            let rows =
                |width| (0..number::<4>(&record, 4) as usize).map(move |row| 8 + row * width);
            match record[0] {
                MODULE if game.is_empty() => {
                    bias = number::<8>(&record, 8);
                    game = number::<8>(&record, 16)..number::<8>(&record, 24);
                    record = module(path, uuid);
                }
                STACK => {
                    for at in (0..number::<4>(&record, 8) as usize).map(|call| 16 + call * 8) {
                        let address = number::<8>(&record, at);
                        if game.contains(&address) {
                            put::<8>(&mut record, at, self.code(address - bias));
                        }
                    }
                }
                SNAPSHOT => statics.clear(),
                BLOCKS => {
                    for at in rows(28) {
                        let start = number::<8>(&record, at);
                        let is_static = record[at + 26] == STATIC_AREA && game.contains(&start);
                        statics.push(is_static.then_some(start));
                        if is_static {
                            put::<8>(&mut record, at, START);
                            put::<4>(&mut record, at + 8, LENGTH);
                        }
                    }
                }
                POINTERS => {
                    for at in rows(12) {
                        if let Some(start) = statics[number::<4>(&record, at) as usize] {
                            let address = start + number::<4>(&record, at + 4);
                            put::<4>(&mut record, at + 4, self.data(address - bias) - START);
                        }
                    }
                }
                STATIC if game.contains(&number::<8>(&record, 8)) => {
                    let address = self.data(number::<8>(&record, 8) - bias);
                    put::<8>(&mut record, 8, address);
                }
                _ => {}
            }
            moved.extend(record);
        }
        moved.extend([0; 8]);
        moved
    }

    /// A call that the Mach-O lacks, as in the C library's start-up code, lands in its header.
    fn code(&self, address: u64) -> u64 {
        self.returns.get(&address).map_or(START + 1, |address| address + SLIDE)
    }

    fn data(&self, address: u64) -> u64 {
        let (ours, theirs) = self.variables.range(..=address).next_back().unwrap();
        theirs.map_or(START, |theirs| theirs + (address - ours) + SLIDE)
    }
}

/// The return addresses in each function.
fn returns(program: &Path, flags: &[&str]) -> HashMap<String, Vec<u64>> {
    let mut objdump = Command::new("llvm-objdump");
    let listing = run(objdump.args(flags).args(["-d", "--no-show-raw-insn"]).arg(program));
    let mut functions: Vec<(String, Vec<u64>)> = Vec::new();
    let mut last_call: Option<usize> = None;
    for line in listing.lines() {
        // `_main:` in a Mach-O, and `0000000000401000 <main>:` in an ELF.
        if let Some(label) = line.strip_suffix(':') {
            let name = label.rsplit('<').next().unwrap().trim_end_matches('>');
            functions.push((name.to_owned(), Vec::new()));
            continue;
        }
        let [address, word, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        let Ok(address) = u64::from_str_radix(address.trim_end_matches(':'), 16) else { continue };
        // Each processor has its own limit up to which these are inlined.
        let is_a_fill = ["memset", "memcpy", "bzero"].iter().any(|name| line.contains(name));
        let is_a_call = matches!(word, "callq" | "bl" | "blr") && !is_a_fill;
        if let Some(caller) = last_call {
            functions[caller].1.push(address);
        }
        last_call = is_a_call.then(|| functions.len() - 1);
    }
    functions.into_iter().collect()
}

fn variables(program: &Path) -> HashMap<String, u64> {
    let listing = run(Command::new("llvm-nm").arg("--defined-only").arg(program));
    let variable = |line: &str| {
        let [address, _, name] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some((name.to_owned(), u64::from_str_radix(address, 16).ok()?))
    };
    listing.lines().filter_map(variable).collect()
}

fn module(path: &str, uuid: &[u8]) -> Vec<u8> {
    let mut record = [0, SLIDE, START, START + LENGTH].map(u64::to_le_bytes).concat();
    for text in [path.as_bytes(), uuid] {
        record.extend((text.len() as u32).to_le_bytes());
        record.extend(text);
    }
    record.resize(record.len().next_multiple_of(8), 0);
    let head = (record.len() as u64) << 8 | u64::from(MODULE);
    put::<4>(&mut record, 0, head);
    record
}

fn number<const BYTES: usize>(record: &[u8], at: usize) -> u64 {
    record[at..at + BYTES].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn put<const BYTES: usize>(record: &mut [u8], at: usize, number: u64) {
    record[at..at + BYTES].copy_from_slice(&number.to_le_bytes()[..BYTES]);
}
