//! What a callback may not disturb, because the engine is in the middle of using it.

use crate::event::{Fault, FaultKind, Verdict};
use crate::ledger::{AnyHolder, Holder, Time};
use crate::op::Id;
use crate::services::state::Lock;
use crate::state::{Model, Releasing, Step};

impl Model {
    /// `destroy.busy`: the object may not die until all that is scheduled after this call is done.
    pub(crate) fn keep_busy(&mut self, id: Id) {
        *self.busy.entry(id).or_default() += 1;
        self.schedule([Step::EndBusy(id)]);
    }

    pub(crate) fn end_busy(&mut self, id: Id) {
        if let Some(reasons @ 2..) = self.busy.remove(&id) {
            self.busy.insert(id, reasons - 1);
        }
    }

    /// `destroy.busy`
    pub(crate) fn require_not_busy(&self, id: Id) -> Verdict {
        if self.busy.contains_key(&id) {
            return Err(Fault::on(id, FaultKind::Busy));
        }
        Ok(())
    }

    /// `holder.busy`: the list is releasing until all that is scheduled after this call is done.
    pub(crate) fn begin_releasing(&mut self, list: Holder) {
        let nesting = self.releasing.len();
        self.releasing.insert(list, Releasing { nesting, first: None, has_released_more: false });
        if let Holder::Children(parent) = list
            && self.is_alive(parent)
        {
            self.releasing_parents.push(parent);
        }
        self.schedule([Step::EndReleasing(list)]);
    }

    pub(crate) fn end_releasing(&mut self, list: Holder) {
        self.releasing.remove(&list);
        self.releasing_parents.pop_if(|parent| list == Holder::Children(*parent));
    }

    pub(crate) fn note_release(&mut self, holder: AnyHolder, time: Time, id: Id) {
        if let AnyHolder::Core(list) = holder
            && let Some(releasing) = self.releasing.get_mut(&list)
        {
            releasing.has_released_more = releasing.first.is_some();
            releasing.first.get_or_insert((time, id));
        }
    }

    /// `holder.busy`: the list may change.
    pub(crate) fn require_idle(&self, list: Holder) -> Verdict {
        if self.releasing.contains_key(&list) {
            return Err(Fault(FaultKind::HolderBusy, list.owner()));
        }
        self.require_unlocked(Lock::Walk(list))
    }

    /// When `list` took `id`, if it has it. `holder.busy` if it has, or if the engine might still
    /// find it among the objects that it has just released.
    pub(crate) fn find_to_remove(&self, list: Holder, id: Id) -> Result<Option<Time>, Fault> {
        let time = self.ledger.first(list, id);
        let has_released_more = self.releasing.get(&list).is_some_and(|it| it.has_released_more);
        if time.is_some() || has_released_more || !self.is_alive(id) {
            self.require_idle(list)?;
        }
        Ok(time)
    }

    /// `holder.busy`: the engine can walk the tree from `root` down. A list that is releasing still
    /// shows what it has released, which is sound only in the destructor of its one such child.
    pub(crate) fn require_walkable(&self, root: Id) -> Verdict {
        if self.releasing_below(root).next().is_none() {
            return Ok(());
        }
        // The walk goes on through that child, so nothing below it may be releasing either.
        let walkable_child =
            self.dying_caller.filter(|&it| self.releasing_below(it).next().is_none());
        let shows_only_it = |list: &Releasing| {
            !list.has_released_more && list.first.map(|(_, child)| child) == walkable_child
        };
        let broken = self.releasing_below(root).filter(|(_, list)| !shows_only_it(list));
        match broken.max_by_key(|(_, list)| list.nesting) {
            Some((owner, _)) => Err(Fault::on(owner, FaultKind::HolderBusy)),
            None => Ok(()),
        }
    }
}
