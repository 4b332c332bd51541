//! Finding faults' causes and the warnings, from the model's events.

use crate::cause::trail::Trail;
use crate::warnings::groups::Edge;
use crate::warnings::incident::{Blame, Incident, Trouble, Warning};
use crate::warnings::leaks::{self, Graph};
use crate::warnings::lines::CallbackLines;
use crate::warnings::members::{Members, promise_in};
use crate::warnings::registry::Registry;
use crate::warnings::stranded::{self, Stranded};
use poolproof_harness::program::{
    Activity, Causes, Event, Fault, FaultKind, Held, Holder, Id, Model, Op, RuleSet, Verb,
    has_scene, was_refused,
};
use std::collections::HashSet;
use std::num::NonZeroU32;

type Line = Option<NonZeroU32>;

/// How many of a scenario's shutdowns ask what `quit` would free. Each copies the whole model.
const MOST_FORECASTS: u32 = 16;

/// The lines that may come to be blamed, for one object.
#[derive(Clone, Copy, Default)]
struct Account {
    /// While the balance is negative, what last took it from 0 to -1.
    overdrew: Line,
    /// What last took it from 0 to 1: the earliest reference that is still open.
    opened: Line,
    killed: Line,
    attached: Line,
}

pub(crate) struct Watcher {
    rule_set: RuleSet,
    step: usize,
    /// The line of the latest operation.
    line: u32,
    had_frame: bool,
    /// Whether the program has gone beyond counts, pools, trees and containers.
    is_extended: bool,
    trail: Trail,
    registry: Registry,
    accounts: Vec<Account>,
    callback_lines: CallbackLines,
    members: Members,
    /// The objects that the latest operation overdrew, each with the line that did.
    overdrafts: Vec<(Id, u32)>,
    /// The callback lines that the latest operation ran.
    lines_run: Vec<u32>,
    // A shutdown looks only at what has changed since the last, so each leak is reported once.
    newly_opened: Vec<Id>,
    new_edges: Vec<Edge>,
    accounted_for: HashSet<Id>,
    /// The objects that a shutdown passed over, as destructors were to give back all references.
    excused: HashSet<Id>,
    /// What a shutdown passed over because `quit` was to free it: objects, and links of cycles.
    until_quit: (Vec<Id>, Vec<Edge>),
    forecasts: u32,
    /// What `leak.service` has been reported for.
    stranded: HashSet<Id>,
}

impl Watcher {
    pub(crate) fn new(rule_set: RuleSet) -> Watcher {
        Watcher {
            rule_set,
            step: 0,
            line: 1,
            had_frame: false,
            is_extended: false,
            trail: Trail::default(),
            registry: Registry::default(),
            accounts: Vec::new(),
            callback_lines: CallbackLines::default(),
            members: Members::default(),
            overdrafts: Vec::new(),
            lines_run: Vec::new(),
            newly_opened: Vec::new(),
            new_edges: Vec::new(),
            accounted_for: HashSet::new(),
            excused: HashSet::new(),
            until_quit: Default::default(),
            forecasts: 0,
            stranded: HashSet::new(),
        }
    }

    /// Call this before each operation. Quitting empties the scheduler and the dispatcher, which
    /// would hide what they kept alive all through play.
    pub(crate) fn anticipate(
        &mut self,
        op: Op,
        line: u32,
        model: &Model,
        mut raise: impl FnMut(Incident),
    ) {
        let quits = op == Op::Quit || op == Op::Frame && model.services().is_ending();
        if quits && !model.services().has_quit() {
            let step = self.step + 1;
            self.find_stranded(model, true, |it| {
                raise(Incident { step, line, precedes: true, ..it })
            });
        }
    }

