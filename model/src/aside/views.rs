//! What the model's users, and its citations, ask of it.

use super::rule::Rule;
use crate::step::Step;
use crate::{Account, Event, Holder, Id, Model, Object, Rules, Services};

impl Model {
    /// The rules that it follows.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// What happened during the latest operation.
    pub fn events(&self) -> &[Event] {
        &self.books.events
    }

    /// The rules that had a say in the latest operation, once for each time.
    pub fn cited(&self) -> &[Rule] {
        &self.cited
    }

    /// The objects, indexed by id.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The id of each object that has been named.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + Clone + use<> {
        (0..self.objects.len() as u32).map(Id)
    }

    /// The account of each object that has been named.
    pub fn accounts(&self) -> impl Iterator<Item = Account> + Clone {
        self.ids().map(|id| self.account(id))
    }

    /// The depth of the current pool, which is the number of nested pools that are open.
    pub fn current_pool(&self) -> u32 {
        self.pool
    }

    /// What the Director, the action manager, the scheduler and the dispatcher know. The references
    /// that they hold are in the [ledger](Self::ledger).
    pub fn services(&self) -> &Services {
        &self.services
    }

    /// Whether the dead object has work of its own, while its releaser has more to release.
    pub(crate) fn interrupts_a_release(&self, dead: Id) -> bool {
        let releaser = match self.agenda.last() {
            Some(&Step::ReleaseAll(holder, _)) => holder,
            Some(Step::DrainNext) => Holder::Pool(self.drain.map_or(0, |drain| drain.pool)),
            _ => return false,
        };
        self.has_work_at_death(dead) && self.ledger().holds_any(releaser)
    }

    /// Whether the object has lines, children or items.
    pub(crate) fn has_work_at_death(&self, id: Id) -> bool {
        let Object { had_child, lines, .. } = self.object(id);
        *had_child || !lines.is_empty() || self.ledger().holds_any(Holder::Items(id))
    }
}
