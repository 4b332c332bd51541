//! The calls that the services answer.

use super::state::Cleanup;
use crate::busy::Lock;
use crate::event::Verdict;
use crate::{Id, Model, Rule};
use std::num::NonZeroU32;

/// A call that one of the engine's services answers, open to a program and to a callback alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    /// `runWithScene`
    RunScene(Id),
    /// `replaceScene`
    ReplaceScene(Id),
    /// `pushScene`
    PushScene(Id),
    /// `popScene`
    PopScene,
    /// [`Op::RemoveChild`](crate::Op::RemoveChild) without cleanup.
    RemoveChildNoCleanup(Id, Id),
    /// [`Op::RemoveChildren`](crate::Op::RemoveChildren) without cleanup.
    RemoveChildrenNoCleanup(Id),
    /// [`Op::RemoveFromParent`](crate::Op::RemoveFromParent) without cleanup.
    RemoveFromParentNoCleanup(Id),
    /// Node, action, and the step in which the action is done, if it ever is.
    RunAction(Id, Id, Option<NonZeroU32>),
    /// `stopAllActions`
    StopActions(Id),
    /// `scheduleUpdate`
    Schedule(Id),
    /// `unscheduleUpdate`
    Unschedule(Id),
    /// Add a touch listener that is tied to this node.
    Listen(Id),
    /// Add a touch listener of fixed priority that points at this node.
    ListenFixed(Id),
    /// Remove this node's listeners.
    Unlisten(Id),
}

impl Model {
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
                self.require_usable(node)?;
                self.stop_actions(node)
            }
            Service::Schedule(node) => self.schedule_update(node),
            Service::Unschedule(node) => {
                self.require_usable(node)?;
                // The node's method goes on after the scheduler's release.
                self.lock(Lock::Object(node));
                let was_scheduled = self.services.is_scheduled(node);
                self.unschedule(node)?;
                self.cite_if(was_scheduled, Rule::UpdateUnschedule);
                Ok(())
            }
            Service::Listen(node) => self.listen(node),
            Service::ListenFixed(node) => self.listen_fixed(node),
            Service::Unlisten(node) => self.unlisten(node),
        }
    }
}
