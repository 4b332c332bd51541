//! The callback lines that a scenario wrote and never reached, and so did not check.

use poolproof_harness::program::{Callback, Op};
use std::collections::BTreeSet;

#[derive(Default)]
pub(crate) struct Unrun {
    written: BTreeSet<u32>,
    run: BTreeSet<u32>,
}

impl Unrun {
    /// Call this after every operation. A destructor that never runs is the business of the leak rules.
    pub(crate) fn observe(&mut self, op: Op, line: u32, lines_run: &[u32]) {
        if op.callback().is_some_and(|(callback, ..)| callback != Callback::Destroy) {
            self.written.insert(line);
        }
        self.run.extend(lines_run);
    }

    /// In a `repeat`, a line that ran on any pass is not among them.
    pub(crate) fn lines(&self) -> Vec<u32> {
        self.written.difference(&self.run).copied().collect()
    }
}
