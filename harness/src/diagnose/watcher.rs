//! Finding faults' causes and the five warnings, from the model's events.

use super::groups::Edge;
use super::incident::{Blame, Incident, Trouble, Warning};
use super::leaks;
use super::lines::DestructorLines;
use crate::program::{
    Activity, Causes, Event, Fault, FaultKind, Held, Holder, Id, Model, Op, RuleSet, Verb,
    holder_object,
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
    // A shutdown looks only at what has changed since the last, so each leak is reported once.
    newly_opened: Vec<Id>,
    new_edges: Vec<Edge>,
    accounted_for: HashSet<Id>,
}

impl Watcher {
    pub(crate) fn new(rule_set: RuleSet) -> Watcher {
        Watcher {
            rule_set,
            step: 0,
            had_frame: false,
            accounts: Vec::new(),
            destructor_lines: DestructorLines::default(),
            newly_opened: Vec::new(),
            new_edges: Vec::new(),
            accounted_for: HashSet::new(),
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
        let mut causes = Causes::default();
        for &event in model.journal() {
            let destructor_line = self.destructor_lines.of(causes.read(event));
            match event {
                Event::Call(verb, id, balance) => {
                    self.book(verb, id, balance, destructor_line.unwrap_or(line));
                }
                Event::Took(holder, Held::Object(id)) => self.link(holder, id, line),
                Event::Destroyed(id) => self.accounts[id.0 as usize].killed = NonZeroU32::new(line),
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
            (Verb::Release | Verb::Autorelease, 0) => account.overdrew = NonZeroU32::new(line),
            (Verb::Retain, -1) => account.overdrew = None,
            (Verb::New | Verb::Retain, 0) => {
                account.opened = NonZeroU32::new(line);
                self.newly_opened.push(id);
            }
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
            | FaultKind::Overflow => return None,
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
        owned.retain(|&id| model.count(id) > 0 && model.objects()[id.0 as usize].balance > 0);
        owned.sort_unstable();
        owned.dedup();
        let cycles = leaks::cycles(model, &std::mem::take(&mut self.new_edges));
        self.accounted_for
            .extend(owned.iter().chain(cycles.iter().flat_map(|cycle| &cycle.members)));

        for id in owned {
            let hanging = leaks::hanging_from(model, &[id], &mut self.accounted_for);
            let cause = self.accounts[id.0 as usize].opened.map(|line| (Blame::Opened, line.get()));
            raise(Incident { cause, hanging, ..self.warning(Warning::Unreleased, line, Some(id)) });
        }
        for leaks::Cycle { members: objects, path } in cycles {
            let hanging = leaks::hanging_from(model, &objects, &mut self.accounted_for);
            raise(Incident { objects, path, hanging, ..self.warning(Warning::Cycle, line, None) });
        }
    }
}
