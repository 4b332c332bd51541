//! The steps that the services schedule.

use super::state::{Cleanup, Pass};
use crate::event::Verdict;
use crate::step::Step;
use crate::{Callback, Holder, Id, Model, Time};

/// Work that a service has yet to do in the running operation.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Task {
    RunLines(Id, Callback),

    /// Parent, child.
    EnterChild(Id, Id),
    /// Parent, child, and when it was added.
    ExitChild(Id, Id, Time, Cleanup),
    ExitChildren(Id, Cleanup),
    Enter(Id),
    EnterWithParent(Id),
    FinishEnter(Id),
    Exit(Id),
    /// Parent, child.
    ExitIfParentRuns(Id, Id),
    Cleanup(Id),
    Unparent(Id),
    Walk(Id, fn(Id) -> Task),

    ExitNextScene,
    CleanUpNextScene,
    ReplaceTop(Id),
    FinishPop,
    Switch,
    CleanUpOldScene(Id),
    EnterNextScene,
    LeaveLastScene,
    ReleaseStack,
    FinishQuit,

    /// The turn of the first target that was taken at this time or later.
    BeginTurn(Time),
    StepNextAction,
    FinishAction(Time),
    EndTurn(Time),
    StopActions(Id),
    ReleaseActions(Id),
    ReleaseTarget(Id),

    Unschedule(Id),
    BeginPass(Pass),
    ContinuePass(Pass),
    EndTick,

    AddHandler(Id),
    RemoveHandler(Id),
    EndDispatch,
    RemoveAllListeners,
}

impl From<Task> for Step {
    fn from(task: Task) -> Step {
        Step::Service(task)
    }
}

impl Model {
    pub(crate) fn task(&mut self, task: Task) -> Verdict {
        match task {
            Task::RunLines(owner, callback) => self.call_back(owner, callback),

            Task::EnterChild(parent, child) => self.enter_child(parent, child),
            Task::ExitChild(parent, child, time, cleanup) => {
                self.exit_child(parent, child, time, cleanup)
            }
            Task::ExitChildren(parent, cleanup) => self.exit_children(parent, cleanup),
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
            Task::FinishAction(time) => self.finish_action(time),
            Task::EndTurn(time) => self.end_turn(time),
            Task::StopActions(node) => self.stop_actions(node)?,
            Task::ReleaseActions(target) => self.release_actions(target),
            Task::ReleaseTarget(target) => self.release_target(target),

            Task::Unschedule(node) => self.unschedule(node)?,
            Task::BeginPass(pass) => self.begin_pass(pass),
            Task::ContinuePass(pass) => self.continue_pass(pass),
            Task::EndTick => self.services.updates.is_ticking = false,

            Task::AddHandler(node) => self.add_handler(node)?,
            Task::RemoveHandler(node) => self.remove_handler(node)?,
            Task::EndDispatch => self.end_dispatch(),
            Task::RemoveAllListeners => self.remove_all_listeners(),
        }
        Ok(())
    }

    pub(super) fn call_back(&mut self, owner: Id, callback: Callback) {
        let waiting = self.services.waiting.get_mut(&owner);
        let lines = waiting.and_then(|waiting| waiting.remove(&callback));
        self.run_lines(callback, owner, lines.unwrap_or_default());
    }

    /// Schedules the release of `holder`'s reference to `id`, if it has one.
    pub(super) fn release_soon(&mut self, holder: Holder, id: Id) {
        if let Some(time) = self.ledger().first(holder, id) {
            self.schedule([Step::LetGo(holder, time)]);
        }
    }
}
