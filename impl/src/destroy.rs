//! Destruction: depth first, on an explicit stack, so that no chain is too long for it.

use crate::context::{Context, Destructor, Task};
use crate::error::{Error, Fault, FaultKind};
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

    /// Ends a removal: releases the removed object while `busy` may not die.
    #[inline]
    pub(crate) fn release_removed(&mut self, index: u32, busy: Option<u32>) -> Result<(), Error> {
        if self.release_one(index, Owner::Holder) == Release::MustDestroy {
            let outer = std::mem::replace(&mut self.busy, busy);
            self.destroy_fully(index);
            self.busy = outer;
        }
        self.finish()
    }

    pub(crate) fn destroy_fully(&mut self, index: u32) {
        self.destroy_or_spare(index);
        self.run_tasks();
    }

    /// `fault.spared`
    pub(crate) fn destroy_or_spare(&mut self, index: u32) {
        if let Err(kind) = self.begin_destruction(index) {
            self.faults.push(Fault { kind, object: Some(self.slab.id(index)) });
        }
    }

    /// Kills the object and schedules the rest of its destruction, or says why it may not die.
    pub(crate) fn begin_destruction(&mut self, index: u32) -> Result<(), FaultKind> {
        let holds = self.slab.live(index).counts.holds();
        if holds != 0 && !self.legacy.can_drop(index, holds, self.current_mark()) {
            return Err(FaultKind::Held);
        }
        if self.busy == Some(index) {
            return Err(FaultKind::Busy);
        }
        if holds != 0 {
            self.legacy.drop_entries(index);
        }
        let (data, attachments) = self.slab.remove(index);

        // Scheduled in reverse: destructors, data, items, children.
        let legacy = self.is_legacy();
        if attachments.had_child() {
            let mut children = self.take_children(index);
            if legacy {
                children = self.legacy.orphan(&mut self.slab, index, children);
            }
            self.schedule_children(children);
        }
        let Some(row) = attachments.extra() else {
            self.unwind.guard(|| drop(data));
            return Ok(());
        };
        let extra = self.extras.row(row);
        let items = extra.items.compact();
        if !legacy {
            items.reverse();
        }
        self.dying.push(data);
        self.tasks.extend([Task::Items(row), Task::DropData]);
        self.tasks.extend(extra.destructors.drain(..).rev().map(Task::Destructor));
        Ok(())
    }

    /// Leaves `parent` childless, and returns its children in the rule set's order of release.
    #[inline]
    pub(crate) fn take_children(&mut self, parent: u32) -> Option<Siblings> {
        let order = if self.is_legacy() { Order::LastToFirst } else { Order::FirstToLast };
        self.slab.take_children(parent, order)
    }

    #[inline]
    pub(crate) fn schedule_children(&mut self, children: Option<Siblings>) {
        if let Some(children) = children {
            self.tasks.push(Task::Children(children));
        }
    }

    pub(crate) fn run_tasks(&mut self) {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Destructor(destructor) => self.run_destructor(destructor),
                Task::DropData => self.unwind.guard(|| drop(self.dying.pop())),
                Task::Call(call) => self.carry_out(call),
                Task::Items(row) => self.release_items(row),
                Task::Children(siblings) => self.release_children(siblings),
            }
        }
    }

    fn run_destructor(&mut self, destructor: Destructor<T>) {
        let waiting = self.tasks.len();
        let data = self.dying.last_mut().expect("data is dropped after its destructors");
        let mut context = Context { slab: &mut self.slab, tasks: &mut self.tasks };
        self.unwind.guard(|| destructor(data, &mut context));
        self.tasks[waiting..].reverse();
    }

    /// Stops at the first item whose death has a cascade, and resumes after that cascade.
    fn release_items(&mut self, row: u32) {
        let items = self.extras.row(row).items.compact();
        while let Some(item) = items.pop() {
            if self.slab.release(item, Owner::Holder, &mut self.unwind) == Release::MustDestroy {
                self.tasks.push(Task::Items(row));
                return self.destroy_or_spare(item);
            }
        }
        self.extras.recycle(row);
    }

    /// The same for children.
    fn release_children(&mut self, mut children: Siblings) {
        while let Some(waiting) = self.slab.vacate_siblings(children, &mut self.unwind) {
            let (child, rest) = self.slab.pop_child(waiting);
            if self.release_one(child, Owner::Holder) == Release::MustDestroy {
                self.schedule_children(rest);
                return self.destroy_or_spare(child);
            }
            let Some(rest) = rest else { return };
            children = rest;
        }
    }
}
