//! The first 64 bytes of a trace.

use super::fields::Fields;
use super::problem::Unreadable;
use std::ops::Range;

/// What every trace starts with.
pub const MAGIC: &[u8; 8] = b"PPTRACE\n";
pub const HEADER_LENGTH: usize = 64;
const VERSION: u32 = 1;

/// What was recorded, how, and how the recording ended.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// The signal with which the game crashed, during the recording or after it; or 0.
    pub signal: u32,
    /// Whether the address in the first crash's event is the one that faulted.
    pub has_fault_address: bool,
    /// Whether the game reached its own exit, during the recording or after it.
    pub reached_exit: bool,
    /// Whether it was forked from a recorded process, whose events up to then are included.
    pub is_forked: bool,
    /// The signal with which a process that it forked crashed, or 0.
    pub child_signal: u8,
    /// How the command of `poolproof record` ended, if that ran the game.
    pub command_end: Option<CommandEnd>,
    /// How the process left, if that was neither by its exit nor by a crash, and was seen.
    pub leaving: Option<Leaving>,
    /// The id of the process, or 0.
    pub process_id: u32,
    /// If the trace that was at this path before is of a crash, the number added to its name; or 0.
    pub earlier_crash: u32,
    /// Dead objects whose memory was given back, so that a use of them would go unseen.
    pub dead_let_go: u32,
    /// Whether the file holds its own symbols.
    pub has_symbols: bool,
}

/// A line of engines with its own version numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// cocos2d-x.
    Cocos2dx = 0,
    /// Axmol.
    Axmol = 1,
}

/// How the recorder got its events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayIn {
    /// The linker's `--wrap`, which misses calls within one source file.
    Wrap = 1,
    /// Macros in the engine's source.
    Hooks = 2,
}

/// How the recorder took stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// How a command ended, as its parent saw it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandEnd {
    /// It exited with this status.
    Exited(u32),
    /// It was asked or made to stop, by this signal.
    Stopped(u32),
    /// It died of this signal, or on Windows of this exception.
    Crashed(u32),
}

/// A way for a process to end that is neither its exit nor a crash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    /// It called `_exit` with this status.
    ImmediateExit(u8),
    /// This signal asked it to stop.
    AskedToStop(u8),
    /// It became another recorded program, by `exec`.
    Replaced,
    /// It is an app, which ends by being killed, and a crash would have been seen.
    KilledAsApp,
}

impl Header {
    /// Keeps how the command ended. The recorder misses a crash that no handler can catch.
    pub fn note_end(&mut self, end: CommandEnd) {
        self.command_end = Some(end);
        if let (CommandEnd::Crashed(signal), 0) = (end, self.signal) {
            self.signal = signal;
            if matches!(self.ending, Ending::Unknown | Ending::Exit) {
                self.ending = Ending::Signal;
            }
        }
    }

    /// Whether this process crashed, or was stopped at a use of a dead object.
    pub fn has_crashed(&self) -> bool {
        self.signal != 0 || matches!(self.ending, Ending::Signal | Ending::DeadUse)
    }

    /// The status of a game that gave up without reaching its own exit, as a crash handler does.
    /// After that exit a status shows nothing: some versions of the engine end every run with -1.
    pub fn failure_status(&self) -> Option<u32> {
        let status = match (self.command_end, self.leaving) {
            (Some(CommandEnd::Exited(status @ 1..)), _) => status,
            (Some(CommandEnd::Stopped(_)), _) => return None,
            // A shell's status for a request to stop is 128 and the signal, and handlers copy it.
            (_, Some(Leaving::ImmediateExit(129 | 130 | 131 | 143))) => return None,
            (_, Some(Leaving::ImmediateExit(status @ 1..))) if !self.is_forked => status.into(),
            _ => return None,
        };
        (!self.has_exited()).then_some(status)
    }

    fn has_exited(&self) -> bool {
        self.reached_exit || self.ending == Ending::Exit
    }

    /// Whether nothing shows how the process ended, so that it may have crashed. A status of 0
    /// shows nothing, since it may be a launcher's.
    pub fn has_vanished(&self) -> bool {
        let has_telling_status = !matches!(self.command_end, None | Some(CommandEnd::Exited(0)));
        !(self.has_exited() || self.has_crashed() || self.leaving.is_some() || has_telling_status)
    }

    /// Whether the game, or a process that it forked, ended in a way that is never fine.
    pub fn ended_badly(&self) -> bool {
        self.has_crashed() || self.child_signal != 0 || self.failure_status().is_some()
    }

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
        let (signal, dead_let_go) = (fields.u32()?, fields.u32()?);
        let [has_symbols, reached_exit, is_forked, child_signal, has_fault_address] =
            fields.array()?;
        let [how, leaving, leaving_code] = fields.array()?;
        let (code, earlier_crash) = (fields.u32()?, fields.u32()?);
        let process_id = fields.u32()?;
        let header = Self {
            engine_version,
            family: *[Family::Cocos2dx, Family::Axmol].get(family)?,
            way_in: *[WayIn::Wrap, WayIn::Hooks].get(way_in.checked_sub(1)?)?,
            stacks: *[Stacks::None, Stacks::FramePointers, Stacks::Unwinder].get(stacks)?,
            ending: *[Unknown, Exit, SizeLimit, DiskFull, DeadUse, Signal].get(ending)?,
            signal,
            has_fault_address: has_fault_address == 1,
            reached_exit: reached_exit == 1,
            is_forked: is_forked == 1,
            child_signal,
            command_end: match how {
                1 => Some(CommandEnd::Exited(code)),
                2 => Some(CommandEnd::Stopped(code)),
                3 => Some(CommandEnd::Crashed(code)),
                _ => None,
            },
            leaving: match leaving {
                1 => Some(Leaving::ImmediateExit(leaving_code)),
                2 => Some(Leaving::AskedToStop(leaving_code)),
                3 => Some(Leaving::Replaced),
                4 => Some(Leaving::KilledAsApp),
                _ => None,
            },
            process_id,
            earlier_crash,
            dead_let_go,
            has_symbols: has_symbols == 1,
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
        let (how, code) = match self.command_end {
            None => (0, 0),
            Some(CommandEnd::Exited(status)) => (1, status),
            Some(CommandEnd::Stopped(signal)) => (2, signal),
            Some(CommandEnd::Crashed(signal)) => (3, signal),
        };
        out.extend([0, self.reached_exit.into(), self.is_forked.into(), self.child_signal]);
        out.extend([self.has_fault_address.into(), how]);
        out.extend(match self.leaving {
            None => [0, 0],
            Some(Leaving::ImmediateExit(status)) => [1, status],
            Some(Leaving::AskedToStop(signal)) => [2, signal],
            Some(Leaving::Replaced) => [3, 0],
            Some(Leaving::KilledAsApp) => [4, 0],
        });
        out.extend(code.to_le_bytes());
        out.extend(self.earlier_crash.to_le_bytes());
        out.extend(self.process_id.to_le_bytes());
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
