//! One thing that the game did.

use super::fields::{Fields, put_record};
use crate::report::Call;

/// A stack of a trace. They are numbered from 1, and 0 means none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StackId(pub u32);

/// A class of a trace. They are numbered from 1, and 0 means that it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub u16);

/// One thing that the game did. docs/trace-format.md gives the fields' meaning for each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// What happened.
    pub kind: Kind,
    /// Where.
    pub stack: StackId,
    /// The object or the pool.
    pub address: u64,
    /// For a retain, release or autorelease, the engine's count before the call.
    pub count: u32,
    /// The object's class at that moment.
    pub class: ClassId,
    /// Threads are numbered from 1, in the order of their first events.
    pub thread: u16,
}

/// What an event is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The counted class's constructor ran.
    Made = 16,
    /// `retain` was called.
    Retain,
    /// `release` was called.
    Release,
    /// `autorelease` was called.
    Autorelease,
    /// The counted class's destructor ran, which is the end of a destruction.
    Destroyed,
    /// A pool was opened.
    PoolPushed,
    /// A pool was closed, after its last drain.
    PoolClosed,
    /// A pool began to release its entries.
    DrainBegan,
    /// It finished.
    DrainEnded,
    /// A dead object was used.
    DeadUsed,
    /// A signal or an abort.
    Crash,
    /// The pool manager is being destroyed.
    Shutdown,
    /// Only gives the class of a live object that has had no event but its making.
    Named,
}

impl Kind {
    pub(super) fn of(code: u8) -> Option<Self> {
        Some(match code {
            16 => Self::Made,
            17 => Self::Retain,
            18 => Self::Release,
            19 => Self::Autorelease,
            20 => Self::Destroyed,
            21 => Self::PoolPushed,
            22 => Self::PoolClosed,
            23 => Self::DrainBegan,
            24 => Self::DrainEnded,
            25 => Self::DeadUsed,
            26 => Self::Crash,
            27 => Self::Shutdown,
            28 => Self::Named,
            _ => return None,
        })
    }
}

impl Event {
    /// For [`Kind::Made`]: whether the object is on its thread's stack.
    pub(crate) fn is_on_stack(&self) -> bool {
        self.count == 1
    }

    /// For [`Kind::DrainBegan`]: whether the drain closes its pool.
    pub(crate) fn closes_pool(&self) -> bool {
        self.count != 0
    }

    /// For [`Kind::Crash`].
    pub(crate) fn signal(&self) -> u32 {
        self.count
    }

    /// For [`Kind::DeadUsed`]: what was called on the dead object.
    pub(crate) fn dead_call(&self) -> Call {
        match self.count {
            1 => Call::Retain,
            2 => Call::Release,
            3 => Call::Autorelease,
            4 => Call::Delete,
            _ => Call::Use,
        }
    }

    /// For [`Kind::DeadUsed`]: whether it is a write that was noticed at the end of a frame.
    pub(crate) fn is_write(&self) -> bool {
        self.count == 6
    }

    pub(super) fn decode(kind: Kind, mut fields: Fields) -> Option<Self> {
        let event = Self {
            kind,
            stack: StackId(fields.u32()?),
            address: fields.u64()?,
            count: fields.u32()?,
            class: ClassId(fields.u16()?),
            thread: fields.u16()?,
        };
        fields.0.is_empty().then_some(event)
    }

    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        put_record(out, self.kind as u8, |out| {
            out.extend(self.stack.0.to_le_bytes());
            out.extend(self.address.to_le_bytes());
            out.extend(self.count.to_le_bytes());
            out.extend(self.class.0.to_le_bytes());
            out.extend(self.thread.to_le_bytes());
        });
    }
}
