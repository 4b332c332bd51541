//! What the recorder's scan of the game's memory found: blocks, and the pointers between them.

use super::event::{ClassId, StackId};
use super::fields::{Fields, kind};
use std::ops::Range;

const BLOCK_BYTES: usize = 28;
const POINTER_BYTES: usize = 12;
const EXACT: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    AfterFrame,
    AtUse,
    AtExit,
}

/// Where a snapshot is in its trace.
#[derive(Clone, Debug)]
pub struct SnapshotEntry {
    pub occasion: Occasion,
    pub stack: StackId,
    /// How many events came before it.
    pub event: u64,
    pub(super) records: Range<u64>,
    blocks: u32,
    rows_left: u64,
}

/// What a block is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    /// Heap memory that is not one counted object.
    Plain,
    Object,
    DeadObject,
    Statics,
    ThreadLocals,
    /// The stack of the thread that took the snapshot.
    OwnStack,
    OtherStack,
}

impl Area {
    pub fn is_stack(self) -> bool {
        matches!(self, Area::OwnStack | Area::OtherStack)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub start: u64,
    pub area: Area,
    /// Where it was allocated.
    pub stack: StackId,
    /// Greater for a younger block.
    pub serial: u32,
    /// For an object: the address of its counted base.
    pub object: u64,
    pub class: ClassId,
}

#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub from: usize,
    pub offset: u32,
    pub to: usize,
    /// Whether it names the start of the block, or that of a base of its object.
    pub is_exact: bool,
}

#[derive(Default)]
pub struct Snapshot {
    pub blocks: Vec<Block>,
    pub pointers: Vec<Pointer>,
}

impl SnapshotEntry {
    /// From the record that begins a snapshot, which ends at `offset`.
    pub(super) fn begin(mut fields: Fields, offset: u64, event: u64) -> Option<Self> {
        let occasions = [Occasion::AfterFrame, Occasion::AtUse, Occasion::AtExit];
        let occasion = *occasions.get(fields.u32()? as usize)?;
        let (stack, blocks, pointers) = (StackId(fields.u32()?), fields.u32()?, fields.u32()?);
        let rows_left = u64::from(blocks) + u64::from(pointers);
        Some(Self { occasion, stack, event, records: offset..offset, blocks, rows_left })
    }

    /// Counts the rows of a record that ends at `offset`.
    pub(super) fn extend(&mut self, code: u8, fields: Fields, offset: u64) -> Option<()> {
        self.rows_left = self.rows_left.checked_sub(rows(code, fields)?.count() as u64)?;
        self.records.end = offset;
        Some(())
    }

    /// A game that is killed may leave a part of one.
    pub(super) fn is_whole(&self) -> bool {
        self.rows_left == 0
    }
}

fn rows(code: u8, mut fields: Fields<'_>) -> Option<impl Iterator<Item = Fields<'_>>> {
    let width = if code == kind::BLOCKS { BLOCK_BYTES } else { POINTER_BYTES };
    let length = (fields.u32()? as usize).checked_mul(width)?;
    Some(fields.0.get(..length)?.chunks(width).map(Fields))
}

impl Snapshot {
    /// Gives `None` if the record makes no sense.
    pub(super) fn take(&mut self, code: u8, fields: Fields) -> Option<()> {
        match code {
            kind::BLOCKS => rows(code, fields)?.try_for_each(|row| self.take_block(row)),
            kind::POINTERS => rows(code, fields)?.try_for_each(|row| self.take_pointer(row)),
            _ => None,
        }
    }

    pub(super) fn is_all_of(&self, entry: &SnapshotEntry) -> bool {
        self.blocks.len() == entry.blocks as usize
    }

    fn take_block(&mut self, mut row: Fields) -> Option<()> {
        use Area::*;
        let areas = [Plain, Object, DeadObject, Statics, ThreadLocals, OwnStack, OtherStack];
        let (start, _size) = (row.u64()?, row.u32()?);
        self.blocks.push(Block {
            start,
            stack: StackId(row.u32()?),
            serial: row.u32()?,
            object: start.checked_add(row.u32()?.into())?,
            class: ClassId(row.u16()?),
            area: *areas.get(usize::from(row.u16()?))?,
        });
        Some(())
    }

    fn take_pointer(&mut self, mut row: Fields) -> Option<()> {
        let (from, offset, target) = (row.u32()? as usize, row.u32()?, row.u32()?);
        let to = (target & !EXACT) as usize;
        self.pointers.push(Pointer { from, offset, to, is_exact: target & EXACT != 0 });
        (from.max(to) < self.blocks.len()).then_some(())
    }
}
