//! What was done to one object.

use super::threads::Visits;
use crate::format::{ClassId, Event, StackId};
use crate::report::Call;
use rustc_hash::FxHashMap;

/// An account with more lines than this gets an index.
const SHORT: usize = 16;

/// A point in a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub event: u64,
    pub frame: u32,
}

/// The first and the last of some calls.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub first: Moment,
    pub last: Moment,
}

/// All the calls of one kind from one stack. [`Call::Drain`] is a drain's release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallGroup {
    pub call: Call,
    pub stack: StackId,
    pub times: u32,
    /// Equal for lines that first occurred in the same frame.
    pub epoch: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Made by `new`, or as a member.
    Heap,
    Stack,
    /// A copy that was autoreleased at once, as by a `clone`. That call stands for its making.
    Clone,
    /// Its making was not recorded, as that of a copy is not.
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Alive,
    /// A release took its count to 0.
    Released {
        stack: StackId,
        by_drain: bool,
        /// The making of an object that nothing ever retained, if it went down with one.
        with: Option<StackId>,
    },
    /// It was destroyed with a count above 0.
    Deleted {
        stack: StackId,
    },
}

/// The first use of an object after its death.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeadUse {
    pub call: Call,
    pub stack: StackId,
    pub address: u64,
    /// Whether its memory was found changed at the end of a frame. That has no stack.
    pub is_write: bool,
    pub is_in_frame_of_death: bool,
}

/// An account without its address and times. Objects of one shape get one verdict.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub class: ClassId,
    pub origin: Origin,
    /// In the order of their first occurrence. A release of the dead object comes last.
    pub lines: Vec<CallGroup>,
    pub end: End,
    /// Its entries in pools, at its death or now.
    pub pending: u32,
    /// Its autoreleases that no drain will release.
    pub lost: u32,
    pub dead_use: Option<DeadUse>,
    /// Whether its counts show calls that are not among the lines.
    pub has_gap: bool,
    /// Whether another object was made in its place while it lived.
    pub is_overwritten: bool,
    /// Whether a stack among the lines does not show who asked.
    pub has_flawed_stack: bool,
}

impl Shape {
    /// The stack of its making.
    pub fn making(&self) -> Option<StackId> {
        self.lines.first().filter(|line| line.call == Call::New).map(|line| line.stack)
    }

    /// Whether the lines are all that was done to it, and show who did it.
    pub fn is_whole(&self) -> bool {
        self.origin != Origin::Unseen
            && !self.has_gap
            && !self.is_overwritten
            && !self.has_flawed_stack
    }

    /// Whether the line at `index` came after its death.
    pub fn is_after_death(&self, index: usize) -> bool {
        let is_debit = |used: DeadUse| matches!(used.call, Call::Release | Call::Autorelease);
        index + 1 == self.lines.len() && self.dead_use.is_some_and(is_debit)
    }

    pub fn lines_in_life(&self) -> &[CallGroup] {
        let last = self.lines.len().saturating_sub(1);
        if self.is_after_death(last) { &self.lines[..last] } else { &self.lines }
    }

    /// Whether it was used after its death, or died with an entry in a pool.
    pub fn is_misused(&self) -> bool {
        self.dead_use.is_some() || (self.pending > 0 && self.end != End::Alive)
    }

    pub(super) fn use_dead(&mut self, used: DeadUse) {
        if self.dead_use.is_some() {
            return;
        }
        self.dead_use = Some(used);
        if matches!(used.call, Call::Release | Call::Autorelease) {
            self.lines.push(CallGroup {
                call: used.call,
                stack: used.stack,
                times: 1,
                epoch: u16::MAX,
            });
        }
    }
}

/// The objects that have one shape.
#[derive(Clone, Copy, Debug)]
pub struct Population {
    pub objects: u64,
    pub first_made: u64,
    pub last_made: u64,
    /// The longest life among them that ended in play, in frames.
    pub longest: u32,
}

/// An object that was alive when the recording ended.
pub struct Survivor {
    /// Its index among the ledger's shapes.
    pub shape: usize,
    pub address: u64,
    pub made: Moment,
    /// When each line of its shape occurred.
    pub spans: Vec<Span>,
}

/// The account of an object that has not been destroyed yet.
pub struct Account {
    pub shape: Shape,
    pub address: u64,
    pub made: Moment,
    pub spans: Vec<Span>,
    /// The count that the rules give it.
    pub count: u32,
    pub last_call: Call,
    pub visits: Visits,
    epoch_frame: u32,
    index: Option<Box<FxHashMap<(Call, StackId), usize>>>,
}

impl Account {
    pub fn new(origin: Origin, count: u32, made: Moment, event: &Event) -> Self {
        let shape = Shape {
            class: ClassId(0),
            origin,
            lines: Vec::new(),
            end: End::Alive,
            pending: 0,
            lost: 0,
            dead_use: None,
            has_gap: false,
            is_overwritten: false,
            has_flawed_stack: false,
        };
        Account {
            shape,
            made,
            address: event.address,
            spans: Vec::new(),
            count,
            last_call: Call::New,
            visits: Visits::new(event.thread),
            epoch_frame: made.frame,
            index: None,
        }
    }

    pub fn post(&mut self, call: Call, stack: StackId, now: Moment) {
        self.last_call = call;
        let lines = &mut self.shape.lines;
        let known = match &self.index {
            Some(index) => index.get(&(call, stack)).copied(),
            None => lines.iter().position(|line| line.stack == stack && line.call == call),
        };
        if let Some(at) = known {
            lines[at].times = lines[at].times.saturating_add(1);
            self.spans[at].last = now;
            return;
        }
        let is_new_frame = self.epoch_frame != now.frame;
        let epoch = lines.last().map_or(0, |line| line.epoch.saturating_add(is_new_frame.into()));
        self.epoch_frame = now.frame;
        lines.push(CallGroup { call, stack, times: 1, epoch });
        self.spans.push(Span { first: now, last: now });
        if lines.len() > SHORT {
            let index = self.index.get_or_insert_default();
            for (at, line) in lines.iter().enumerate().skip(index.len()) {
                index.insert((line.call, line.stack), at);
            }
        }
    }
}
