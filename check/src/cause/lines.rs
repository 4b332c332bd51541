//! Where each callback line was written.

use crate::by_id::ById;
use poolproof_harness::program::{Id, Model, Op};

#[derive(Default)]
pub(crate) struct CallbackLines(ById<Vec<u32>>);

impl CallbackLines {
    /// Call this after every operation.
    pub(crate) fn record(&mut self, op: Op, line: u32, model: &Model) {
        if let Some((_, owner, _)) = op.callback() {
            let accepted = model.object(owner).lines.len();
            self.0.entry(owner).resize(accepted, line);
        }
    }

    pub(crate) fn line(&self, owner: Id, index: usize) -> u32 {
        self.0.get(owner).expect("a line that runs was recorded")[index]
    }
}
