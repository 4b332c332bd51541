//! The result of a search.

use crate::lockstep::Divergence;
use crate::program::Program;

/// What a search found.
#[derive(Clone, Debug)]
pub struct Exploration {
    /// The distinct states within the bounds. Fewer, if the search ended early.
    pub states: u64,
    /// The transitions that were checked, those that leave the bounds included.
    pub transitions: u64,
    /// How many of those were beyond the subject's [`Abilities`](crate::Abilities). The theorems
    /// were checked on them, but the subject was not sent them and the search did not follow them.
    /// A search of the model alone withholds every transition, and follows it all the same.
    pub withheld: u64,
    /// A program that refutes a theorem or the subject, and what it breaks. It is `None` only if
    /// the search was finished and tested something.
    pub refutation: Option<(Program, Broken)>,
}

/// What a transition broke.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Broken {
    /// The theorem with this id.
    Theorem(&'static str),
    /// The agreement of the subject with the model.
    Subject(Divergence),
    /// The search itself: the bounds or the subject's abilities let no count reach zero, so a
    /// subject that never frees would have agreed. The program is empty.
    NothingDestroyed,
    /// The search itself: it stopped before memory ran out, with nothing refuted so far. The
    /// program is empty.
    OutOfMemory {
        /// How many of the states that it found had their transitions checked.
        checked_states: u64,
        /// They include every state that fewer operations than this lead to.
        depth: usize,
    },
}
