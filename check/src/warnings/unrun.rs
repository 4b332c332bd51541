//! The callback lines that a scenario wrote and never reached, and so did not check.

use crate::cause::lines::CallbackLines;
use poolproof_harness::program::{Callback, Event, Model, Op};
use std::collections::BTreeSet;

#[derive(Default)]
pub(crate) struct Unrun {
    lines: CallbackLines,
    written: BTreeSet<u32>,
    run: BTreeSet<u32>,
}

impl Unrun {
    /// Call this after every operation. A destructor that never runs is the business of the leak rules.
    pub(crate) fn observe(&mut self, op: Op, line: u32, model: &Model) {
        self.lines.record(op, line, model);
        if op.callback().is_some_and(|(callback, ..)| callback != Callback::Destroy) {
            self.written.insert(line);
        }
        for &event in model.events() {
            if let Event::Line(owner, index) = event {
                self.run.insert(self.lines.line(owner, index));
            }
        }
    }

    /// In a `repeat`, a line that ran on any pass is not among them.
    pub(crate) fn lines(&self) -> Vec<u32> {
        self.written.difference(&self.run).copied().collect()
    }
}
