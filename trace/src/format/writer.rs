//! Makes a trace without a game, for tests and benchmarks.

use super::event::{ClassId, Event, StackId};
use super::fields::{kind, put_record, put_text};
use super::fingerprint::SourceText;
use super::header::{Ending, Family, HEADER_LENGTH, Header, Stacks, WayIn, mark_symbols};
use super::symbol_table::{Frame, SymbolTable};
use super::trace::Trace;
use std::collections::HashMap;

/// Builds a trace in memory from events and symbolic frames.
pub struct Writer {
    /// At first: cocos2d-x 3.17.2, `--wrap`, frame pointers, and a game that exited.
    pub header: Header,
    bytes: Vec<u8>,
    symbols: SymbolTable,
    instructions: HashMap<Frame, u64>,
    stacks: HashMap<Vec<u64>, StackId>,
    classes: HashMap<String, ClassId>,
}

impl Default for Writer {
    fn default() -> Self {
        Self::new()
    }
}

impl Writer {
    /// A trace with no events.
    pub fn new() -> Self {
        Self {
            header: Header {
                family: Family::Cocos2dx,
                engine_version: 0x0003_1702,
                way_in: WayIn::Wrap,
                stacks: Stacks::FramePointers,
                ending: Ending::Exit,
                signal: 0,
                has_fault_address: false,
                reached_exit: false,
                is_forked: false,
                child_signal: 0,
                command_end: None,
                leaving: None,
                process_id: 0,
                earlier_crash: 0,
                dead_let_go: 0,
                has_symbols: true,
            },
            bytes: vec![0; HEADER_LENGTH],
            symbols: SymbolTable::default(),
            instructions: HashMap::new(),
            stacks: HashMap::new(),
            classes: HashMap::new(),
        }
    }

    /// The id of the stack with these frames, innermost first.
    pub fn stack(&mut self, frames: &[Frame]) -> StackId {
        let mut instructions = Vec::new();
        for frame in frames {
            instructions.push(self.instruction(frame));
        }
        let next = StackId(self.stacks.len() as u32 + 1);
        *self.stacks.entry(instructions).or_insert_with_key(|instructions| {
            put_record(&mut self.bytes, kind::STACK, |out| {
                out.extend([next.0, instructions.len() as u32, 0].map(u32::to_le_bytes).concat());
                out.extend(instructions.iter().flat_map(|call| (call + 1).to_le_bytes()));
            });
            next
        })
    }

    fn instruction(&mut self, frame: &Frame) -> u64 {
        if let Some(&known) = self.instructions.get(frame) {
            return known;
        }
        let instruction = 0x1000 + 16 * self.instructions.len() as u64;
        self.instructions.insert(frame.clone(), instruction);
        self.symbols.insert(instruction, vec![frame.clone()]);
        instruction
    }

    /// The id of the class with this name, as in `cocos2d::Sprite`.
    ///
    /// # Panics
    /// At the 65,536th class.
    pub fn class(&mut self, name: &str) -> ClassId {
        if let Some(&known) = self.classes.get(name) {
            return known;
        }
        let id = u16::try_from(self.classes.len() + 1).expect("the format has room for the class");
        put_record(&mut self.bytes, kind::CLASS, |out| {
            out.extend(u32::from(id).to_le_bytes());
            // MSVC's spelling, which needs no mangling.
            put_text(out, &format!("class {name}"));
        });
        self.classes.insert(name.to_owned(), ClassId(id));
        ClassId(id)
    }

    /// Says that the game was built from a source file with these contents.
    pub fn source(&mut self, file: &str, contents: &[u8]) {
        self.symbols.sources.insert(file.to_owned(), SourceText::decode(contents).fingerprint());
    }

    /// Appends an event.
    pub fn event(&mut self, event: Event) {
        event.encode(&mut self.bytes);
    }

    /// The file's bytes.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes[..HEADER_LENGTH].copy_from_slice(&self.header.encode());
        if self.header.has_symbols {
            let start = self.bytes.len() as u64;
            self.symbols.encode(&mut self.bytes);
            let end = self.bytes.len() as u64;
            mark_symbols(&mut self.bytes, start..end);
        } else {
            self.bytes.extend([0; 8]);
        }
        self.bytes
    }

    /// The trace that those bytes read as.
    pub fn into_trace(self) -> Trace {
        Trace::from_bytes(self.into_bytes()).expect("a written header can be read")
    }
}
