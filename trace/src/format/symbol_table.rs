//! Which source lines each instruction came from.

use super::fields::{Fields, kind, put_record, put_text};
use super::fingerprint::Fingerprint;
use super::layouts::Layouts;
use std::collections::{BTreeMap, HashMap};

/// Of a longer chain of inlined calls, the two ends are kept.
const DEEPEST_INLINING: usize = 64;

/// One function of a stack, and the line that it had reached.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    /// Demangled, with its scopes and without its return type; empty if it is not known.
    pub function: String,
    /// Empty if it is not known.
    pub file: String,
    /// 0 if it is not known.
    pub line: u32,
}

/// A frame of a trace. Equal frames have one id, and the ids have no gaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(pub u32);

pub struct SymbolTable {
    /// The first is the frame about which nothing is known.
    pub frames: Vec<Frame>,
    ids: HashMap<Frame, FrameId>,
    by_instruction: BTreeMap<u64, Vec<FrameId>>,
    /// Sentences on the programs whose symbols could not be had.
    pub notes: Vec<String>,
    /// By the file's name in the frames.
    pub sources: BTreeMap<String, Fingerprint>,
    pub layouts: Layouts,
}

impl Default for SymbolTable {
    fn default() -> Self {
        Self {
            frames: vec![Frame::default()],
            ids: HashMap::from([(Frame::default(), FrameId(0))]),
            by_instruction: BTreeMap::new(),
            notes: Vec::new(),
            sources: BTreeMap::new(),
            layouts: Layouts::default(),
        }
    }
}

impl SymbolTable {
    /// `frames` has the innermost first.
    pub fn insert(&mut self, instruction: u64, mut frames: Vec<Frame>) {
        if frames.len() > DEEPEST_INLINING {
            frames.drain(DEEPEST_INLINING / 2..frames.len() - DEEPEST_INLINING / 2);
        }
        let mut ids = Vec::with_capacity(frames.len());
        for frame in frames {
            let id = self.ids.entry(frame).or_insert_with_key(|frame| {
                self.frames.push(frame.clone());
                FrameId(self.frames.len() as u32 - 1)
            });
            ids.push(*id);
        }
        if !ids.is_empty() {
            self.by_instruction.insert(instruction, ids);
        }
    }

    pub fn frames_at(&self, instruction: u64) -> &[FrameId] {
        self.by_instruction.get(&instruction).map_or(&[FrameId(0)], Vec::as_slice)
    }

    pub fn has_line(&self, instruction: u64) -> bool {
        self.frames_at(instruction).iter().any(|id| self.frames[id.0 as usize].line > 0)
    }

    pub fn encode(&self, out: &mut Vec<u8>) {
        let mut names = HashMap::from([("", 0)]);
        for name in self.frames.iter().flat_map(|frame| [&frame.function, &frame.file]) {
            if !names.contains_key(name.as_str()) {
                names.insert(name, names.len() as u32);
                put_record(out, kind::NAME, |out| put_text(out, name));
            }
        }
        for (instruction, ids) in &self.by_instruction {
            put_record(out, kind::SYMBOL, |out| {
                out.extend((ids.len() as u32).to_le_bytes());
                out.extend(instruction.to_le_bytes());
                for frame in ids.iter().map(|id| &self.frames[id.0 as usize]) {
                    out.extend(frame.line.to_le_bytes());
                    out.extend(names[frame.function.as_str()].to_le_bytes());
                    out.extend(names[frame.file.as_str()].to_le_bytes());
                }
            });
        }
        self.layouts.encode(out);
        for note in &self.notes {
            put_record(out, kind::SYMBOL_NOTE, |out| put_text(out, note));
        }
        for (file, fingerprint) in &self.sources {
            put_record(out, kind::SOURCE, |out| {
                let (has_hash, hash) = match *fingerprint {
                    Fingerprint::Hash(hash) => (1_u32, hash),
                    Fingerprint::Missed => (0, 0),
                };
                out.extend(has_hash.to_le_bytes());
                out.extend(hash.to_le_bytes());
                put_text(out, file);
            });
        }
    }
}

/// Builds a table from its records.
pub struct SymbolReader {
    pub table: SymbolTable,
    names: Vec<String>,
    /// Bytes of names that frames may still copy. Without it, a small file could fill the memory.
    allowance: u64,
}

impl SymbolReader {
    pub fn new(length: u64) -> Self {
        let allowance = length.saturating_mul(64).saturating_add(1 << 20);
        Self { table: SymbolTable::default(), names: vec![String::new()], allowance }
    }

    /// Gives `None` if the record makes no sense.
    pub fn take(&mut self, code: u8, mut fields: Fields) -> Option<()> {
        match code {
            kind::NAME => self.names.push(fields.text()?),
            kind::SYMBOL_NOTE => self.table.notes.push(fields.text()?),
            kind::FIELD => self.table.layouts.take(fields)?,
            kind::SOURCE => {
                let (has_hash, hash) = (fields.u32()? == 1, fields.u64()?);
                let fingerprint =
                    if has_hash { Fingerprint::Hash(hash) } else { Fingerprint::Missed };
                self.table.sources.insert(fields.text()?, fingerprint);
            }
            kind::SYMBOL => {
                let depth = fields.u32()?;
                let instruction = fields.u64()?;
                let mut frames = Vec::new();
                for _ in 0..depth {
                    let line = fields.u32()?;
                    let function = self.name(fields.u32()?)?;
                    frames.push(Frame { function, file: self.name(fields.u32()?)?, line });
                }
                self.table.insert(instruction, frames);
            }
            _ => {}
        }
        Some(())
    }

    fn name(&mut self, id: u32) -> Option<String> {
        let name = self.names.get(id as usize)?;
        self.allowance = self.allowance.checked_sub(name.len() as u64)?;
        Some(name.clone())
    }
}
