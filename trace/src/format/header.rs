//! The first 64 bytes of a trace.

use super::fields::Fields;
use super::problem::Unreadable;
use std::ops::Range;

const MAGIC: &[u8; 8] = b"PPTRACE\n";
pub const HEADER_LENGTH: usize = 64;
const VERSION: u32 = 1;

/// What was recorded, how, and how the recording ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// Which engine.
    pub family: Family,
    /// `COCOS2D_VERSION` or `AX_VERSION`.
    pub engine_version: u32,
    /// How the recorder got its events.
    pub way_in: WayIn,
    /// How it took stacks.
    pub stacks: Stacks,
    /// Why it stopped.
    pub ending: Ending,
    /// The signal, if one ended it.
    pub signal: u32,
    /// Dead objects whose memory was given back, so that a use of them would go unseen.
    pub dead_let_go: u32,
    /// Whether the file holds its own symbols.
    pub has_symbols: bool,
}

/// A line of engines with its own version numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// cocos2d-x.
    Cocos2dx = 0,
    /// Axmol.
    Axmol = 1,
}

/// How the recorder got its events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WayIn {
    /// The linker's `--wrap`, which misses calls within one source file.
    Wrap = 1,
    /// Macros in the engine's source.
    Hooks = 2,
}

/// How the recorder took stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stacks {
    /// It took none.
    None = 0,
    /// It followed frame pointers.
    FramePointers = 1,
    /// It asked the system's unwinder.
    Unwinder = 2,
}

/// Why a recording stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The game was killed, or is still running.
    Unknown = 0,
    /// The game exited.
    Exit = 1,
    /// The trace reached its size limit, and the game went on.
    SizeLimit = 2,
    /// The disk filled, and the game went on.
    DiskFull = 3,
    /// The recorder stopped the game at a use of a dead object.
    DeadUse = 4,
    /// A signal or an abort ended the game.
    Signal = 5,
}

impl Header {
    /// Also gives the place of the symbols, which are the end of the file.
    pub(super) fn decode(bytes: &[u8]) -> Result<(Self, Option<Range<u64>>), Unreadable> {
        if bytes.is_empty() {
            return Err(Unreadable::Empty);
        }
        let mut fields = Fields(bytes.strip_prefix(MAGIC).ok_or(Unreadable::NotATrace)?);
        match fields.u32() {
            Some(VERSION) => Self::decode_fields(fields).ok_or(Unreadable::BadHeader),
            Some(0) | None => Err(Unreadable::BadHeader),
            Some(newer) => Err(Unreadable::Newer(newer)),
        }
    }

    fn decode_fields(mut fields: Fields) -> Option<(Self, Option<Range<u64>>)> {
        use Ending::{DeadUse, DiskFull, Exit, Signal, SizeLimit, Unknown};
        let engine_version = fields.u32()?;
        let [family, way_in, stacks, ending] = fields.array()?.map(usize::from);
        let header = Self {
            engine_version,
            family: *[Family::Cocos2dx, Family::Axmol].get(family)?,
            way_in: *[WayIn::Wrap, WayIn::Hooks].get(way_in.checked_sub(1)?)?,
            stacks: *[Stacks::None, Stacks::FramePointers, Stacks::Unwinder].get(stacks)?,
            ending: *[Unknown, Exit, SizeLimit, DiskFull, DeadUse, Signal].get(ending)?,
            signal: fields.u32()?,
            dead_let_go: fields.u32()?,
            has_symbols: fields.array::<20>()?[0] == 1,
        };
        let symbols = fields.u64()?..fields.u64()?;
        if !header.has_symbols {
            return Some((header, None));
        }
        let makes_sense = HEADER_LENGTH as u64 <= symbols.start && symbols.start <= symbols.end;
        makes_sense.then_some((header, Some(symbols)))
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        out.extend(VERSION.to_le_bytes());
        out.extend(self.engine_version.to_le_bytes());
        out.extend([self.family as u8, self.way_in as u8, self.stacks as u8, self.ending as u8]);
        out.extend(self.signal.to_le_bytes());
        out.extend(self.dead_let_go.to_le_bytes());
        out.resize(HEADER_LENGTH, 0);
        out
    }
}

/// Says in an encoded header where the symbols are.
pub fn mark_symbols(header: &mut [u8], symbols: Range<u64>) {
    header[28] = 1;
    header[48..56].copy_from_slice(&symbols.start.to_le_bytes());
    header[56..64].copy_from_slice(&symbols.end.to_le_bytes());
}
