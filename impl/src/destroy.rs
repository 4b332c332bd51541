//! Destruction: depth first, on an explicit stack, so that no chain is too long for it.

use crate::context::{Context, Destructor, Task};
use crate::error::{Error, Fault, FaultKind};
use crate::runtime::Runtime;
use crate::store::Siblings;

impl<T> Runtime<T> {
    /// Releases one reference, which a holder had if `holds` is 1, and finishes the cascade.
    #[inline]
    pub(crate) fn release_fully(&mut self, index: u32, holds: u32) {
        if !self.slab.release(index, holds, &mut self.unwind) {
            self.destroy_fully(index);
        }
    }

    /// Ends a removal: releases the removed object while `busy` may not die.
    #[inline]
    pub(crate) fn release_removed(&mut self, index: u32, busy: Option<u32>) -> Result<(), Error> {
        if !self.slab.release(index, 1, &mut self.unwind) {
            self.busy = busy;
            self.destroy_fully(index);
            self.busy = None;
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
            let siblings = self.slab.take_children(index, legacy);
            let siblings =
                if legacy { self.legacy.orphan(&mut self.slab, index, siblings) } else { siblings };
            self.tasks.extend(siblings.map(Task::Children));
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
            if !self.slab.release(item, 1, &mut self.unwind) {
                self.tasks.push(Task::Items(row));
                return self.destroy_or_spare(item);
            }
        }
        self.extras.recycle(row);
    }

    /// The same for children.
    fn release_children(&mut self, siblings: Siblings) {
        let mut rest = Some(siblings);
        while let Some(siblings) =
            rest.and_then(|siblings| self.slab.vacate_siblings(siblings, &mut self.unwind))
        {
            let child;
            (child, rest) = self.slab.pop_child(siblings);
            if !self.slab.release(child, 1, &mut self.unwind) {
                self.tasks.extend(rest.map(Task::Children));
                return self.destroy_or_spare(child);
            }
        }
    }
}
