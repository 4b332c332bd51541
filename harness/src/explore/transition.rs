//! Checking one transition, with a subject or on the model alone.

use super::exploration::Broken;
use super::state::State;
use super::theorem::{Snapshot, Theorem, update_pending};
use crate::lockstep::Lockstep;
use crate::program::{Event, Model, Op, Setup};
use crate::subject::Subject;

/// One operation in one state.
pub(super) struct Transition<'a> {
    from: &'a State,
    op: Op,
    theorems: &'a [Theorem],
    pending: Vec<i64>,
    refuted: Option<&'static str>,
}

impl<'a> Transition<'a> {
    pub(super) fn new(from: &'a State, op: Op, theorems: &'a [Theorem]) -> Self {
        Transition { from, op, theorems, pending: from.pending.clone(), refuted: None }
    }

    /// The state that it leads to.
    pub(super) fn on_model(mut self) -> Result<State, Broken> {
        let mut model = self.from.model.clone();
        model.apply_watched(self.op, |model, events| self.watch(model, events));
        self.conclude(&model)?;
        Ok(self.from.followed_by(self.op, model, self.pending))
    }

    /// The same, or `None` if the subject cannot be sent the operation here.
    pub(super) fn with_subject(
        mut self,
        setup: Setup,
        subject: &mut dyn Subject,
    ) -> Result<Option<State>, Broken> {
        let Transition { from, op, .. } = self;
        let lockstep = Lockstep::resume(setup, &from.path, from.model.clone(), subject);
        let mut lockstep = lockstep.map_err(Broken::Subject)?;
        let compared = lockstep.step_watched(op, |model, events| self.watch(model, events));
        self.conclude(&lockstep.model)?;
        compared.map_err(Broken::Subject)?;
        if !lockstep.following {
            return Ok(None);
        }
        // A subject that cannot report faults is promised that each program ends with `shutdown`.
        let mut before_shutdown = None;
        if !lockstep.abilities.reports_faults && op != Op::Shutdown {
            before_shutdown = Some(lockstep.model.clone());
            lockstep.step(Op::Shutdown).map_err(Broken::Subject)?;
        }
        lockstep.finish().map_err(Broken::Subject)?;
        Ok(Some(from.followed_by(op, before_shutdown.unwrap_or(lockstep.model), self.pending)))
    }

    /// A step without events changes nothing that the next snapshot does not show as well.
    fn watch(&mut self, model: &Model, events: &[Event]) {
        if !events.is_empty() {
            update_pending(&mut self.pending, events);
            self.check(model, false);
        }
    }

    fn conclude(&mut self, model: &Model) -> Result<(), Broken> {
        self.check(model, true);
        self.refuted.map_or(Ok(()), |id| Err(Broken::Theorem(id)))
    }

    fn check(&mut self, model: &Model, finished: bool) {
        if self.refuted.is_none() {
            let Transition { from, op, ref pending, .. } = *self;
            let snapshot = Snapshot { before: &from.model, op, model, finished, pending };
            let broken = self.theorems.iter().find(|theorem| !(theorem.holds)(&snapshot));
            self.refuted = broken.map(|theorem| theorem.id);
        }
    }
}
