//! Where each callback line was written.

use poolproof_harness::program::{Cause, Id, Model, Op};
use std::collections::HashMap;

#[derive(Default)]
pub(crate) struct CallbackLines(HashMap<Id, Vec<u32>>);

impl CallbackLines {
    /// Call this after every operation.
    pub(crate) fn record(&mut self, op: Op, line: u32, model: &Model) {
        if let Some((_, owner, _)) = op.callback() {
            let accepted = model.object(owner).lines.len();
            self.0.entry(owner).or_default().resize(accepted, line);
        }
    }

    /// The line behind `cause`, if it is a callback's.
    pub(crate) fn of(&self, cause: Cause) -> Option<u32> {
        let Cause::Line(owner, index) = cause else { return None };
        Some(self.line(owner, index))
    }

    pub(crate) fn line(&self, owner: Id, index: usize) -> u32 {
        self.0[&owner][index]
    }
}
