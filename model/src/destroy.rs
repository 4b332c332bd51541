//! Releases, destruction and its order.

use crate::busy::Lock;
use crate::event::Verdict;
use crate::kernel::{Fate, Owner};
use crate::step::Step;
use crate::{
    Activity, Callback, Event, Fault, FaultKind, Held, Holder, Id, Line, Model, Order, Rule, Time,
};

impl Model {
    pub(crate) fn release(&mut self, owner: Owner, id: Id) {
        if self.count(id) > 1 {
            self.books.release(owner, id, Fate::Survives);
            self.note_lower_count(id);
        } else if let Err(fault) = self.require_mortal(id, owner) {
            self.cited.extend([Rule::of_fault(fault.0), Rule::FaultSpared]);
            self.books.release(owner, id, Fate::Spared(fault));
        } else {
            self.cite(Rule::DestroyZero);
            self.books.release(owner, id, Fate::Dies { drops: self.drops() });
            self.dismantle(id);
        }
    }

    pub(crate) fn delete(&mut self, id: Id) -> Verdict {
        self.require_alive(id)?;
        self.require_mortal(id, Owner::Caller)?;
        self.cite(Rule::ObjectDelete);
        self.books.delete(id, self.drops());
        self.dismantle(id);
        Ok(())
    }

    /// The pool whose entries go with a dying object.
    fn drops(&self) -> Option<u32> {
        self.rules.drops_entries.then_some(self.pool)
    }

    /// The object may die once `owner` has let go.
    fn require_mortal(&mut self, id: Id, owner: Owner) -> Verdict {
        let mut drops_any = false;
        for (holder, time) in self.ledger().holders(Held::Object(id)) {
            if owner != Owner::Holder(holder, time) {
                // A running drain has claimed the entries that it began with.
                let is_claimed =
                    self.drain.is_some_and(|it| it.pool == self.pool && time < it.began);
                let goes_with_it = Some(holder) == self.drops().map(Holder::Pool) && !is_claimed;
                Fault::on(id, FaultKind::Held).unless(goes_with_it)?;
                drops_any = true;
            }
        }
        self.require_unlocked(Lock::Object(id))?;
        self.on_dying(id)?;
        self.cite_if(drops_any, Rule::PoolEntryDropped);
        Ok(())
    }

    /// What follows a death, before anything that was already waiting.
    fn dismantle(&mut self, id: Id) {
        self.cite_if(self.interrupts_a_release(id), Rule::DestroyDepth);
        self.begin(Activity::Destruction(id));
        self.schedule([Step::RunDestructor(id), Step::ReleaseContents(id), Step::Disown(id)]);
    }

    /// An owner that is yet to be made is no `object.dead`.
    pub(crate) fn add_line(&mut self, callback: Callback, owner: Id, line: Line) -> Verdict {
        if self.account(owner).made {
            self.require_alive(owner)?;
        }
        self.introduce(owner);
        self.on_line_added(callback, owner, line);
        self.object_mut(owner).lines.push((callback, line));
        Ok(())
    }

    pub(crate) fn run_destructor(&mut self, owner: Id) {
        let lines = &self.object(owner).lines;
        let own = (0..lines.len()).filter(|&index| lines[index].0 == Callback::Destroy).collect();
        self.run_lines(Callback::Destroy, owner, own);
    }

    pub(crate) fn run_lines(&mut self, callback: Callback, owner: Id, indices: Vec<usize>) {
        self.schedule(self.pauses.then_some(Step::Pause(callback, owner)));
        if !indices.is_empty() {
            self.begin(Activity::Callback(owner));
            self.schedule(indices.into_iter().map(|index| Step::RunLine(owner, index)));
        }
    }

    pub(crate) fn run_line(&mut self, owner: Id, index: usize) -> Verdict {
        let (callback, line) = self.object(owner).lines[index];
        let is_destructor = callback == Callback::Destroy;
        self.cite(if is_destructor { Rule::DestroyActions } else { Rule::CallbackOnce });
        self.books.events.push(Event::Line(owner, index));
        self.lines_run += 1;
        self.operation(line.op(), is_destructor.then_some(owner))
    }

    /// A dead object's fields, items and keys, in that order.
    pub(crate) fn release_contents(&mut self, owner: Id) -> Verdict {
        self.cite_if(self.ledger().holds_any(Holder::Items(owner)), Rule::DestroyItems);
        let items = Step::ReleaseAll(Holder::Items(owner), self.rules.release_order);
        self.schedule([items, Step::ReleaseKeys(owner)]);
        self.release_fields(owner);
        self.after_destructor(owner)
    }

    /// A dead node's children lose their parent, and are released unless a pool has their list.
    pub(crate) fn disown(&mut self, node: Id) {
        self.clear_parent_links(node);
        if self.ledger().is_held(Held::ChildList(node)) {
            self.cite(Rule::TreeListPooled);
        } else {
            self.release_orphans(node);
        }
        self.before_orphans(node);
    }

    fn release_orphans(&mut self, node: Id) {
        self.cite_if(self.ledger().holds_any(Holder::Children(node)), Rule::DestroyChildren);
        self.schedule([Step::ReleaseAll(Holder::Children(node), self.rules.release_order)]);
    }

    /// Releases one reference, and comes back for the rest.
    pub(crate) fn release_all(&mut self, holder: Holder, order: Order) {
        let Some((time, has_others)) = self.ledger().pick(holder, order, Time::MAX) else { return };
        self.cite_if(has_others && holder.owner().is_some(), Rule::DestroyOrder);
        self.schedule([Step::ReleaseAll(holder, order)]);
        self.let_go(holder, time);
    }

    /// A holder releases the reference that it took at `time`.
    pub(crate) fn let_go(&mut self, holder: Holder, time: Time) {
        let held = self.ledger().held(holder, time).expect("only a held reference is let go");
        if let Held::Object(id) = held {
            self.note_release(holder, time, id);
            self.release(Owner::Holder(holder, time), id);
        } else {
            self.books.let_go_helper(holder, time);
        }
        match held {
            // A list that has outlived its node lets the children go.
            Held::ChildList(node) if !self.is_alive(node) => self.release_orphans(node),
            _ => self.after_letting_go(holder, held),
        }
    }
}
