//! The records that events refer to: programs, stacks and classes; and where the snapshots are.

use super::demangle;
use super::event::{Event, Kind};
use super::fields::{Fields, kind};
use super::snapshot::{Occasion, SnapshotEntry};
use std::ops::Range;

const CUT_SHORT: u32 = 1;
const STARTS_AT_FAULT: u32 = 2;
const STARTS_IN_ENGINE: u32 = 4;
const NOT_AN_EVENT: u32 = 8;

/// The game's program, or a shared library.
pub struct Module {
    /// What the loader added to the addresses in the file.
    pub bias: u64,
    pub addresses: Range<u64>,
    pub path: Vec<u8>,
    pub build_id: Vec<u8>,
}

pub struct Stack {
    /// An address within each call, innermost first.
    pub instructions: Box<[u64]>,
    pub is_cut_short: bool,
    /// A hook's stack starts in `retain` or the like, which may be inlined into its caller.
    pub starts_in_engine: bool,
    /// False for that of an allocation or of the exit.
    pub is_of_an_event: bool,
}

impl Stack {
    /// The instructions from the hooked function on. On Apple's systems a constructor is two
    /// functions, so the stack starts in the hook's outer one. `function` names an instruction's.
    pub fn past_the_hook<'a>(&self, function: impl Fn(u64) -> Option<&'a str>) -> &[u64] {
        let is_hook = |at| function(at).is_some_and(|it| it.starts_with("poolproof::Hook::Hook"));
        match &*self.instructions {
            [first, rest @ ..] if self.starts_in_engine && is_hook(*first) => rest,
            all => all,
        }
    }
}

#[derive(Default)]
pub struct Tables {
    pub modules: Vec<Module>,
    pub stacks: Vec<Stack>,
    pub classes: Vec<String>,
    pub events: u64,
    pub snapshots: Vec<SnapshotEntry>,
    /// The addresses of the static variables that have pointers in a snapshot.
    pub statics: Vec<u64>,
}

impl Tables {
    /// The last snapshot after a frame, which is before any exit began.
    pub fn last_snapshot_in_play(&self) -> Option<&SnapshotEntry> {
        self.snapshots.iter().rfind(|it| it.occasion == Occasion::AfterFrame)
    }

    /// Takes in the record that starts at `offset`, or says what is wrong with it.
    #[inline]
    pub fn take(&mut self, code: u8, mut fields: Fields, offset: u64) -> Result<(), &'static str> {
        if let Some(kind) = Kind::of(code) {
            Event::decode(kind, fields)
                .filter(|event| self.knows(event))
                .ok_or("an event is damaged")?;
            self.events += 1;
            return Ok(());
        }
        match code {
            kind::MODULE => self.take_module(fields).ok_or("a program's record is damaged"),
            kind::STACK => self.take_stack(fields).ok_or("a stack is damaged"),
            kind::CLASS => self.take_class(fields).ok_or("a class's name is damaged"),
            kind::SNAPSHOT | kind::BLOCKS | kind::POINTERS => {
                self.take_snapshot(code, fields, offset).ok_or("a snapshot is damaged")
            }
            kind::STATIC => {
                let address = fields.u32().and(fields.u64()).ok_or("a snapshot is damaged")?;
                self.statics.push(address);
                Ok(())
            }
            0 => Err("a record has no kind"),
            _ => Ok(()),
        }
    }

    pub fn knows(&self, event: &Event) -> bool {
        event.stack.0 as usize <= self.stacks.len()
            && usize::from(event.class.0) <= self.classes.len()
    }

    fn take_snapshot(&mut self, code: u8, fields: Fields, offset: u64) -> Option<()> {
        let end = offset + 4 + fields.0.len() as u64;
        if code != kind::SNAPSHOT {
            return self.snapshots.last_mut()?.extend(code, fields, end);
        }
        self.snapshots.push(SnapshotEntry::begin(fields, end, self.events)?);
        Some(())
    }

    fn take_module(&mut self, mut fields: Fields) -> Option<()> {
        fields.u32()?;
        self.modules.push(Module {
            bias: fields.u64()?,
            addresses: fields.u64()?..fields.u64()?,
            path: fields.bytes()?.to_vec(),
            build_id: fields.bytes()?.to_vec(),
        });
        Some(())
    }

    fn take_stack(&mut self, mut fields: Fields) -> Option<()> {
        fields.u32().filter(|&id| id as usize == self.stacks.len() + 1)?;
        let depth = fields.u32()?;
        let flags = fields.u32()?;
        let mut instructions = Vec::new();
        for position in 0..depth {
            // A return address lies after its call, and so perhaps on the next line.
            let is_return = position > 0 || flags & STARTS_AT_FAULT == 0;
            instructions.push(fields.u64()?.saturating_sub(is_return.into()));
        }
        self.stacks.push(Stack {
            instructions: instructions.into(),
            is_cut_short: flags & CUT_SHORT != 0,
            starts_in_engine: flags & STARTS_IN_ENGINE != 0,
            is_of_an_event: flags & NOT_AN_EVENT == 0,
        });
        Some(())
    }

    fn take_class(&mut self, mut fields: Fields) -> Option<()> {
        fields.u32().filter(|&id| id as usize == self.classes.len() + 1)?;
        self.classes.push(demangle::class(&fields.text()?));
        Some(())
    }
}