    /// Call this after each operation. `line` counts from 1.
    pub(crate) fn observe(
        &mut self,
        op: Op,
        line: u32,
        model: &Model,
        mut raise: impl FnMut(Incident),
    ) {
        self.step += 1;
        self.line = line;
        self.is_extended |=
            matches!(op, Op::On(..) | Op::Member(_) | Op::Service(_) | Op::Touch(_) | Op::Quit);
        self.accounts.resize(model.objects().len(), Account::default());
        self.callback_lines.record(op, line, model);
        self.overdrafts.clear();
        self.lines_run.clear();
        if !was_refused(model) {
            self.registry.accept(op, line);
            if let Some((owner, member, change)) = promise_in(op) {
                self.members.add_line(owner, member, change);
                self.new_edges.push((owner, member));
            }
        }
        let mut causes = Causes::default();
        self.trail.start(op, line);
        for (position, &event) in model.events().iter().enumerate() {
            self.trail.read(event, model, &self.callback_lines);
            if self.is_extended {
                self.registry.read(event, &self.trail);
            }
            let deed = self.trail.deed();
            let callback_line = deed.callback.zip(self.callback_lines.of(causes.read(event)));
            match event {
                Event::Call(verb, id, balance) => {
                    self.book(verb, id, balance, deed.line);
                    if callback_line.is_some() && matches!(verb, Verb::New | Verb::Create) {
                        // It may have been given destructor lines before it was made.
                        self.new_edges.extend(self.members.of(id, model).map(|it| (id, it)));
                    }
                }
                Event::Took(holder, Held::Object(id)) => self.link(holder, id, deed.line),
                Event::Line(..) => {
                    self.lines_run.push(deed.line);
                    if !matches!(model.events().get(position + 1), Some(Event::Fault(_))) {
                        self.registry.accept(deed.op, deed.line);
                    }
                }
                Event::Destroyed(id) => {
                    let killer = self.trail.culprit().unwrap_or(line);
                    self.accounts[id.0 as usize].killed = NonZeroU32::new(killer);
                    self.members.forget(id);
                }
                Event::Began(Activity::Drain(pool)) if self.leaves_pool_open(op, pool) => {
                    raise(self.warning(Warning::PoolOpen, line, None));
                }
                // `pool.lost`
                Event::Lost(id) => {
                    let incident = self.warning(Warning::Lost, line, Some(id));
                    raise(Incident { callback_line, ..incident });
                }
                Event::Fault(fault @ Fault(kind, object)) => {
                    let incident = self.incident(Trouble::Fault(kind), line, object);
                    raise(Incident { callback_line, cause: self.cause(fault), ..incident });
                }
                Event::Took(..)
                | Event::LetGo(..)
                | Event::Dropped(_)
                | Event::Spared(_)
                | Event::Began(_)
                | Event::Ended(_) => {}
            }
        }
        self.had_frame |= op == Op::Frame;
        if op == Op::Shutdown {
            self.find_leaks(line, model, raise);
        } else if model.events().last() == Some(&Event::Ended(Activity::Quit)) {
            self.newly_opened.append(&mut self.until_quit.0);
            self.new_edges.append(&mut self.until_quit.1);
            self.find_stranded(model, false, raise);
        }
    }

    /// Call this at the end of a scenario that no fault ended.
    pub(crate) fn finish(&mut self, model: &Model, mut raise: impl FnMut(Incident)) {
        self.find_overdrawn(&mut raise);
        if self.is_extended {
            self.find_stranded(model, false, raise);
        }
    }

    /// `leak.service`
    fn find_stranded(&mut self, model: &Model, quitting: bool, mut raise: impl FnMut(Incident)) {
        let graph = Graph { model, members: &self.members };
        for Stranded { node, hanging } in stranded::find(graph, quitting, &mut self.stranded) {
            let cause = self.registry.why_stranded(node, model);
            let incident = self.warning(Warning::Service, self.line, Some(node));
            raise(Incident { cause, hanging, ..incident });
        }
    }

    /// `owner.overdrawn`: the part of [`finish`](Self::finish) that needs no model.
    pub(crate) fn find_overdrawn(&self, mut raise: impl FnMut(Incident)) {
        for (account, id) in self.accounts.iter().zip(0..) {
            if let Some(line) = account.overdrew {
                let incident = self.warning(Warning::Overdrawn, line.get(), Some(Id(id)));
                raise(Incident { cause: Some((Blame::Overdrew, line.get())), ..incident });
            }
        }
    }

    pub(crate) fn lines_run(&self) -> &[u32] {
        &self.lines_run
    }

    pub(crate) fn overdrafts(&self) -> &[(Id, u32)] {
        &self.overdrafts
    }

    /// Whether a reference that was taken since the last `shutdown` may yet turn out to leak.
    pub(crate) fn has_unchecked_references(&self, model: &Model) -> bool {
        let is_link = |&(holder, held): &Edge| model.count(holder) > 0 && model.count(held) > 0;
        self.newly_opened.iter().any(|&id| is_owned(id, model))
            || self.new_edges.iter().any(is_link)
    }

    fn warning(&self, warning: Warning, line: u32, object: Option<Id>) -> Incident {
        self.incident(Trouble::Warning(warning), line, object)
    }

    fn incident(&self, trouble: Trouble, line: u32, object: Option<Id>) -> Incident {
        Incident {
            trouble,
            step: self.step,
            line,
            objects: Vec::from_iter(object),
            cause: None,
            callback_line: None,
            path: 0,
            hanging: 0,
            precedes: false,
        }
    }

    fn link(&mut self, holder: Holder, held: Id, line: u32) {
        if let Some(holder) = holder.owner() {
            self.new_edges.push((holder, held));
        }
        if matches!(holder, Holder::Children(_)) {
            self.accounts[held.0 as usize].attached = NonZeroU32::new(line);
        }
    }

    /// `owner.balance`
    fn book(&mut self, verb: Verb, id: Id, balance_before: i64, line: u32) {
        let account = &mut self.accounts[id.0 as usize];
        match (verb, balance_before) {
            (Verb::Release | Verb::Autorelease, 0) => {
                account.overdrew = NonZeroU32::new(line);
                self.overdrafts.push((id, line));
            }
            (Verb::Retain, -1) => account.overdrew = None,
            (Verb::New | Verb::Retain, 0) => {
                account.opened = NonZeroU32::new(line);
                self.newly_opened.push(id);
            }
            (Verb::Retain, _) if self.excused.contains(&id) => self.newly_opened.push(id),
            _ => {}
        }
    }

