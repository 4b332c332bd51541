//! The action manager.

use super::state::Turn;
use super::task::Task;
use crate::busy::Lock;
use crate::event::Verdict;
use crate::step::Step;
use crate::{
    Activity, Callback, Event, Fault, FaultKind, Held, Holder, Id, Model, Order, Rule, Time,
};
use std::num::NonZeroU32;

impl Model {
    pub(super) fn is_target(&self, node: Id) -> bool {
        self.ledger().first(Holder::Targets, node).is_some()
    }

    fn is_running_action(&self, action: Id) -> bool {
        let mut holders = self.ledger().holders_from(Held::Object(action), Holder::Actions(Id(0)));
        matches!(holders.next(), Some((Holder::Actions(_), _)))
    }

    fn turn(&mut self) -> &mut Turn {
        self.services.actions.turn.as_mut().expect("actions step only in their target's turn")
    }

    pub(super) fn run_action(
        &mut self,
        node: Id,
        action: Id,
        steps: Option<NonZeroU32>,
    ) -> Verdict {
        self.require_alive(node)?;
        self.require_alive(action)?;
        Fault::on(action, FaultKind::ActionRunning).unless(!self.is_running_action(action))?;
        if self.rules.services.releases_listed_target {
            self.require_unlocked(Lock::Holder(Holder::Actions(node)))?;
        }
        self.require_room(action)?;
        if !self.is_target(node) {
            self.hold(Holder::Targets, node)?;
            if !self.services.is_running(node) {
                self.services.actions.paused.insert(node);
            }
        }
        if let Some(steps) = steps {
            self.services.actions.steps_left.insert(action, steps);
        }
        self.cite(Rule::ActionRun);
        self.schedule([Step::Hold(Holder::Actions(node), action)]);
        Ok(())
    }

    pub(super) fn stop_actions(&mut self, node: Id) -> Verdict {
        if !self.is_target(node) {
            // `action.drop`: in Axmol a dying node may still have its actions.
            if self.ledger().holds_any(Holder::Actions(node)) {
                self.require_unlocked(Lock::Holder(Holder::Actions(node)))?;
                self.schedule([Task::ReleaseActions(node)]);
            }
            return Ok(());
        }
        self.require_unlocked(Lock::Holder(Holder::Actions(node)))?;
        self.require_unlocked(Lock::Holder(Holder::Targets))?;
        self.cite(Rule::ActionStop);
        let Some(turn) = self.services.actions.turn.filter(|turn| turn.target == node) else {
            // The node's destructor would find it listed, and release it again.
            if self.rules.services.releases_listed_target {
                self.lock(Lock::Object(node));
            }
            self.schedule([Task::ReleaseActions(node), Task::ReleaseTarget(node)]);
            return Ok(());
        };
        self.cite(Rule::ActionProtected);
        if let Some(action) = turn.stepping {
            self.hold(Holder::Stepping, action)?;
        }
        *self.turn() = Turn { skip: turn.index, stepping: None, ..turn };
        self.schedule([Task::ReleaseActions(node)]);
        Ok(())
    }

    pub(super) fn release_actions(&mut self, target: Id) {
        self.lock(Lock::Holder(Holder::Actions(target)));
        self.schedule([Step::ReleaseAll(Holder::Actions(target), self.rules.services.stop_order)]);
    }

    pub(super) fn release_target(&mut self, target: Id) {
        self.services.actions.paused.remove(&target);
        let time = self.ledger().first(Holder::Targets, target).expect("a lock keeps it a target");
        self.let_go(Holder::Targets, time);
    }

    pub(super) fn begin_turn(&mut self, from: Time) {
        let Some((time, target)) = self.ledger().since(Holder::Targets, from).next() else {
            return;
        };
        self.services.actions.turn =
            Some(Turn { target, index: 0, from: 0, skip: 0, stepping: None });
        self.books.events.push(Event::Began(Activity::Turn(target)));
        self.schedule([Task::EndTurn(time)]);
        if self.services.actions.paused.contains(&target) {
            self.cite(Rule::NodePause);
        } else {
            self.cite(Rule::ActionStep);
            self.schedule([Task::StepNextAction]);
        }
    }

    pub(super) fn step_next_action(&mut self) {
        let turn = *self.turn();
        let next = self.ledger().since(Holder::Actions(turn.target), turn.from).nth(turn.skip);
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

    /// An action that its own lines stopped was only held for this step.
    pub(super) fn finish_action(&mut self, time: Time) {
        if self.turn().stepping.take().is_none() {
            return self.schedule([Step::ReleaseAll(Holder::Stepping, Order::OldestFirst)]);
        }
        self.cite(Rule::ActionDone);
        self.turn().index -= 1;
        let target = self.turn().target;
        self.lock(Lock::Holder(Holder::Actions(target)));
        self.let_go(Holder::Actions(target), time);
    }

    pub(super) fn end_turn(&mut self, time: Time) {
        let (target, rules) = (self.turn().target, self.rules.services);
        self.services.actions.turn = None;
        // The engine fetches the next target now, and so misses one that is added after the last.
        if self.ledger().since(Holder::Targets, time + 1).next().is_some() {
            self.schedule([Task::BeginTurn(time + 1)]);
        }
        self.schedule([Step::End(Activity::Turn(target))]);
        let is_idle = !self.ledger().holds_any(Holder::Actions(target));
        let is_alone = rules.drops_lone_targets && self.count(target) == 1;
        self.cite_if(is_alone && !is_idle, Rule::ActionDrop);
        if is_idle || is_alone {
            let (actions, itself) = (Task::ReleaseActions(target), Task::ReleaseTarget(target));
            self.lock(Lock::Holder(Holder::Targets));
            self.schedule(if rules.releases_listed_target {
                [itself, actions]
            } else {
                [actions, itself]
            });
        }
    }
}
