//! From a call or a task to its rule, and what all the services share.

use super::state::{Cleanup, Lock, Task};
use crate::event::{Fault, FaultKind, Verdict};
use crate::ledger::Order;
use crate::ledger::{Keeper, Time};
use crate::op::{Callback, Id, Service};
use crate::state::{Model, Step};

impl Model {
    /// `fault.refused`: every call makes its checks before it changes anything.
    pub(crate) fn service(&mut self, call: Service) -> Verdict {
        self.services.in_use = true;
        match call {
            Service::RunScene(scene) => self.run_scene(scene),
            Service::ReplaceScene(scene) => self.replace_scene(scene),
            Service::PushScene(scene) => self.push_scene(scene),
            Service::PopScene => self.pop_scene(),
            Service::RemoveChildNoCleanup(parent, child) => {
                self.remove_child(parent, child, Cleanup::Without)
            }
            Service::RemoveChildrenNoCleanup(parent) => {
                self.remove_children(parent, Cleanup::Without)
            }
            Service::RemoveFromParentNoCleanup(child) => {
                self.remove_from_parent(child, Cleanup::Without)
            }
            Service::RunAction(node, action, steps) => self.run_action(node, action, steps),
            Service::StopActions(node) => {
                self.require_usable(&[node])?;
                self.stop_actions(node)
            }
            Service::Schedule(node) => self.schedule_update(node),
            Service::Unschedule(node) => {
                self.require_usable(&[node])?;
                // `update.unschedule`: the node's method goes on after the scheduler's release.
                self.keep_busy(node);
                self.unschedule(node)
            }
            Service::Listen(node) => self.listen(node),
            Service::ListenFixed(node) => self.listen_fixed(node),
            Service::Unlisten(node) => self.unlisten(node),
            Service::Set(owner, field, value) => self.set(owner, field, value),
            Service::Put(map, key, value) => self.put(map, key, value),
            Service::EraseKey(map, key) => self.erase_key(map, key),
            Service::PurgeUnused(cache) => self.purge_unused(cache),
        }
    }

    pub(crate) fn task(&mut self, task: Task) -> Verdict {
        match task {
            Task::Hold(keeper, id) => self.hold(keeper, id)?,
            Task::ReleaseAll(keeper, order) => self.release_all(keeper, order)?,
            Task::RunLines(owner, callback) => self.call_back(owner, callback),
            Task::Unlock(lock) => self.unlock(lock),
            Task::Forget(id) => self.forget(id),

            Task::Enter(node) => self.enter(node)?,
            Task::EnterWithParent(node) => self.enter_with_parent(node)?,
            Task::FinishEnter(node) => self.finish_enter(node),
            Task::Exit(node) => self.exit(node),
            Task::ExitIfParentRuns(parent, child) => self.exit_if_parent_runs(parent, child),
            Task::Cleanup(node) => self.clean_up(node),
            Task::Unparent(child) => self.clear_parent_link(child),
            Task::Walk(parent, visit) => self.walk(parent, visit)?,

            Task::ExitNextScene => self.exit_next_scene(),
            Task::CleanUpNextScene => self.clean_up_next_scene(),
            Task::ReplaceTop(scene) => self.replace_top(scene)?,
            Task::FinishPop => self.finish_pop(),
            Task::Switch => self.switch(),
            Task::CleanUpOldScene(old) => self.clean_up_old_scene(old),
            Task::EnterNextScene => self.enter_next_scene()?,
            Task::LeaveLastScene => self.leave_last_scene(),
            Task::ReleaseStack => self.release_stack(),
            Task::FinishQuit => self.finish_quit(),

            Task::BeginTurn(from) => self.begin_turn(from),
            Task::StepNextAction => self.step_next_action(),
            Task::FinishAction(time) => self.finish_action(time)?,
            Task::EndTurn(time) => self.end_turn(time),
            Task::StopActions(node) => self.stop_actions(node)?,
            Task::ReleaseActions(target) => self.release_actions(target),
            Task::ReleaseNextAction(target) => self.release_next_action(target)?,
            Task::ReleaseTarget(target) => self.release_target(target)?,

            Task::Unschedule(node) => self.unschedule(node)?,
            Task::BeginPass(pass) => self.begin_pass(pass),
            Task::ContinuePass(pass) => self.continue_pass(pass),
            Task::EndTick => self.services.updates.is_ticking = false,

            Task::AddHandler(node) => self.add_handler(node)?,
            Task::RemoveHandler(node) => self.remove_handler(node)?,
            Task::EndDispatch => self.end_dispatch(),
            Task::RemoveAllListeners => self.remove_all_listeners(),

            Task::ReleaseFields(owner) => {
                self.release_fields(owner);
                self.require_not_registered(owner)?;
            }
            Task::ReleaseKeys(map) => self.release_keys(map),
            Task::PurgeFrom(cache, from) => self.purge_from(cache, from)?,
        }
        Ok(())
    }

