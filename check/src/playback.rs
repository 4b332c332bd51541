//! Stepping through a scenario on the model alone, past its faults and its `expect` lines.

use poolproof_harness::program::{Edition, Model, Op};
use poolproof_harness::scenario::{Cursor, Names, Scenario};

/// The operations of `scenario` and their lines, with `repeat` expanded.
pub(crate) fn operations(scenario: &Scenario) -> impl Iterator<Item = (u32, Op)> {
    let mut cursor = Cursor::new(scenario);
    std::iter::from_fn(move || cursor.next_op())
}

pub(crate) struct Playback<'a> {
    cursor: Cursor<'a>,
    pub(crate) model: Model,
}

impl<'a> Playback<'a> {
    pub(crate) fn new(scenario: &'a Scenario, edition: Edition) -> Playback<'a> {
        Playback { cursor: Cursor::new(scenario), model: scenario.setup(edition).model() }
    }

    pub(crate) fn names(&self) -> &Names<'a> {
        &self.cursor.names
    }

    /// Runs the next operation, and returns it with its line.
    pub(crate) fn step(&mut self) -> Option<(u32, Op)> {
        self.step_with(|model, _, op, _| _ = model.apply(op))
    }

    /// The same, where `run` is to apply the operation.
    pub(crate) fn step_with(
        &mut self,
        run: impl FnOnce(&mut Model, u32, Op, &Names),
    ) -> Option<(u32, Op)> {
        let (line, op) = self.cursor.next_op()?;
        run(&mut self.model, line, op, &self.cursor.names);
        Some((line, op))
    }
}
