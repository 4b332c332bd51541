//! The Director: its stack of scenes and its end.

use super::state::{Cleanup, Pass, Phase};
use super::task::Task;
use crate::busy::Lock;
use crate::event::Verdict;
use crate::step::Step;
use crate::{Activity, Fault, FaultKind, Holder, Id, Model, Order, Rule, Time};

/// `scene.state`
const WRONG_STATE: Fault = Fault(FaultKind::SceneState, None);

impl Model {
    pub(super) fn require_director(&self) -> Verdict {
        WRONG_STATE.unless(self.services.director.phase != Phase::Over)
    }

    /// The Director is there, and its stack may change.
    fn require_stack(&self) -> Verdict {
        self.require_director()?;
        self.require_unlocked(Lock::Holder(Holder::Stack))
    }

    /// When the stack took its top scene.
    fn top(&self) -> Result<Time, Fault> {
        let top = self.ledger().pick(Holder::Stack, Order::NewestFirst, Time::MAX);
        top.map(|(time, _)| time).ok_or(WRONG_STATE)
    }

    pub(super) fn run_scene(&mut self, scene: Id) -> Verdict {
        self.require_alive(scene)?;
        WRONG_STATE.unless(self.services.director.running.is_none())?;
        self.stack_scene(scene, Rule::SceneRun)
    }

    pub(super) fn push_scene(&mut self, scene: Id) -> Verdict {
        self.require_alive(scene)?;
        self.stack_scene(scene, Rule::ScenePush)
    }

    fn stack_scene(&mut self, scene: Id, rule: Rule) -> Verdict {
        self.require_stack()?;
        self.hold(Holder::Stack, scene)?;
        self.cite(rule);
        self.services.director.scenes.insert(scene);
        self.services.director.next = Some(scene);
        self.services.director.cleans_up = false;
        Ok(())
    }

    pub(super) fn replace_scene(&mut self, scene: Id) -> Verdict {
        self.require_alive(scene)?;
        self.require_stack()?;
        let (rules, next) = (self.rules.services, self.services.director.next);
        if self.services.director.running.is_none() {
            WRONG_STATE.unless(rules.replace_starts)?;
            return self.stack_scene(scene, Rule::SceneReplace);
        }
        self.top()?;
        if !rules.replace_cleans_up {
            return self.replace_top(scene);
        }
        match next {
            Some(next) if next == scene && rules.replace_skips_waiting => return Ok(()),
            // `pop-scene` is releasing it.
            Some(next) if !self.is_alive(next) => return Err(Fault(FaultKind::HolderBusy, None)),
            Some(next) => {
                self.require_walkable(next)?;
                // `scene.camera`: a list that is being emptied may still show the dead camera.
                if self.services.has_lost_camera(next)
                    && self.releasing.contains_key(&Holder::Children(next))
                {
                    return Err(Fault::on(next, FaultKind::HolderBusy));
                }
            }
            None => {}
        }
        self.require_room(scene)?;
        self.lock(Lock::Object(scene));
        self.schedule([Task::ExitNextScene, Task::CleanUpNextScene, Task::ReplaceTop(scene)]);
        Ok(())
    }

    pub(super) fn exit_next_scene(&mut self) {
        if let Some(next) = self.services.director.next
            && self.services.is_running(next)
        {
            self.exit(next);
        }
    }

    pub(super) fn clean_up_next_scene(&mut self) {
        if let Some(next) = self.services.director.next {
            self.clean_up(next);
        }
    }

    pub(super) fn replace_top(&mut self, scene: Id) -> Verdict {
        let release = Step::LetGo(Holder::Stack, self.top()?);
        let retain = Step::Hold(Holder::Stack, scene);
        self.require_room(scene)?;
        self.cite(Rule::SceneReplace);
        self.services.director.scenes.insert(scene);
        self.services.director.next = Some(scene);
        self.services.director.cleans_up = true;
        self.lock(Lock::Holder(Holder::Stack));
        let releases_first = self.rules.services.replace_cleans_up;
        self.schedule(if releases_first { [release, retain] } else { [retain, release] });
        Ok(())
    }

