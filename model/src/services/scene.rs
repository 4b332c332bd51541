//! The Director: its main loop, its stack of scenes, and its end.

use super::state::{Cleanup, Lock, Pass, Phase, Task};
use crate::event::{Activity, Fault, FaultKind, Verdict};
use crate::ledger::Order;
use crate::ledger::{Keeper, Time};
use crate::op::Id;
use crate::state::{Model, Step};

/// `scene.state`
const WRONG_STATE: Fault = Fault(FaultKind::SceneState, None);

impl Model {
    /// `frame.order`
    pub(crate) fn main_loop(&mut self) -> Verdict {
        self.require_director()?;
        if self.services.is_ending() {
            return self.quit();
        }
        self.schedule([Task::Switch.into(), Step::EndFrame]);
        self.tick();
        Ok(())
    }

    pub(super) fn require_director(&self) -> Verdict {
        if self.services.director.phase == Phase::Over { Err(WRONG_STATE) } else { Ok(()) }
    }

    /// The Director is there, and its stack may change.
    fn require_stack(&self) -> Verdict {
        self.require_director()?;
        self.require_unlocked(Lock::Stack)
    }

    /// When the stack took its top scene.
    fn top(&self) -> Result<Time, Fault> {
        self.next_to_release(Keeper::Stack, Order::NewestFirst, Time::MAX).ok_or(WRONG_STATE)
    }

    /// `scene.run`
    pub(super) fn run_scene(&mut self, scene: Id) -> Verdict {
        self.require_alive(&[scene])?;
        if self.services.director.running.is_some() {
            return Err(WRONG_STATE);
        }
        self.push_scene(scene)
    }

    /// `scene.push`
    pub(super) fn push_scene(&mut self, scene: Id) -> Verdict {
        self.require_alive(&[scene])?;
        self.require_stack()?;
        self.hold(Keeper::Stack, scene)?;
        self.services.director.scenes.insert(scene);
        self.services.director.next = Some(scene);
        self.services.director.cleans_up = false;
        Ok(())
    }

    /// `scene.replace`
    pub(super) fn replace_scene(&mut self, scene: Id) -> Verdict {
        self.require_alive(&[scene])?;
        self.require_stack()?;
        let (rules, next) = (self.rules.services, self.services.director.next);
        if self.services.director.running.is_none() {
            return if rules.replace_starts { self.run_scene(scene) } else { Err(WRONG_STATE) };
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
                if self.services.has_lost_camera(next) && self.releasing_parents.contains(&next) {
                    return Err(Fault::on(next, FaultKind::HolderBusy));
                }
            }
            None => {}
        }
        self.require_room(scene)?;
        self.keep_busy(scene);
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
        let release = Step::LetGo(Keeper::Stack.into(), self.top()?);
        let retain = Task::Hold(Keeper::Stack, scene).into();
        self.require_room(scene)?;
        self.services.director.scenes.insert(scene);
        self.services.director.next = Some(scene);
        self.services.director.cleans_up = true;
        self.lock(Lock::Stack);
        let releases_first = self.rules.services.replace_cleans_up;
        self.schedule(if releases_first { [release, retain] } else { [retain, release] });
        Ok(())
    }

    /// `scene.pop`
    pub(super) fn pop_scene(&mut self) -> Verdict {
        self.require_stack()?;
        self.services.director.running.ok_or(WRONG_STATE)?;
        let top = self.top()?;
        self.schedule([Task::FinishPop]);
        // The stack is a container like any other.
        if self.rules.erase_is_busy {
            self.lock(Lock::Stack);
        }
        self.let_go(Keeper::Stack, top)
    }

    pub(super) fn finish_pop(&mut self) {
        let director = &mut self.services.director;
        if let Some(below) = self.ledger.kept(Keeper::Stack).next_back() {
            director.next = Some(below);
            director.cleans_up = true;
        } else {
            director.phase = director.phase.max(Phase::LastScenePopped);
        }
    }

    /// `scene.switch`
    pub(super) fn switch(&mut self) {
        if self.services.director.next.is_none() {
            return;
        }
        let director = &mut self.services.director;
        let old = director.running;
        if self.rules.services.switch_takes_next_first {
            director.running = director.next.take();
        }
        self.begin(Activity::Switch);
        self.schedule([Task::EnterNextScene]);
        if let Some(old) = old {
            self.release_soon(Keeper::RunningScene, old);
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
        self.hold(Keeper::RunningScene, next)?;
        self.services.director.running = Some(next);
        self.schedule([Task::Enter(next)]);
        Ok(())
    }

    /// `scene.camera`: only the removal with cleanup puts the camera back, or tries to.
    pub(crate) fn remove_camera(&mut self, node: Id, cleanup: Cleanup) -> Verdict {
        let director = &mut self.services.director;
        if cleanup == Cleanup::Without && self.rules.services.scene_has_camera {
            director.blind.insert(node);
        } else if director.blind.contains(&node) && director.scenes.contains(&node) {
            return Err(Fault::on(node, FaultKind::Camera));
        } else {
            director.blind.remove(&node);
        }
        Ok(())
    }

    /// `scene.quit`
    pub(crate) fn quit(&mut self) -> Verdict {
        self.require_director()?;
        self.services.in_use = true;
        self.services.director.phase = Phase::Quitting;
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
            self.release_soon(Keeper::RunningScene, scene);
            self.schedule([Task::Exit(scene), Task::Cleanup(scene)]);
        }
    }

    pub(super) fn release_stack(&mut self) {
        self.services.director.running = None;
        self.services.director.next = None;
        let order = self.rules.services.quit_order;
        // From the top, each scene leaves the stack before it is released.
        if order == Order::OldestFirst {
            self.lock(Lock::Stack);
        }
        self.schedule([Task::ReleaseAll(Keeper::Stack, order)]);
    }

    pub(super) fn finish_quit(&mut self) {
        self.services.director.next = None;
        self.services.director.phase = Phase::Over;
    }
}
