//! The action manager.

use super::state::{Lock, Task, Turn};
use crate::event::{Activity, Event, Fault, FaultKind, Verdict};
use crate::ledger::Order;
use crate::ledger::{Keeper, Time};
use crate::op::{Callback, Id};
use crate::state::{Model, Step};
use std::num::NonZeroU32;

impl Model {
    pub(super) fn is_target(&self, node: Id) -> bool {
        self.ledger.first(Keeper::Targets, node).is_some()
    }

    fn target_of(&self, action: Id) -> Option<Id> {
        let keeper = self.ledger.keepers_from(action, Keeper::Actions(Id(0))).next();
        let Some(Keeper::Actions(target)) = keeper else { return None };
        Some(target)
    }

    fn turn(&mut self) -> &mut Turn {
        self.services.actions.turn.as_mut().expect("actions step only in their target's turn")
    }

    /// `action.run`, `action.running`
    pub(super) fn run_action(
        &mut self,
        node: Id,
        action: Id,
        steps: Option<NonZeroU32>,
    ) -> Verdict {
        self.require_alive(&[node, action])?;
        if self.target_of(action).is_some() {
            return Err(Fault::on(action, FaultKind::ActionRunning));
        }
        if self.rules.services.releases_listed_target {
            self.require_unlocked(Lock::Actions(node))?;
        }
        self.require_room(action)?;
        if !self.is_target(node) {
            self.hold(Keeper::Targets, node)?;
            if !self.services.is_running(node) {
                self.services.actions.paused.insert(node);
            }
        }
        if let Some(steps) = steps {
            self.services.actions.steps_left.insert(action, steps);
        }
        self.schedule([Task::Hold(Keeper::Actions(node), action)]);
        Ok(())
    }

    /// `action.stop`
    pub(super) fn stop_actions(&mut self, node: Id) -> Verdict {
        if !self.is_target(node) {
            // `action.drop`: in Axmol a dying node may still have its actions.
            if self.ledger.kept(Keeper::Actions(node)).next().is_some() {
                self.require_unlocked(Lock::Actions(node))?;
                self.schedule([Task::ReleaseActions(node)]);
            }
            return Ok(());
        }
        self.require_unlocked(Lock::Actions(node))?;
        self.require_unlocked(Lock::Targets)?;
        let Some(turn) = self.services.actions.turn.filter(|turn| turn.target == node) else {
            // The node's destructor would find it listed, and release it again.
            if self.rules.services.releases_listed_target {
                self.keep_busy(node);
            }
            self.schedule([Task::ReleaseActions(node), Task::ReleaseTarget(node)]);
            return Ok(());
        };
        // `action.protected`
        if let Some(action) = turn.stepping {
            self.hold(Keeper::Stepping, action)?;
        }
        *self.turn() = Turn { skip: turn.index, stepping: None, ..turn };
        self.schedule([Task::ReleaseActions(node)]);
        Ok(())
    }

    pub(super) fn release_actions(&mut self, target: Id) {
        self.lock(Lock::Actions(target));
        self.schedule([Task::ReleaseNextAction(target)]);
    }

    pub(super) fn release_next_action(&mut self, target: Id) -> Verdict {
        let order = self.rules.services.stop_order;
        let Some(time) = self.next_to_release(Keeper::Actions(target), order, Time::MAX) else {
            return Ok(());
        };
        self.schedule([Task::ReleaseNextAction(target)]);
        self.release_action(target, time)
    }

    fn release_action(&mut self, target: Id, time: Time) -> Verdict {
        if let Some((_, action)) = self.ledger.since(Keeper::Actions(target), time).next() {
            self.services.actions.steps_left.remove(&action);
        }
        self.let_go(Keeper::Actions(target), time)
    }

    pub(super) fn release_target(&mut self, target: Id) -> Verdict {
        self.services.actions.paused.remove(&target);
        let time = self.ledger.first(Keeper::Targets, target).expect("a lock keeps it a target");
        self.let_go(Keeper::Targets, time)
    }

    /// `action.step`, `node.pause`
    pub(super) fn begin_turn(&mut self, from: Time) {
        let Some((time, target)) = self.ledger.since(Keeper::Targets, from).next() else { return };
        self.services.actions.turn =
            Some(Turn { target, index: 0, from: 0, skip: 0, stepping: None });
        self.journal.push(Event::Began(Activity::Turn(target)));
        self.schedule([Task::EndTurn(time)]);
        if !self.services.actions.paused.contains(&target) {
            self.schedule([Task::StepNextAction]);
        }
    }

    /// `action.step`
    pub(super) fn step_next_action(&mut self) {
        let turn = *self.turn();
        let next = self.ledger.since(Keeper::Actions(turn.target), turn.from).nth(turn.skip);
        let Some((time, action)) = next else { return };
        *self.turn() = Turn { index: turn.index + 1, from: time + 1, skip: 0, ..turn };
        self.schedule([Task::StepNextAction]);
        let Some(steps_left) = self.services.actions.steps_left.get_mut(&action) else { return };
        if let Some(fewer) = NonZeroU32::new(steps_left.get() - 1) {
            *steps_left = fewer;
        } else {
            self.turn().stepping = Some(action);
            self.schedule([Task::RunLines(action, Callback::Done), Task::FinishAction(time)]);
        }
    }

    /// `action.done`, or `action.protected` if its own lines stopped it.
    pub(super) fn finish_action(&mut self, time: Time) -> Verdict {
        if self.turn().stepping.take().is_none() {
            self.schedule([Task::ReleaseAll(Keeper::Stepping, Order::OldestFirst)]);
            return Ok(());
        }
        self.turn().index -= 1;
        let target = self.turn().target;
        self.lock(Lock::Actions(target));
        self.release_action(target, time)
    }

    /// `action.done`, `action.drop`
    pub(super) fn end_turn(&mut self, time: Time) {
        let (target, rules) = (self.turn().target, self.rules.services);
        self.services.actions.turn = None;
        // The engine fetches the next target now, and so misses one that is added after the last.
        if self.ledger.since(Keeper::Targets, time + 1).next().is_some() {
            self.schedule([Task::BeginTurn(time + 1)]);
        }
        self.schedule([Step::End(Activity::Turn(target))]);
        let is_idle = self.ledger.kept(Keeper::Actions(target)).next().is_none();
        let is_alone = rules.drops_lone_targets && self.count(target) == 1;
        if is_idle || is_alone {
            let (actions, itself) = (Task::ReleaseActions(target), Task::ReleaseTarget(target));
            self.lock(Lock::Targets);
            self.schedule(if rules.releases_listed_target {
                [itself, actions]
            } else {
                [actions, itself]
            });
        }
    }
}