    pub(super) fn pop_scene(&mut self) -> Verdict {
        self.require_stack()?;
        self.services.director.running.ok_or(WRONG_STATE)?;
        let top = self.top()?;
        self.cite(Rule::ScenePop);
        self.schedule([Task::FinishPop]);
        // The stack is a container like any other.
        if self.rules.erase_is_busy {
            self.lock(Lock::Holder(Holder::Stack));
        }
        self.let_go(Holder::Stack, top);
        Ok(())
    }

    pub(super) fn finish_pop(&mut self) {
        let below = self.ledger().objects(Holder::Stack).next_back();
        let director = &mut self.services.director;
        if let Some(below) = below {
            director.next = Some(below);
            director.cleans_up = true;
        } else {
            director.phase = director.phase.max(Phase::LastScenePopped);
        }
    }

    pub(super) fn switch(&mut self) {
        if self.services.director.next.is_none() {
            return;
        }
        let director = &mut self.services.director;
        let old = director.running;
        if self.rules.services.switch_takes_next_first {
            director.running = director.next.take();
        }
        self.cite(Rule::SceneSwitch);
        self.begin(Activity::Switch);
        self.schedule([Task::EnterNextScene]);
        if let Some(old) = old {
            self.release_soon(Holder::RunningScene, old);
            self.schedule([Task::Exit(old), Task::CleanUpOldScene(old)]);
        }
    }

    pub(super) fn clean_up_old_scene(&mut self, old: Id) {
        if self.services.director.cleans_up {
            self.clean_up(old);
        }
    }

    /// The next scene is dead if the stack has let go of it since it began to wait.
    pub(super) fn enter_next_scene(&mut self) -> Verdict {
        let director = &mut self.services.director;
        let taken = director.running.take();
        let takes_first = self.rules.services.switch_takes_next_first;
        let Some(next) = (if takes_first { taken } else { director.next.take() }) else {
            return Ok(());
        };
        self.hold(Holder::RunningScene, next)?;
        self.services.director.running = Some(next);
        self.schedule([Task::Enter(next)]);
        Ok(())
    }

    /// Only the removal with cleanup puts a scene's camera back, or tries to.
    pub(super) fn require_camera(&self, node: Id, cleanup: Cleanup) -> Verdict {
        let is_lost =
            self.services.has_lost_camera(node) && self.services.director.scenes.contains(&node);
        Fault::on(node, FaultKind::Camera).unless(cleanup == Cleanup::Without || !is_lost)
    }

    pub(super) fn remove_camera(&mut self, node: Id, cleanup: Cleanup) {
        if cleanup == Cleanup::Without && self.rules.services.scene_has_camera {
            self.services.director.without_camera.insert(node);
        } else {
            self.services.director.without_camera.remove(&node);
        }
    }

    pub(crate) fn quit(&mut self) -> Verdict {
        self.require_director()?;
        self.services.in_use = true;
        self.services.director.phase = Phase::Quitting;
        self.cite(Rule::SceneQuit);
        self.begin(Activity::Quit);
        self.schedule([Task::FinishQuit]);
        if self.rules.services.quit_drains {
            self.drain();
        }
        self.schedule([Task::ReleaseStack]);
        let (updates, listeners) = (Task::BeginPass(Pass::Clear), Task::RemoveAllListeners);
        self.schedule(if self.rules.services.quit_unschedules_first {
            [updates, listeners, Task::LeaveLastScene]
        } else {
            [Task::LeaveLastScene, updates, listeners]
        });
        Ok(())
    }

    pub(super) fn leave_last_scene(&mut self) {
        if let Some(scene) = self.services.director.running {
            self.release_soon(Holder::RunningScene, scene);
            self.schedule([Task::Exit(scene), Task::Cleanup(scene)]);
        }
    }

    pub(super) fn release_stack(&mut self) {
        self.services.director.running = None;
        self.services.director.next = None;
        let order = self.rules.services.quit_order;
        // From the top, each scene leaves the stack before it is released.
        if order == Order::OldestFirst {
            self.lock(Lock::Holder(Holder::Stack));
        }
        self.schedule([Step::ReleaseAll(Holder::Stack, order)]);
    }

    pub(super) fn finish_quit(&mut self) {
        self.services.director.next = None;
        self.services.director.phase = Phase::Over;
    }
}
