//! Finding faults' causes and the five warnings, from the model's events.

use super::groups::Edge;
use super::incident::{Blame, Incident, Trouble, Warning};
use super::leaks::{self, Graph};
use super::lines::DestructorLines;
use super::members::Members;
use crate::program::{
    Activity, Causes, Event, Fault, FaultKind, Held, Holder, Id, Model, Op, RuleSet, Verb,
    holder_object, was_refused,
};
use std::collections::HashSet;
use std::num::NonZeroU32;

type Line = Option<NonZeroU32>;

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
    had_frame: bool,
    accounts: Vec<Account>,
    destructor_lines: DestructorLines,
    members: Members,
    /// The objects that the latest operation overdrew, each with the line that did.
    overdrafts: Vec<(Id, u32)>,
    // A shutdown looks only at what has changed since the last, so each leak is reported once.
    newly_opened: Vec<Id>,
    new_edges: Vec<Edge>,
    accounted_for: HashSet<Id>,
    /// The objects that a shutdown passed over, as destructors were to give back all references.
    excused: HashSet<Id>,
}

impl Watcher {
    pub(crate) fn new(rule_set: RuleSet) -> Watcher {
        Watcher {
            rule_set,
            step: 0,
            had_frame: false,
            accounts: Vec::new(),
            destructor_lines: DestructorLines::default(),
            members: Members::default(),
            overdrafts: Vec::new(),
            newly_opened: Vec::new(),
            new_edges: Vec::new(),
            accounted_for: HashSet::new(),
            excused: HashSet::new(),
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
        self.accounts.resize(model.objects().len(), Account::default());
        self.destructor_lines.record(op, line, model);
        self.overdrafts.clear();
        if let Op::OnDestroy(owner, verb, member) = op
            && !was_refused(model)
        {
            self.members.add_line(owner, verb, member);
            self.new_edges.push((owner, member));
        }
        let mut causes = Causes::default();
        for &event in model.journal() {
            let destructor_line = self.destructor_lines.of(causes.read(event));
            match event {
                Event::Call(verb, id, balance) => {
                    self.book(verb, id, balance, destructor_line.unwrap_or(line));
                    if destructor_line.is_some() && matches!(verb, Verb::New | Verb::Create) {
                        // It may have been given destructor lines before it was made.
                        self.new_edges.extend(self.members.of(id, model).map(|it| (id, it)));
                    }
                }
                Event::Took(holder, Held::Object(id)) => self.link(holder, id, line),
                Event::Destroyed(id) => {
                    self.accounts[id.0 as usize].killed = NonZeroU32::new(line);
                    self.members.forget(id);
                }
                Event::Began(Activity::Drain(pool)) if self.leaves_pool_open(op, pool) => {
                    raise(self.warning(Warning::PoolOpen, line, None));
                }
                Event::Lost(id) => {
                    let incident = self.warning(Warning::Lost, line, Some(id));
                    raise(Incident { destructor_line, ..incident });
                }
                Event::Fault(fault @ Fault(kind, object)) => {
                    let incident = self.incident(Trouble::Fault(kind), line, object);
                    raise(Incident { destructor_line, cause: self.cause(fault), ..incident });
                }
                Event::Took(..)
                | Event::LetGo(..)
                | Event::KeeperTook(..)
                | Event::KeeperLetGo(..)
                | Event::Dropped(_)
                | Event::Spared(_)
                | Event::Action(..)
                | Event::Drain(_)
                | Event::Began(_)
                | Event::Ended(_) => {}
                _ => unreachable!("the harness does not know {event:?}"),
            }
        }
        self.had_frame |= op == Op::Frame;
        if op == Op::Shutdown {
            self.find_leaks(line, model, raise);
        }
    }

    /// `owner.overdrawn`. Call this at the end of a scenario that no fault ended.
    pub(crate) fn finish(&self, mut raise: impl FnMut(Incident)) {
        for (account, id) in self.accounts.iter().zip(0..) {
            if let Some(line) = account.overdrew {
                let incident = self.warning(Warning::Overdrawn, line.get(), Some(Id(id)));
                raise(Incident { cause: Some((Blame::Overdrew, line.get())), ..incident });
            }
        }
    }

    pub(super) fn overdrafts(&self) -> &[(Id, u32)] {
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
            destructor_line: None,
            path: 0,
            hanging: 0,
        }
    }

    fn link(&mut self, holder: Holder, held: Id, line: u32) {
        if let Some(holder) = holder_object(holder) {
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
        let account = self.accounts.get(object?.0 as usize)?;
        let (blame, line) = match kind {
            _ if account.overdrew.is_some() => (Blame::Overdrew, account.overdrew),
            FaultKind::Dead => (Blame::Killed, account.killed),
            FaultKind::Reparent => (Blame::Attached, account.attached),
            FaultKind::Held
            | FaultKind::Busy
            | FaultKind::Cycle
            | FaultKind::Underflow
            | FaultKind::Overflow
            | FaultKind::HolderBusy
            | FaultKind::Running
            | FaultKind::Registered
            | FaultKind::ActionRunning
            | FaultKind::SceneState
            | FaultKind::Camera
            | FaultKind::Twice => return None,
            _ => unreachable!("the harness does not know {kind:?}"),
        };
        Some((blame, line?.get()))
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
        let cycles = leaks::cycles(graph, &std::mem::take(&mut self.new_edges));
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
}

fn is_owned(id: Id, model: &Model) -> bool {
    model.count(id) > 0 && model.objects()[id.0 as usize].balance > 0
}
