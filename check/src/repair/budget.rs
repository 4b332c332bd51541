//! The bound on the work that goes into advice. It is counted, so the advice is the same on any machine.

/// What one scenario's repairs may take: statements copied or run, steps of the model, and events.
pub(super) const STEPS: u64 = 1_000_000;

pub(super) struct Budget(pub(super) u64);

/// The budget is spent.
#[derive(Clone, Copy)]
pub(super) struct CutShort;

impl Budget {
    pub(super) fn spend(&mut self, work: u64) -> Result<(), CutShort> {
        self.0 = self.0.saturating_sub(work);
        self.affords(1)
    }

    pub(super) fn affords(&self, work: u64) -> Result<(), CutShort> {
        if work <= self.0 { Ok(()) } else { Err(CutShort) }
    }
}
