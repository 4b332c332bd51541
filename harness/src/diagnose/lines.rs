//! Where each destructor line was written.

use crate::program::{Cause, Id, Model, Op};
use std::collections::HashMap;

#[derive(Default)]
pub(crate) struct DestructorLines(HashMap<Id, Vec<u32>>);

impl DestructorLines {
    /// Call this after every operation.
    pub(crate) fn record(&mut self, op: Op, line: u32, model: &Model) {
        if let Some((_, owner, _)) = op.callback() {
            let accepted = model.objects()[owner.0 as usize].lines.len();
            self.0.entry(owner).or_default().resize(accepted, line);
        }
    }

    /// The `on-destroy` line behind `cause`, if it is a destructor's.
    pub(crate) fn of(&self, cause: Cause) -> Option<u32> {
        let Cause::Line(owner, index) = cause else { return None };
        Some(self.0[&owner][index])
    }
}
