//! `handle.deferred`: a handle is one of the caller's references, released around the next drain.

use super::{Oracle, Reply};
use crate::api::outcome::{Failure, Outcome};
use poolproof_model::{Fault, FaultKind, Id, Op, Verb};

impl Oracle {
    pub(super) fn own(&mut self, number: u32, variable: u32) {
        if let Some(id) = self.name(number) {
            self.run(Op::Call(Verb::New, id));
            self.assign(variable, Some(id));
        }
    }

    pub(super) fn hold(&mut self, id: Id, variable: u32) -> Result<(), Failure> {
        self.apply(Op::Call(Verb::Retain, id))?;
        self.assign(variable, Some(id));
        Ok(())
    }

    /// A retain that the maximum count does not refuse.
    pub(super) fn clone_handle(&mut self, from: u32, to: u32) {
        let handle = self.handles.get(&from).copied();
        if let Some(id) = handle.filter(|&id| self.is_alive(id)) {
            if self.model.count(id) >= self.model.rules().max_count {
                self.overflowed.insert(id);
                self.unreported.push(Fault(FaultKind::Overflow, Some(id)));
            }
            self.without_maximum([Op::Call(Verb::Retain, id)]);
        }
        self.assign(to, handle);
    }

    /// The runtime does not say how often, or where among its faults, a drain reports the overflow of
    /// an object by clones. So each such fault is put last, once.
    pub(in crate::api) fn merge_overflows(&self, outcome: &mut Outcome) {
        let Err(Failure::WentOn(faults)) = &mut outcome.result else { return };
        for overflow in self.overflowed.iter().map(|&id| Fault(FaultKind::Overflow, Some(id))) {
            if faults.contains(&overflow) {
                faults.retain(|&fault| fault != overflow);
                faults.push(overflow);
            }
        }
    }

    pub(super) fn give(&mut self, owner: Id, variable: u32) -> Result<(), Failure> {
        self.require_alive(owner)?;
        let handle = self.handles.remove(&variable);
        self.data_mut(owner)?.handles.extend(handle);
        Ok(())
    }

    /// Drops the handle that the variable had.
    pub(super) fn assign(&mut self, variable: u32, handle: Option<Id>) {
        self.dropped.extend(self.handles.remove(&variable));
        self.handles.extend(handle.map(|id| (variable, id)));
    }

    pub(super) fn settle_handles(&mut self, deleted: Id) {
        self.dropped.retain(|&id| id != deleted);
    }

    /// A call that drains pools by `ops`.
    pub(super) fn drain_by(&mut self, ops: &[Op]) -> Reply {
        self.faults.append(&mut self.unreported);
        self.release_dropped();
        for &op in ops {
            self.run(op);
        }
        self.release_dropped();
        self.report()
    }

    fn release_dropped(&mut self) {
        while let Some(id) = self.dropped.pop_front() {
            self.run(Op::Call(Verb::Release, id));
        }
    }
}
