//! What a callback may not disturb, because the engine is in the middle of using it.

use crate::event::Verdict;
use crate::services::ServiceLock;
use crate::step::Step;
use crate::{Fault, FaultKind, Holder, Id, Model, Time};

/// Something that the engine is in the middle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Lock {
    /// It will still touch this object, which may not die.
    Object(Id),
    /// It walks this holder's references, or releases one that it still lists.
    Holder(Holder),
    /// It releases a value of this map.
    Keys(Id),
    Service(ServiceLock),
}

/// A child list or container that is in the middle of releasing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Releasing {
    /// How many others were releasing when it began.
    pub(crate) nesting: usize,
    /// The first object that it released, which the engine still lists, and when that was added.
    pub(crate) first: Option<(Time, Id)>,
    pub(crate) has_released_more: bool,
}

impl Model {
    /// The lock lasts until all that is scheduled after this call is done.
    pub(crate) fn lock(&mut self, lock: Lock) {
        self.locks.push(lock);
        self.schedule([Step::Unlock(lock)]);
    }

    pub(crate) fn require_unlocked(&self, lock: Lock) -> Verdict {
        let fault = match lock {
            Lock::Object(id) => Fault::on(id, FaultKind::Busy),
            Lock::Keys(id) | Lock::Holder(Holder::Actions(id)) => {
                Fault::on(id, FaultKind::HolderBusy)
            }
            Lock::Holder(holder) => Fault(FaultKind::HolderBusy, holder.owner()),
            Lock::Service(lock) => lock.fault(),
        };
        fault.unless(!self.locks.contains(lock))
    }

    /// The list is releasing until all that is scheduled after this call is done.
    pub(crate) fn begin_releasing(&mut self, list: Holder) {
        let nesting = self.releasing.len();
        self.releasing.insert(list, Releasing { nesting, first: None, has_released_more: false });
        self.note_releasing(list);
        self.schedule([Step::EndReleasing(list)]);
    }

    pub(crate) fn end_releasing(&mut self, list: Holder) {
        self.releasing.remove(&list);
        self.note_released(list);
    }

    pub(crate) fn note_release(&mut self, list: Holder, time: Time, id: Id) {
        if let Some(releasing) = self.releasing.get_mut(&list) {
            releasing.has_released_more = releasing.first.is_some();
            releasing.first.get_or_insert((time, id));
        }
    }

    /// `holder.busy`, case 1: the list may change.
    pub(crate) fn require_idle(&self, list: Holder) -> Verdict {
        Fault(FaultKind::HolderBusy, list.owner()).unless(!self.releasing.contains_key(&list))?;
        self.require_unlocked(Lock::Holder(list))
    }

    /// When `list` took `id`, if it has it. `holder.busy`, case 2: the list must be idle if it has,
    /// or if the engine might find an object in it that has just been released.
    pub(crate) fn find_to_remove(&self, list: Holder, id: Id) -> Result<Option<Time>, Fault> {
        let time = self.ledger().first(list, id);
        let has_released_more = self.releasing.get(&list).is_some_and(|it| it.has_released_more);
        if time.is_some() || has_released_more || !self.is_alive(id) {
            self.require_idle(list)?;
        }
        Ok(time)
    }

    /// `holder.busy`, case 3: the engine can walk the tree from `root` down. A list that is releasing
    /// still shows what it has released, which is sound only in the destructor of its one such child.
    pub(crate) fn require_walkable(&self, root: Id) -> Verdict {
        if self.releasing_below(root).next().is_none() {
            return Ok(());
        }
        // The walk goes on through that child, so nothing below it may be releasing either.
        let walkable_child = self.caller.filter(|&it| self.releasing_below(it).next().is_none());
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
