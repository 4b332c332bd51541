//! Destruction: depth first, on an explicit stack, so that no chain is too long for it.

use crate::context::{Context, Destructor, Dying, Task};
use crate::error::{Fault, FaultKind};
use crate::runtime::Runtime;
use crate::store::{Order, Owner, Release, Siblings};

impl<T> Runtime<T> {
    /// Releases one of `owner`'s references, and leaves any cascade to the caller.
    #[inline(always)]
    pub(crate) fn release_one(&mut self, index: u32, owner: Owner) -> Release {
        self.slab.release(index, owner, &mut self.unwind)
    }

    /// Releases one of `owner`'s references, and finishes the cascade.
    #[inline]
    pub(crate) fn release_fully(&mut self, index: u32, owner: Owner) {
        if self.release_one(index, owner) == Release::MustDestroy {
            self.destroy_fully(index);
        }
    }

    pub(crate) fn destroy_fully(&mut self, index: u32) {
        self.destroy_or_spare(index);
        self.run_tasks();
    }

    /// `fault.spared`
    pub(crate) fn destroy_or_spare(&mut self, index: u32) {
        match self.condemn(index) {
            Ok(()) => self.destroy_eagerly(index),
            Err(kind) => self.faults.push(Fault { kind, object: Some(self.slab.id(index)) }),
        }
    }

    /// Says why the object may not die, or drops the entries that 2.2 forgets when it does.
    #[inline]
    pub(crate) fn condemn(&mut self, index: u32) -> Result<(), FaultKind> {
        let holds = self.slab.live(index).counts.holds();
        if holds != 0 && !self.v2_2.can_drop(index, holds, self.current_mark()) {
            return Err(FaultKind::Held);
        }
        if self.removals.is_busy(index) {
            return Err(FaultKind::Busy);
        }
        if holds != 0 {
            self.v2_2.drop_entries(index);
        }
        Ok(())
    }

    /// [`begin_destruction`](Self::begin_destruction), but an object that has nothing but fields and
    /// children needs no task for the fields, unless one of their values dies with it.
    #[inline]
    fn destroy_eagerly(&mut self, index: u32) {
        if self.slab.end_quietly(index, &mut self.unwind).is_some() {
            return self.bury(index);
        }
        let slot = &mut self.slab.slots[index as usize];
        let row = slot.attachments.extra().filter(|&row| self.extras.row(row).has_only_fields());
        let Some(row) = row else { return self.begin_destruction(index) };
        self.unwind.guard(|| slot.live = None);
        let fields = self.extras.row(row).fields.dissolve();
        while let Some(field) = fields.last() {
            if field.value.is_some_and(|it| !self.slab.release_unless_last(it, Owner::Holder)) {
                return self.tasks.push(Task::Contents { row, owner: index });
            }
            fields.pop();
        }
        self.extras.recycle(row);
        self.bury(index);
    }

    /// Kills a condemned object, and schedules the rest of its destruction.
    pub(crate) fn begin_destruction(&mut self, index: u32) {
        let attachments = &mut self.slab.slots[index as usize].attachments;
        if attachments.inline_field().is_some() {
            self.extras.claim(attachments);
        }
        let Some(row) = attachments.extra() else {
            self.unwind.guard(|| self.slab.slots[index as usize].live = None);
            return self.bury(index);
        };
        self.dying.reserve(1);
        self.dying.push(Dying { id: self.slab.id(index), data: self.slab.kill(index) });
        // Scheduled in reverse: the destructors, and then the data, contents and children.
        self.tasks.push(Task::EndDestructors { row, owner: index });
        while let Some(destructor) = self.extras.row(row).destructors.pop() {
            self.tasks.push(Task::Destructor(destructor));
        }
    }

    /// Nothing can change the dying object's contents any more, so they are put in the order in
    /// which they are popped.
    fn end_destructors(&mut self, row: u32, owner: u32) {
        let v2_2 = self.is_v2_2();
        let extra = self.extras.row(row);
        let items = extra.items.compact();
        if !v2_2 {
            items.reverse();
        }
        extra.keys.dissolve().reverse();
        self.unwind.guard(|| self.dying.truncate(self.dying.len() - 1));
        self.release_contents(row, owner);
    }

