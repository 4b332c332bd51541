//! Which of the extensions' rules an operation exercised. As in the core, a rule counts only where
//! it had a say. Faults and warnings are the watcher's to report.

use crate::program::{
    Activity, Callback, Event, Holder, Id, Keeper, Keyword, Model, Op, Rule, Service,
};
use std::collections::BTreeSet;

/// Follows one program. The sets say how things stood in the middle of an operation.
#[derive(Default)]
pub(super) struct ServiceMeter {
    running: BTreeSet<Id>,
    scheduled: BTreeSet<Id>,
    listening: BTreeSet<Id>,
    /// The activities that have begun and not ended.
    open: Vec<Activity>,
    /// Whether the target whose turn it is was paused when that began.
    is_paused: bool,
    exercised: Vec<Rule>,
}

impl ServiceMeter {
    /// The rules that `op`, which the model has just accepted, exercised, once for each time.
    pub(super) fn observe(&mut self, op: Op, model: &Model) -> impl Iterator<Item = Rule> {
        let journal = model.journal();
        self.call(op, journal.first().copied());
        for (at, &event) in journal.iter().enumerate() {
            self.event(event, journal.get(at + 1).copied(), model);
        }
        if op == Op::Frame {
            self.note_if(stages_of_frame(model) > 1, Rule::FrameOrder);
        }
        self.exercised.drain(..)
    }

    fn note_if(&mut self, exercised: bool, rule: Rule) {
        if exercised {
            self.exercised.push(rule);
        }
    }

    /// A call, at top level or in a line. `first` is the first thing that it caused.
    fn call(&mut self, op: Op, first: Option<Event>) {
        let keyword = Keyword::of(op);
        if Keyword::TREE.contains(&keyword) {
            let calls_back =
                matches!(first, Some(Event::Began(Activity::Exit(_) | Activity::Cleanup(_))));
            self.note_if(calls_back, Rule::NodeRemove);
        } else if let Op::Touch(node) = op {
            let listens = self.listening.contains(&node);
            self.note_if(listens, Rule::TouchDispatch);
        } else if let Op::Service(Service::ListenFixed(node)) = op {
            self.listening.insert(node);
            self.exercised.push(Rule::TouchFixed);
        } else if let Op::Service(call) = op {
            let had_a_say = self.register(call, first);
            self.note_if(had_a_say, keyword.rule());
        }
    }

    /// Returns false for a call that found nothing to undo.
    fn register(&mut self, call: Service, first: Option<Event>) -> bool {
        if let Service::Schedule(node) = call {
            self.scheduled.insert(node);
        } else if let Service::Listen(node) = call {
            self.listening.insert(node);
        } else if let Service::Unschedule(node) = call {
            return self.scheduled.remove(&node);
        } else if let Service::Unlisten(node) = call {
            return self.listening.remove(&node);
        } else if let Service::StopActions(_) | Service::EraseKey(..) | Service::PurgeUnused(_) =
            call
        {
            return first.is_some();
        }
        true
    }

    /// A callback's line, and the event after its start.
    fn line(&mut self, callback: Callback, op: Op, next: Option<Event>) {
        self.note_if(callback != Callback::Destroy, Rule::CallbackOnce);
        self.note_if(callback == Callback::Update, Rule::UpdateTick);
        if !matches!(next, Some(Event::Fault(_))) {
            let first = next.filter(|next| !matches!(next, Event::Action(..) | Event::Ended(_)));
            self.exercised.extend(core_rule(op, first.is_some()));
            self.call(op, first);
        }
    }

    fn event(&mut self, event: Event, next: Option<Event>, model: &Model) {
        if let Event::Action(Id(owner), index) = event {
            let (callback, line) = model.objects()[owner as usize].lines[index];
            self.line(callback, line.op(), next);
        } else if let Event::Began(activity) = event {
            self.begin(activity);
            self.open.push(activity);
        } else if let Event::Ended(_) = event {
            self.open.pop();
        } else if let Event::Took(Holder::Children(_), _) = event {
            self.note_if(matches!(next, Some(Event::Began(Activity::Enter(_)))), Rule::NodeAdd);
        } else if let Event::KeeperTook(keeper, _) = event {
            self.note_if(keeper == Keeper::Stepping, Rule::ActionProtected);
            self.note_if(matches!(keeper, Keeper::Handler(_)), Rule::TouchHandler);
        } else if let Event::KeeperLetGo(keeper, _) = event {
            self.let_go(keeper, model);
        }
    }

