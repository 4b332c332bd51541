//! Making a failing program small.

use crate::program::Program;
use crate::source::{simpler, without};

/// A program for which `fails` still holds, and from which no single step of `simpler` leads to
/// another. `fails` must hold for `program`.
pub(crate) fn shrink(mut program: Program, mut fails: impl FnMut(&Program) -> bool) -> Program {
    // Halving first, and never starting over, keeps the number of runs near the program's length.
    let mut width = program.ops.len() / 2;
    while width > 0 {
        let mut end = program.ops.len();
        while end > 0 {
            let start = end.saturating_sub(width);
            let candidate = without(&program, |at| (start..end).contains(&at));
            if fails(&candidate) {
                program = candidate;
            }
            end = start.min(program.ops.len());
        }
        width /= 2;
    }
    while let Some(smaller) = simpler(program.clone()).find(&mut fails) {
        program = smaller;
    }
    program
}
