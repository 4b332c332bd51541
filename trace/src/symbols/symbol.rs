//! What is asked of a program's symbols, and what they answer.

use crate::format::{Frame, Layouts};
use crate::sources::BuiltCall;
use std::collections::BTreeSet;

/// What is known of one instruction.
pub struct Symbol {
    /// Innermost first.
    pub frames: Vec<Frame>,
    /// For each frame, its column in bytes from 1, or 0.
    pub columns: Vec<u32>,
    /// The function that it calls, unless it calls through a pointer.
    pub callee: Option<String>,
}

impl Symbol {
    /// The call that each frame had reached.
    pub fn calls(&self) -> impl Iterator<Item = BuiltCall<'_>> {
        let inlined = self.frames.iter().map(|frame| Some(frame.function.as_str()));
        let callees = std::iter::once(self.callee.as_deref()).chain(inlined);
        let calls = self.frames.iter().zip(&self.columns).zip(callees);
        calls.map(|((frame, &column), callee)| BuiltCall { frame, column, callee })
    }
}

/// What is asked of a program.
pub struct Wanted<'a> {
    pub instructions: &'a [u64],
    pub statics: &'a [u64],
    /// Without scopes or template arguments.
    pub classes: &'a BTreeSet<String>,
}

/// What a program says of that.
#[derive(Default)]
pub struct Symbols {
    pub by_instruction: Vec<(u64, Symbol)>,
    /// The name of the variable at each address.
    pub statics: Vec<(u64, String)>,
    pub layouts: Layouts,
    /// The functions that its code reaches by a tail call.
    pub tail_callees: Vec<String>,
    /// Whether some lines are unknown because a `.dwo` file was not found.
    pub lacks_a_part: bool,
}
