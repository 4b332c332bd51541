//! Tells a hand-over between threads from a race.
//!
//! A recording shows no locks, so this goes by how the threads' calls on one object interleave.

use crate::format::{ClassId, Event, Kind, StackId};

/// So many turns for each of two threads, in one frame, are more than a hand-over and back.
const TURNS: u32 = 3;
/// How many threads are remembered for one object.
const THREADS: usize = 8;

/// Two threads that used one count at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Race {
    pub class: ClassId,
    /// The latest call of each, with its thread.
    pub calls: [(u16, StackId); 2],
    /// Whether the count itself went wrong.
    pub is_proved: bool,
}

/// The threads that have touched one object.
pub struct Visits {
    last: Visitor,
    frame: u32,
    /// The others in this frame, the latest last. Most objects never have any.
    earlier: Vec<Visitor>,
    has_raced: bool,
}

#[derive(Clone, Copy)]
struct Visitor {
    thread: u16,
    stack: StackId,
    turns: u32,
    /// Its retains less its releases, in this frame.
    taken: i32,
    /// Whether another thread came between a retain of its own and its next call.
    was_interrupted: bool,
    /// Its first call in this frame.
    first: Option<StackId>,
}

impl Visitor {
    fn new(thread: u16) -> Self {
        Visitor {
            thread,
            stack: StackId(0),
            turns: 0,
            taken: 0,
            was_interrupted: false,
            first: None,
        }
    }
}

impl Visits {
    pub(super) fn new(thread: u16) -> Self {
        Visits {
            last: Visitor::new(thread),
            frame: u32::MAX,
            earlier: Vec::new(),
            has_raced: false,
        }
    }

    pub(super) fn has_raced(&self) -> bool {
        self.has_raced
    }

    /// Notes a call, and gives the race that it shows, if it is the object's first.
    pub(super) fn note(&mut self, event: &Event, frame: u32, is_count_wrong: bool) -> Option<Race> {
        if self.frame != frame {
            self.frame = frame;
            self.earlier.clear();
            self.last = Visitor { stack: self.last.stack, ..Visitor::new(self.last.thread) };
        }
        if event.thread != self.last.thread {
            self.switch_to(event.thread);
        }
        self.last.turns = self.last.turns.max(1);
        self.last.stack = event.stack;
        self.last.first.get_or_insert(event.stack);
        let change = i32::from(event.kind == Kind::Retain) - i32::from(event.kind == Kind::Release);
        self.last.taken = self.last.taken.saturating_add(change);

        let (this, other) = (self.last, *self.earlier.last()?);
        let interleave =
            (this.was_interrupted && other.was_interrupted) || this.turns.min(other.turns) >= TURNS;
        if self.has_raced || !(is_count_wrong || interleave) {
            return None;
        }
        self.has_raced = true;
        let calls = [this, other].map(|visitor| (visitor.thread, visitor.stack));
        Some(Race { class: event.class, calls, is_proved: is_count_wrong })
    }

    /// The thread and stack of a call that came between this thread's calls in one frame. Each
    /// is given once.
    pub(super) fn take_loan(&mut self) -> Option<(u16, StackId)> {
        let other = self.earlier.last_mut().filter(|_| self.last.turns > 1)?;
        Some((other.thread, other.first.take()?))
    }

    fn switch_to(&mut self, thread: u16) {
        let known = self.earlier.iter().position(|visitor| visitor.thread == thread);
        let mut visitor = known.map_or(Visitor::new(thread), |at| self.earlier.remove(at));
        visitor.turns += 1;
        visitor.was_interrupted |= visitor.taken > 0;
        if self.earlier.len() == THREADS {
            self.earlier.remove(0);
        }
        self.earlier.push(std::mem::replace(&mut self.last, visitor));
    }
}