    fn begin(&mut self, activity: Activity) {
        let outer = self.open.last().copied();
        match activity {
            Activity::Enter(node) => {
                self.running.insert(node);
                self.exercised.push(Rule::NodeEnter);
                self.note_if(matches!(outer, Some(Activity::Enter(_))), Rule::NodeWalk);
            }
            Activity::Exit(node) => {
                self.running.remove(&node);
                self.exercised.push(Rule::NodeExit);
                self.note_if(matches!(outer, Some(Activity::Exit(_))), Rule::NodeWalk);
            }
            Activity::Cleanup(node) => {
                let was_scheduled = self.scheduled.remove(&node);
                self.note_if(was_scheduled, Rule::NodeCleanup);
            }
            Activity::Turn(target) => {
                self.is_paused = !self.running.contains(&target);
                self.exercised.push(if self.is_paused {
                    Rule::NodePause
                } else {
                    Rule::ActionStep
                });
            }
            Activity::Switch => self.exercised.push(Rule::SceneSwitch),
            Activity::Quit => self.exercised.push(Rule::SceneQuit),
            Activity::Drain(_)
            | Activity::Destruction(_)
            | Activity::Callback(_)
            | Activity::Keys(_) => {}
            _ => unreachable!("coverage does not know {activity:?}"),
        }
    }

    fn let_go(&mut self, keeper: Keeper, model: &Model) {
        let cause = self.open.last().copied();
        let in_turn = matches!(cause, Some(Activity::Turn(_)));
        if let Keeper::Actions(_) = keeper {
            self.note_if(in_turn && !self.is_paused, Rule::ActionDone);
            self.note_if(matches!(cause, Some(Activity::Cleanup(_))), Rule::NodeCleanup);
        } else if keeper == Keeper::Targets {
            let drops = model.rules().services.drops_lone_targets;
            self.note_if(drops && in_turn && self.is_paused, Rule::ActionDrop);
        } else if let Keeper::Field(..) | Keeper::Key(..) = keeper {
            let is_dying = matches!(cause, Some(Activity::Destruction(_) | Activity::Keys(_)));
            self.note_if(is_dying, Rule::DestroyMembers);
        }
    }
}

/// The core's rule for a line that is more than a call on one object.
fn core_rule(op: Op, did_something: bool) -> Option<Rule> {
    let keyword = Keyword::of(op);
    if [Keyword::RemoveChild, Keyword::RemoveFromParent].contains(&keyword) && !did_something {
        return Some(Rule::TreeRemoveAbsent);
    }
    if keyword == Keyword::Erase && !did_something {
        return Some(Rule::ContainerEraseAbsent);
    }
    let others = [Keyword::Delete, Keyword::Insert, Keyword::Erase];
    let is_core = Keyword::TREE.contains(&keyword) || others.contains(&keyword);
    (is_core && did_something).then(|| keyword.rule())
}

/// In how many of a frame's stages something happened: actions, updates, the switch and the drain.
fn stages_of_frame(model: &Model) -> usize {
    let stage = |&event: &Event| {
        if let Event::Action(Id(owner), index) = event {
            (model.objects()[owner as usize].lines[index].0 == Callback::Update).then_some(1)
        } else if let Event::Began(activity) = event {
            let of_actions = matches!(activity, Activity::Turn(_)).then_some(0);
            of_actions.or((activity == Activity::Switch).then_some(2))
        } else {
            matches!(event, Event::LetGo(Holder::Pool(_), _)).then_some(3)
        }
    };
    model.journal().iter().filter_map(stage).collect::<BTreeSet<u8>>().len()
}
