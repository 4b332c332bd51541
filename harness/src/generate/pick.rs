//! The choice of an operand, and the questions that it depends on.

use super::builder::Builder;
use crate::program::{Held, Holder, Id, Kind};

/// A pick chooses among this many objects that fit, so that it need not look at all.
const SAMPLE: usize = 8;

impl Builder<'_> {
    /// An object of one of these kinds. It is alive and `suits` holds, unless the pick is careless.
    pub(super) fn pick(&mut self, kinds: &[Kind], suits: impl Fn(&Self, Id) -> bool) -> Option<Id> {
        let is_careless = self.is_careless();
        let may_be_dead = is_careless && self.may_fault && self.tape.once_in(3);
        let prefers_focus = !self.focus.is_empty() && !self.tape.once_in(4);
        let start = self.tape.below(self.ids().count());
        let fits = |&id: &Id| {
            (may_be_dead || self.is_available(id))
                && kinds.contains(&self.kind(id))
                && (is_careless || suits(self, id))
        };
        let focus = if prefers_focus { &self.focus[..] } else { &[] };
        let choices: Vec<Id> = focus.iter().copied().filter(fits).collect();
        if !choices.is_empty() {
            return self.tape.one_of(&choices);
        }
        let (mut sample, mut found) = ([Id(0); SAMPLE], 0);
        let from_start = self.ids().skip(start).chain(self.ids().take(start));
        for id in from_start.filter(fits).take(SAMPLE) {
            sample[found] = id;
            found += 1;
        }
        self.tape.one_of(&sample[..found])
    }

    /// An object of any kind.
    pub(super) fn object(&mut self, suits: impl Fn(&Self, Id) -> bool) -> Option<Id> {
        self.pick(&[Kind::Node, Kind::Scene, Kind::Action], suits)
    }

    /// A node, which may be a scene.
    pub(super) fn node(&mut self, suits: impl Fn(&Self, Id) -> bool) -> Option<Id> {
        self.pick(&[Kind::Node, Kind::Scene], suits)
    }

    fn is_careless(&mut self) -> bool {
        if self.in_callback {
            // The state may be another by the time that the line runs.
            self.tape.once_in(5)
        } else if self.may_fault {
            self.misbehaves()
        } else {
            // Only an extension's moves are rehearsed. Elsewhere a bad pick would cost a replay.
            self.extension.is_some() && self.tape.once_in(12)
        }
    }

    /// Whether to go for a fault this time.
    pub(super) fn misbehaves(&mut self) -> bool {
        self.may_fault && self.tape.once_in(4)
    }

    /// A callback may also name an object that another line has yet to make.
    fn is_available(&self, id: Id) -> bool {
        let account = self.model.account(id);
        account.count > 0 || self.in_callback && !account.made && self.focus.contains(&id)
    }

    pub(super) fn has_died(&self, id: Id) -> bool {
        let account = self.model.account(id);
        account.made && account.count == 0
    }

    /// Whether a holder stands in the way of the object's death.
    pub(super) fn is_held(&self, id: Id) -> bool {
        let current = Holder::Pool(self.model.current_pool());
        let droppable = |holder| holder == current && self.model.rules().drops_entries;
        !self.model.ledger().holders(Held::Object(id)).all(|(holder, _)| droppable(holder))
    }

    pub(super) fn holds_any(&self, holder: Holder) -> bool {
        self.model.ledger().objects(holder).next().is_some()
    }

    pub(super) fn parent(&self, id: Id) -> Option<Id> {
        self.model.objects().get(id.0 as usize)?.parent
    }

    /// The object, its parent, and so on up to the root.
    pub(super) fn path_to_root(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }
}

/// For a pick that any object suits.
pub(super) fn any(_: &Builder, _: Id) -> bool {
    true
}
