//! Running nodes: `onEnter`, `onExit` and cleanup.

use super::state::{Cleanup, Lock, Task};
use crate::event::{Activity, Fault, FaultKind, Verdict};
use crate::ledger::{Holder, Keeper, Time};
use crate::op::{Callback, Id};
use crate::state::Model;

impl Model {
    /// `destroy.running`
    pub(crate) fn require_not_running(&self, id: Id) -> Verdict {
        if self.services.is_running(id) {
            return Err(Fault::on(id, FaultKind::Running));
        }
        Ok(())
    }

    /// `holder.busy`, for `add-child`.
    pub(crate) fn require_enterable(&self, parent: Id, child: Id) -> Verdict {
        if self.services.is_running(parent) { self.require_walkable(child) } else { Ok(()) }
    }

    /// `node.add`
    pub(crate) fn welcome(&mut self, parent: Id, child: Id) {
        if self.services.is_running(parent) {
            self.keep_busy(parent);
            self.schedule([Task::Enter(child)]);
        }
    }

    /// `node.enter`
    pub(super) fn enter(&mut self, node: Id) -> Verdict {
        // A dying child is still listed, and would end its destruction as a running node.
        if !self.is_alive(node) {
            return Err(Fault::on(node, FaultKind::Running));
        }
        self.keep_busy(node);
        self.begin(Activity::Enter(node));
        if self.rules.services.runs_before_children {
            self.services.running.insert(node);
        }
        self.schedule([
            Task::Walk(node, Task::EnterWithParent),
            Task::FinishEnter(node),
            Task::RunLines(node, Callback::Enter),
        ]);
        if self.is_touch_layer(node) {
            self.schedule([Task::AddHandler(node)]);
        }
        Ok(())
    }

    /// `node.enter`
    pub(super) fn enter_with_parent(&mut self, node: Id) -> Verdict {
        if self.rules.services.runs_before_children && self.services.is_running(node) {
            return Ok(());
        }
        self.enter(node)
    }

    /// `node.enter`, `node.pause`
    pub(super) fn finish_enter(&mut self, node: Id) {
        self.services.actions.paused.remove(&node);
        self.services.updates.paused.remove(&node);
        if !self.rules.services.runs_before_children {
            self.services.running.insert(node);
        }
    }

    /// `node.exit`, `node.pause`
    pub(super) fn exit(&mut self, node: Id) {
        self.keep_busy(node);
        self.begin(Activity::Exit(node));
        if self.is_target(node) {
            self.services.actions.paused.insert(node);
        }
        if self.services.updates.entries.contains(node) {
            self.services.updates.paused.insert(node);
        }
        self.services.running.remove(&node);
        self.schedule([Task::Walk(node, Task::Exit), Task::RunLines(node, Callback::Exit)]);
        if self.is_touch_layer(node) {
            self.schedule([Task::RemoveHandler(node)]);
        }
    }

    /// `node.remove`
    pub(super) fn exit_if_parent_runs(&mut self, parent: Id, child: Id) {
        if self.services.is_running(parent) {
            self.exit(child);
        }
    }

    /// `node.cleanup`
    pub(super) fn clean_up(&mut self, node: Id) {
        let has_targets = self.ledger.kept(Keeper::Targets).next().is_some();
        let has_updates = self.services.updates.entries.first().is_some();
        let unlistens = self.rules.services.cleanup_unlistens;
        if has_targets || has_updates || unlistens && !self.services.touches.tied.is_empty() {
            if unlistens {
                self.services.touches.tied.remove(&node);
            }
            self.keep_busy(node);
            self.begin(Activity::Cleanup(node));
            self.schedule([
                Task::StopActions(node),
                Task::Unschedule(node),
                Task::Walk(node, Task::Cleanup),
            ]);
        }
    }

    /// `node.walk`: visits the children that the engine lists, of which one may be dying.
    pub(super) fn walk(&mut self, parent: Id, visit: fn(Id) -> Task) -> Verdict {
        // `tree.cycle`: only a callback's line can bring a sound walk back to a node.
        let descent = Lock::Descent(parent, self.lines_run);
        self.require_unlocked(descent).map_err(|_| Fault::on(parent, FaultKind::Cycle))?;
        self.lock(descent);
        let list = Holder::Children(parent);
        let dying = self.releasing.get(&list).and_then(|releasing| releasing.first);
        let mut children: Vec<_> = self.ledger.since(list, 0).chain(dying).collect();
        children.sort_unstable();
        self.lock(Lock::Walk(list));
        self.schedule(children.into_iter().map(|(_, child)| visit(child)));
        Ok(())
    }

    /// Whether removing a child of `parent` calls anything on the child's descendants.
    pub(crate) fn removal_walks(&self, parent: Id, cleanup: Cleanup) -> bool {
        cleanup == Cleanup::With || self.services.is_running(parent)
    }

    /// `node.remove`: no removal from `parent` is under way that would be upset by removing the
    /// child that it took at `time`, or all of them.
    pub(crate) fn require_removable(&self, parent: Id, time: Option<Time>) -> Verdict {
        let (first, last) = match time {
            Some(time) if self.rules.services.removes_by_stale_index => (time, Time::MAX),
            Some(time) => (time, time),
            None => (0, Time::MAX),
        };
        let upset = Lock::Removal(parent, first)..=Lock::Removal(parent, last);
        self.services.locks.range(upset).try_for_each(|(&lock, _)| self.require_unlocked(lock))
    }

    /// `node.remove`: what comes before one child loses its parent.
    pub(crate) fn see_off(&mut self, parent: Id, child: Id, time: Time, cleanup: Cleanup) {
        if self.services.in_use {
            self.lock(Lock::Removal(parent, time));
            self.schedule(farewell(parent, child, cleanup));
        }
    }

    /// `node.remove`: the same for each child in turn, which then loses its parent.
    pub(crate) fn see_all_off(&mut self, parent: Id, cleanup: Cleanup) {
        let children: Vec<Id> = self.ledger.objects(Holder::Children(parent)).collect();
        let leave = |child| farewell(parent, child, cleanup).chain([Task::Unparent(child)]);
        self.lock(Lock::Walk(Holder::Children(parent)));
        self.schedule(children.into_iter().flat_map(leave));
    }
}

fn farewell(parent: Id, child: Id, cleanup: Cleanup) -> impl Iterator<Item = Task> {
    let cleanup = (cleanup == Cleanup::With).then_some(Task::Cleanup(child));
    [Task::ExitIfParentRuns(parent, child)].into_iter().chain(cleanup)
}
