//! What can be seen of a run.

use super::program::{Call, OBJECTS, list, name};
use crate::program::Rule;
use std::fmt;

/// Something that one thread sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Seen {
    /// A call returned: with its number (0 if it has none), or with the rule that it broke.
    Answer(Call, Result<usize, Rule>),
    /// The thread began this object's destructor, which found that it had had this many uses.
    Destructor(usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Outcome {
    /// What each thread saw, in order.
    pub seen: Vec<Vec<Seen>>,
    /// `None` without mistakes, when the program releases everything and the destructors tell.
    pub counts: Option<[u32; OBJECTS]>,
}

impl Outcome {
    pub fn events(&self) -> impl Iterator<Item = Seen> {
        self.seen.iter().flatten().copied()
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Seen::Answer(call, Err(rule)) => write!(f, "{call} = {rule}"),
            Seen::Answer(call @ (Call::Use(_) | Call::Drain | Call::DrainLocal), Ok(number)) => {
                write!(f, "{call} = {number}")
            }
            Seen::Answer(call, Ok(_)) => write!(f, "{call}"),
            Seen::Destructor(x, 0) => write!(f, "[{} dies]", name(x)),
            Seen::Destructor(x, uses) => write!(f, "[{} dies, uses = {uses}]", name(x)),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (thread, seen) in self.seen.iter().enumerate() {
            writeln!(f, "  thread {thread}: {}", list(seen))?;
        }
        self.counts.map_or(Ok(()), |[x, y]| writeln!(f, "  counts: x = {x}, y = {y}"))
    }
}
