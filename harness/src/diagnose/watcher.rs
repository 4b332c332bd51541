//! Finding faults' causes and the five warnings, from the model's events.

use super::leaks::{self, Edge};
use super::moment::ActionLines;
use crate::program::{
    Event, Fault, FaultKind, Held, Holder, Id, Model, Op, Rule, RuleSet, Verb, holder_object,
};
use std::collections::HashSet;
use std::num::NonZeroU32;

/// Why a line is to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blame {
    Overdrew,
    Killed,
    Attached,
    Opened,
}

/// A fault or a warning, not yet put into words.
#[derive(Clone, Debug)]
pub(crate) struct Incident {
    pub(crate) rule: Rule,
    /// How many operations had run, the one that raised it included.
    pub(crate) step: usize,
    pub(crate) line: u32,
    /// For `leak.cycle`, the path and then the rest of the group. Otherwise at most one.
    pub(crate) objects: Vec<Id>,
    pub(crate) cause: Option<(Blame, u32)>,
    /// The `on-destroy` line, if an action raised it.
    pub(crate) action_line: Option<u32>,
    /// For `leak.cycle`, how many of `objects` are the path.
    pub(crate) path: usize,
    /// For a leak, how many more objects it keeps alive.
    pub(crate) hanging: usize,
}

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
    actions: ActionLines,
    // A shutdown looks only at what has changed since the last, so each leak is reported once.
    newly_opened: Vec<Id>,
    new_edges: Vec<Edge>,
    accounted_for: HashSet<Id>,
}

impl Watcher {
    pub(crate) fn new(rule_set: RuleSet) -> Watcher {
        let (accounts, actions, newly_opened, new_edges, accounted_for) = Default::default();
        let (step, had_frame) = (0, false);
        Watcher {
            rule_set,
            step,
            had_frame,
            accounts,
            actions,
            newly_opened,
            new_edges,
            accounted_for,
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
        self.actions.record(op, line, model.events());
        let mut action_line = None;
        for event in model.events() {
            let here = NonZeroU32::new(line);
            match *event {
                Event::Action(owner, index) => action_line = Some(self.actions.of(owner, index)),
                Event::LetGo(..) => action_line = None,
                Event::Call(verb, id, balance) => {
                    self.book(verb, id, balance, action_line.unwrap_or(line))
                }
                Event::Took(holder, Held::Object(id)) => {
                    self.new_edges.extend(holder_object(holder).map(|holder| (holder, id)));
                    if matches!(holder, Holder::Children(_)) {
                        self.accounts[id.0 as usize].attached = here;
                    }
                }
                Event::Destroyed(id) => self.accounts[id.0 as usize].killed = here,
                Event::Drain(pool) if op == Op::Frame && self.leaves_pool_open(pool) => {
                    raise(self.incident(Rule::PoolOpen, line, None));
                }
                Event::Lost(id) => {
                    raise(Incident {
                        action_line,
                        ..self.incident(Rule::PoolLost, line, Some(id))
                    });
                }
                Event::Fault(fault @ Fault(kind, object)) => {
                    let incident = self.incident(Rule::of_fault(kind), line, object);
                    raise(Incident { action_line, cause: self.cause(fault), ..incident });
                }
                _ => {}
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
                let incident = self.incident(Rule::OwnerOverdrawn, line.get(), Some(Id(id)));
                raise(Incident { cause: Some((Blame::Overdrew, line.get())), ..incident });
            }
        }
    }

    fn incident(&self, rule: Rule, line: u32, object: Option<Id>) -> Incident {
        let (step, objects) = (self.step, Vec::from_iter(object));
        Incident { rule, step, line, objects, cause: None, action_line: None, path: 0, hanging: 0 }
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
            _ => return None,
        };
        Some((blame, line?.get()))
    }

    /// `pool.open`
    fn leaves_pool_open(&self, nested_pools: u32) -> bool {
        let start_up = self.rule_set == RuleSet::V2_2 && nested_pools == 1 && !self.had_frame;
        nested_pools > 0 && !start_up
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
            raise(Incident {
                cause,
                hanging,
                ..self.incident(Rule::LeakUnreleased, line, Some(id))
            });
        }
        for leaks::Cycle { members: objects, path } in cycles {
            let hanging = leaks::hanging_from(model, &objects, &mut self.accounted_for);
            raise(Incident {
                objects,
                path,
                hanging,
                ..self.incident(Rule::LeakCycle, line, None)
            });
        }
    }
}