    /// `callback.once`
    pub(super) fn call_back(&mut self, owner: Id, callback: Callback) {
        let waiting = self.services.waiting.get_mut(&owner);
        if let Some(lines) = waiting.and_then(|waiting| waiting.remove(&callback)) {
            self.run_lines(owner, lines);
        }
    }

    fn release_all(&mut self, keeper: Keeper, order: Order) -> Verdict {
        let Some(time) = self.next_to_release(keeper, order, Time::MAX) else { return Ok(()) };
        self.schedule([Task::ReleaseAll(keeper, order)]);
        self.let_go(keeper, time)
    }

    /// Schedules the release of `keeper`'s reference to `id`, if it has one.
    pub(super) fn release_soon(&mut self, keeper: Keeper, id: Id) {
        if let Some(time) = self.ledger.first(keeper, id) {
            self.schedule([Step::LetGo(keeper.into(), time)]);
        }
    }

    /// `holder.busy`: the lock lasts until all that is scheduled after this call is done.
    pub(super) fn lock(&mut self, lock: Lock) {
        *self.services.locks.entry(lock).or_default() += 1;
        self.schedule([Task::Unlock(lock)]);
    }

    fn unlock(&mut self, lock: Lock) {
        if let Some(reasons @ 2..) = self.services.locks.remove(&lock) {
            self.services.locks.insert(lock, reasons - 1);
        }
    }

    /// `holder.busy`
    pub(crate) fn require_unlocked(&self, lock: Lock) -> Verdict {
        if !self.services.locks.contains_key(&lock) {
            return Ok(());
        }
        let owner = match lock {
            Lock::Walk(list) => list.owner(),
            Lock::Descent(id, _)
            | Lock::Removal(id, _)
            | Lock::Field(id, _)
            | Lock::Keys(id)
            | Lock::Actions(id) => Some(id),
            Lock::Targets | Lock::Stack | Lock::Handlers => None,
        };
        Err(Fault(FaultKind::HolderBusy, owner))
    }

    /// `destroy.registered`. The object is dead already, so the fault spares nothing.
    fn require_not_registered(&self, id: Id) -> Verdict {
        let (services, rules) = (&self.services, self.rules.services);
        let is_heard = services.has_fixed_listener(id) && !rules.dispatcher_retains;
        let is_updated = services.is_scheduled(id) && !rules.death_unschedules;
        if (is_heard || is_updated) && !services.has_quit() {
            return Err(Fault::on(id, FaultKind::Registered));
        }
        Ok(())
    }

    /// `destroy.members`: the node's own destructor, just before it releases the children.
    fn forget(&mut self, id: Id) {
        self.services.waiting.remove(&id);
        self.services.director.scenes.remove(&id);
        self.services.director.blind.remove(&id);
        self.services.touches.tied.remove(&id);
        self.services.touches.fixed.remove(&id);
        self.schedule([Task::ReleaseActions(id), Task::Unschedule(id)]);
    }
}