    /// Frees a dead object's slot, and schedules the release of its children.
    #[inline]
    fn bury(&mut self, index: u32) {
        if self.slab.evict(index).had_child() {
            self.removals.note_disowning(index);
            let mut children = self.take_children(index);
            if self.is_v2_2() {
                children = self.v2_2.orphan(&mut self.slab, index, children);
            }
            self.schedule_children(children);
        }
    }

    /// Leaves `parent` childless, and returns its children in the rule set's order of release.
    #[inline]
    pub(crate) fn take_children(&mut self, parent: u32) -> Option<Siblings> {
        let order = if self.is_v2_2() { Order::LastToFirst } else { Order::FirstToLast };
        self.slab.take_children(parent, order)
    }

    #[inline]
    pub(crate) fn schedule_children(&mut self, children: Option<Siblings>) {
        if let Some(children) = children {
            self.tasks.push(Task::Children(children));
            self.linked_tasks += 1;
        }
    }

    /// Most operations leave none, and should not pay for a call.
    #[inline(always)]
    pub(crate) fn run_tasks(&mut self) {
        if !self.tasks.is_empty() {
            self.run_each_task();
        }
    }

    fn run_each_task(&mut self) {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Destructor(destructor) => self.run_destructor(destructor),
                Task::EndDestructors { row, owner } => self.end_destructors(row, owner),
                Task::Call(call) => self.carry_out(call),
                Task::Contents { row, owner } => self.release_contents(row, owner),
                Task::Children(siblings) => {
                    self.linked_tasks -= 1;
                    self.release_children(siblings);
                }
                Task::Unparented(children) => self.release_unparented(children),
                Task::PassFirstChild => self.removals.pass_first_child(),
                Task::EndRemoval => self.removals.end(&self.slab),
                Task::EndErasing(container) => self.removals.set_erasing(container, false),
                Task::Member(task) => self.resume_member_call(task),
            }
        }
    }

    fn run_destructor(&mut self, destructor: Destructor<T>) {
        let (first_call, first_unborn) = (self.tasks.len(), self.unborn.len());
        let Dying { id, data } =
            self.dying.last_mut().expect("data is dropped after its destructors");
        let (slab, extras) = (&mut self.slab, &self.extras);
        let (tasks, unborn) = (&mut self.tasks, &mut self.unborn);
        let mut context = Context { id: *id, slab, extras, tasks, unborn, first_unborn };
        self.unwind.guard(|| destructor(data, &mut context));
        self.book_clones();
        self.tasks[first_call..].reverse();
        self.unborn[first_unborn..].reverse();
    }

    /// Stops at the first object whose death has a cascade, and resumes after that cascade.
    fn release_contents(&mut self, row: u32, owner: u32) {
        let extra = self.extras.row(row);
        while let Some(item) = extra.pop_content() {
            if self.slab.release(item, Owner::Holder, &mut self.unwind) == Release::MustDestroy {
                self.tasks.push(Task::Contents { row, owner });
                return self.destroy_or_spare(item);
            }
        }
        self.extras.recycle(row);
        self.bury(owner);
    }

    /// The same for children.
    fn release_children(&mut self, mut children: Siblings) {
        while let Some(waiting) = self.end_quiet_siblings(children) {
            let (child, rest) = self.slab.pop_child(waiting);
            if self.release_one(child, Owner::Holder) == Release::MustDestroy {
                self.schedule_children(rest);
                return self.destroy_or_spare(child);
            }
            let Some(rest) = rest else { return };
            children = rest;
        }
    }

    #[inline]
    fn end_quiet_siblings(&mut self, siblings: Siblings) -> Option<Siblings> {
        let leave = |outer| {
            self.tasks.push(Task::Children(outer));
            self.linked_tasks += 1;
        };
        let may_descend = |parent| self.removals.is_unconcerned(parent);
        self.slab.end_siblings(siblings, may_descend, leave, &mut self.unwind)
    }

    fn release_unparented(&mut self, mut children: std::vec::IntoIter<u32>) {
        while let Some(child) = children.next() {
            if self.release_one(child, Owner::Holder) == Release::MustDestroy {
                self.tasks.push(Task::Unparented(children));
                return self.destroy_or_spare(child);
            }
        }
    }
}
