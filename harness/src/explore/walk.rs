//! Checking theorems along one program, which may go past the bounds of any search.

use super::exploration::Broken;
use super::state::State;
use super::theorem::Theorem;
use super::transition::Transition;
use crate::program::Program;

/// Runs `program` on the model, and checks `theorems` in the middle and at the end of each operation.
/// It copies the model for each, so it is for short programs.
///
/// # Errors
/// The program up to the first operation that breaks a theorem, and that theorem.
#[allow(clippy::result_large_err, reason = "callers match on this pair, so it cannot be boxed")]
pub fn walk(program: &Program, theorems: &[Theorem]) -> Result<(), (Program, Broken)> {
    let mut state = State::new(program.setup.model());
    for (done, &op) in program.ops.iter().enumerate() {
        let so_far = || Program { setup: program.setup, ops: program.ops[..=done].to_vec() };
        let next = Transition::new(&state, op, theorems).on_model();
        state = next.map_err(|broken| (so_far(), broken))?;
    }
    Ok(())
}
