//! The touch dispatcher.

use super::queue::Queue;
use super::state::{Lock, Task};
use crate::event::{Fault, FaultKind, Verdict};
use crate::ledger::{AnyHeld, Keeper};
use crate::op::{Callback, Id};
use crate::state::Model;

impl Model {
    /// `touch.handler`: whether the node adds a handler when it enters, and removes it when it exits.
    pub(super) fn is_touch_layer(&self, node: Id) -> bool {
        self.rules.services.dispatcher_retains && self.services.has_tied_listener(node)
    }

    /// `touch.listen`
    pub(super) fn listen(&mut self, node: Id) -> Verdict {
        self.require_alive(&[node])?;
        if self.rules.services.listen_walks && self.services.is_running(node) {
            self.require_walkable(node)?;
        }
        let is_new = !self.services.has_tied_listener(node);
        if self.rules.services.dispatcher_retains && is_new && self.services.is_running(node) {
            self.add_handler(node)?;
        }
        self.services.touches.tied.insert(node);
        Ok(())
    }

    /// `touch.fixed`
    pub(super) fn listen_fixed(&mut self, node: Id) -> Verdict {
        self.require_alive(&[node])?;
        if self.rules.services.dispatcher_retains {
            self.add_handler(node)?;
        }
        self.services.touches.fixed.insert(node);
        Ok(())
    }

    /// `touch.unlisten`
    pub(super) fn unlisten(&mut self, node: Id) -> Verdict {
        self.require_usable(&[node])?;
        self.remove_handler(node)?;
        self.services.touches.tied.remove(&node);
        self.services.touches.fixed.remove(&node);
        Ok(())
    }

    /// `touch.dispatch`, `node.pause`
    pub(crate) fn touch(&mut self, node: Id) -> Verdict {
        self.require_alive(&[node])?;
        self.require_director()?;
        let services = &self.services;
        let hears = if self.rules.services.dispatcher_retains {
            services.listed_handler(node).is_some()
        } else {
            // `scene.camera`
            let needs_camera = self.rules.services.touch_needs_camera;
            let is_seen = services
                .running_scene()
                .is_some_and(|scene| !needs_camera || !services.has_lost_camera(scene));
            let is_active =
                services.has_tied_listener(node) && services.is_running(node) && is_seen;
            is_active || services.has_fixed_listener(node)
        };
        if hears {
            self.services.touches.leaving = Some(Queue::default());
            self.schedule([Task::RunLines(node, Callback::Touch), Task::EndDispatch]);
        }
        Ok(())
    }

    pub(super) fn end_dispatch(&mut self) {
        let leaving = self.services.touches.leaving.take().unwrap_or_default();
        self.schedule(leaving.iter().map(Task::RemoveHandler));
    }

    /// `touch.handler`, `register.twice`
    pub(super) fn add_handler(&mut self, node: Id) -> Verdict {
        self.require_unlocked(Lock::Handlers)?;
        let touches = &self.services.touches;
        let is_leaving = touches.leaving.as_ref().is_some_and(|leaving| leaving.contains(node));
        if touches.delegates.contains(node) && !is_leaving {
            return Err(Fault::on(node, FaultKind::Twice));
        }
        let number = match self.ledger.keepers(node).next_back() {
            Some(Keeper::Handler(highest)) => highest + 1,
            Some(_) | None => 0,
        };
        self.hold(Keeper::Handler(number), node)?;
        self.autorelease_helper(AnyHeld::Handler(node, number));
        let touches = &mut self.services.touches;
        if let Some(leaving) = &mut touches.leaving
            && is_leaving
        {
            // The old handler stays, and the new one only waits for the drain.
            leaving.remove(node);
        } else {
            touches.delegates.push(node);
            touches.handlers.insert(node, number);
        }
        Ok(())
    }

    /// `touch.handler`
    pub(super) fn remove_handler(&mut self, node: Id) -> Verdict {
        if self.services.listed_handler(node).is_none() {
            return Ok(());
        }
        self.require_unlocked(Lock::Handlers)?;
        if let Some(leaving) = &mut self.services.touches.leaving {
            leaving.push(node);
        } else {
            self.lock(Lock::Handlers);
            self.unlist_handler(node);
        }
        Ok(())
    }

    fn unlist_handler(&mut self, node: Id) {
        self.services.touches.delegates.remove(node);
        if let Some(number) = self.services.touches.handlers.remove(&node) {
            self.release_handler(node, number);
        }
    }

    /// `touch.handler`: the pool or the dispatcher lets go of a handler, which dies with the second.
    pub(crate) fn release_handler(&mut self, node: Id, number: u32) {
        let is_pooled = self.ledger.references(AnyHeld::Handler(node, number)).next().is_some();
        if !is_pooled && self.services.listed_handler(node) != Some(number) {
            self.release_soon(Keeper::Handler(number), node);
        }
    }

    /// `scene.quit`
    pub(super) fn remove_all_listeners(&mut self) {
        if let Some(oldest) = self.services.touches.delegates.first() {
            self.schedule([Task::RemoveAllListeners]);
            self.unlist_handler(oldest);
        } else {
            self.services.touches.fixed.clear();
        }
    }
}