    /// `owner.cause`
    fn cause(&self, Fault(kind, object): Fault) -> Option<(Blame, u32)> {
        let account = object.and_then(|Id(id)| self.accounts.get(id as usize));
        let Account { overdrew, killed, attached, .. } = account.copied().unwrap_or_default();
        let (trail, registry) = (&self.trail, &self.registry);
        let (blame, line) = match kind {
            _ if overdrew.is_some() => (Blame::Overdrew, overdrew.map(NonZeroU32::get)),
            FaultKind::Dead => (Blame::Killed, killed.map(NonZeroU32::get)),
            FaultKind::Reparent => (Blame::Attached, attached.map(NonZeroU32::get)),
            FaultKind::Held => (Blame::LetGo, trail.culprit()),
            FaultKind::Busy => {
                let any_line = trail.callback_line().filter(|_| self.is_extended);
                (Blame::LetGo, trail.culprit().or(any_line))
            }
            FaultKind::HolderBusy => (Blame::Disturbed, trail.callback_line()),
            FaultKind::Running => return registry.why_running(object?, trail),
            FaultKind::Registered => return registry.why_registered(object?),
            FaultKind::ActionRunning => return registry.why_started(object?),
            FaultKind::SceneState => return registry.why_wrong_state(trail),
            FaultKind::Camera => return registry.why_blind(object?),
            FaultKind::Twice => return registry.why_twice(object?, trail),
            FaultKind::Cycle | FaultKind::Underflow | FaultKind::Overflow => return None,
        };
        Some((blame, line?))
    }

    /// `pool.open`
    fn leaves_pool_open(&self, op: Op, nested_pools: u32) -> bool {
        let start_up = self.rule_set == RuleSet::V2_2 && nested_pools == 1 && !self.had_frame;
        op == Op::Frame && nested_pools > 0 && !start_up
    }

    /// `leak.unreleased`, `leak.cycle`
    fn find_leaks(&mut self, line: u32, model: &Model, mut raise: impl FnMut(Incident)) {
        let mut owned = std::mem::take(&mut self.newly_opened);
        owned.retain(|&id| is_owned(id, model));
        owned.sort_unstable();
        owned.dedup();
        let mut leaked = Vec::new();
        for id in owned {
            if !self.excused.remove(&id) {
                self.new_edges.extend(self.members.owners_of(id, model).map(|owner| (owner, id)));
            }
            if self.members.unpromised(id, model) > 0 {
                leaked.push(id);
            } else {
                self.excused.insert(id);
            }
        }
        let graph = Graph { model, members: &self.members };
        let mut cycles = leaks::cycles(graph, &std::mem::take(&mut self.new_edges));
        if !leaked.is_empty() || !cycles.is_empty() {
            self.spare_until_quit(model, &mut leaked, &mut cycles);
        }
        let graph = Graph { model, members: &self.members };
        self.accounted_for
            .extend(leaked.iter().chain(cycles.iter().flat_map(|cycle| &cycle.members)));

        for id in leaked {
            let hanging = leaks::hanging_from(graph, &[id], &mut self.accounted_for);
            let cause = self.accounts[id.0 as usize].opened.map(|line| (Blame::Opened, line.get()));
            raise(Incident { cause, hanging, ..self.warning(Warning::Unreleased, line, Some(id)) });
        }
        for leaks::Cycle { members: objects, path } in cycles {
            let hanging = leaks::hanging_from(graph, &objects, &mut self.accounted_for);
            raise(Incident { objects, path, hanging, ..self.warning(Warning::Cycle, line, None) });
        }
    }

    /// Takes out what is no leak because the scenes will give it up as they end, as in `onExit`.
    fn spare_until_quit(
        &mut self,
        model: &Model,
        leaked: &mut Vec<Id>,
        cycles: &mut Vec<leaks::Cycle>,
    ) {
        if !has_scene(model) || self.forecasts == MOST_FORECASTS {
            return;
        }
        self.forecasts += 1;
        let mut ended = model.clone();
        ended.apply(Op::Quit);
        ended.apply(Op::Shutdown);
        self.until_quit.0.extend(leaked.extract_if(.., |&mut id| !is_owned(id, &ended)));
        let is_undone =
            |cycle: &mut leaks::Cycle| cycle.members.iter().all(|&id| ended.count(id) == 0);
        for leaks::Cycle { members, path } in cycles.extract_if(.., is_undone) {
            self.until_quit.1.push((members[path - 1], members[0]));
        }
    }
}

fn is_owned(id: Id, model: &Model) -> bool {
    model.count(id) > 0 && model.account(id).balance > 0
}
