//! Which rules a program exercised.
//!
//! A rule counts only where it had a say. An order counts when there were two things to order, and
//! "the first occurrence" when there was a second.

mod services;
mod sizes;

use crate::generate::Dimension;
use crate::program::{
    Callback, Cause, Causes, Event, Extension, Fault, FaultKind, Held, Holder, Id, Keyword, Model,
    Op, Program, Rule, Verb, faults, skips_cleanup, was_refused,
};
use services::ServiceMeter;
use sizes::{Gauge, Largest};
use std::collections::BTreeSet;

/// How often each rule was exercised, and at what sizes each kind of operation was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    times: [u64; Rule::ALL.len()],
    largest: Largest,
}

impl Default for Coverage {
    fn default() -> Coverage {
        Coverage { times: [0; Rule::ALL.len()], largest: Largest::default() }
    }
}

impl Coverage {
    /// The coverage of one program. It leaves out the warnings, which are the checker's.
    pub fn of(program: &Program) -> Coverage {
        let (mut meter, mut model) = (Meter::new(program), program.setup.model());
        for &op in &program.ops {
            model.apply(op);
            meter.observe(op, &model);
        }
        meter.coverage
    }

    /// How often `rule` was exercised.
    pub fn times(&self, rule: Rule) -> u64 {
        self.times[rule as usize]
    }

    /// The largest size at which an operation of this kind was applied to the structure that
    /// `dimension` measures. 0 if it never was, or cannot be.
    pub fn largest(&self, keyword: Keyword, dimension: Dimension) -> u32 {
        self.largest.get(keyword, dimension)
    }

    pub(crate) fn add(&mut self, other: &Coverage) {
        self.largest.merge(&other.largest);
        self.times.iter_mut().zip(other.times).for_each(|(total, more)| *total += more);
    }

    fn note(&mut self, rule: Rule) {
        self.note_if(true, rule);
    }

    fn note_removal(&mut self, op: Op, model: &Model) {
        let keyword = Keyword::of(op);
        if keyword == Keyword::RemoveChildren {
            return self.note_if(!model.events().is_empty(), keyword.rule());
        }
        let child = op.operands().last().map(Held::Object);
        let siblings = model.events().iter().find_map(|&event| {
            let Event::LetGo(list @ Holder::Children(_), held) = event else { return None };
            (Some(held) == child).then_some(list)
        });
        let Some(siblings) = siblings else { return self.note(Rule::TreeRemoveAbsent) };
        self.note(keyword.rule());
        self.note_if(model.ledger().objects(siblings).nth(1).is_some(), Rule::TreeRemoveOrder);
    }

    fn note_if(&mut self, exercised: bool, rule: Rule) {
        self.times[rule as usize] += u64::from(exercised);
    }
}

/// Lists the warnings that a program earns within so many operations, once for each time.
pub type Warnings = fn(&Program, usize) -> Vec<Rule>;

/// Measures the coverage of one program as it runs.
pub(crate) struct Meter {
    gauge: Gauge,
    /// `None` for a program that uses no extension.
    services: Option<ServiceMeter>,
    observed: usize,
    coverage: Coverage,
    /// The nested pools that were open before the latest operation.
    nested_pools: u32,
}

impl Meter {
    pub(crate) fn new(program: &Program) -> Meter {
        Meter {
            gauge: Gauge::default(),
            services: Extension::of_all(&program.ops).map(|_| ServiceMeter::default()),
            observed: 0,
            coverage: Coverage::default(),
            nested_pools: 0,
        }
    }

    /// Call this after each operation.
    pub(crate) fn observe(&mut self, op: Op, model: &Model) {
        faults(model.events()).for_each(|Fault(kind, _)| self.coverage.note(Rule::of_fault(kind)));
        self.gauge.observe(op, model, &mut self.coverage.largest);
        if was_refused(model) {
            self.coverage.note(Rule::FaultRefused);
        } else {
            self.operation(op, model);
            self.events(op, model);
            if let Some(services) = &mut self.services {
                services.observe(op, model).for_each(|rule| self.coverage.note(rule));
            }
        }
        self.observed += 1;
        self.nested_pools = model.current_pool();
    }

    /// The coverage, with the `warnings` that `program` earned as far as it was observed.
    pub(crate) fn finish(mut self, program: &Program, warnings: Warnings) -> Coverage {
        warnings(program, self.observed).into_iter().for_each(|rule| self.coverage.note(rule));
        self.coverage
    }

    /// The rules about an operation as a whole.
    fn operation(&mut self, op: Op, model: &Model) {
        let own_rule = Keyword::of(op).rule();
        let coverage = &mut self.coverage;
        let did_something = !model.events().is_empty();
        match op {
            Op::Call(Verb::Autorelease, id) => {
                let entries = times_held(model, Holder::Pool(self.nested_pools), id);
                coverage.note_if(entries > 1, Rule::PoolEntryRepeat);
            }
            // These count when they run, as events.
            Op::Call(..) | Op::Drain | Op::OnDestroy(..) | Op::On(..) => {}
            Op::RemoveChild(..) | Op::RemoveFromParent(_) | Op::RemoveChildren(_) => {
                coverage.note_removal(op, model);
            }
            Op::Service(_) if skips_cleanup(op) => coverage.note_removal(op, model),
            // The services' meter has these.
            Op::Service(_) | Op::Touch(_) | Op::Quit => {}
            Op::Insert(container, item) => {
                coverage.note(own_rule);
                let listed = times_held(model, Holder::Items(container), item);
                coverage.note_if(listed > 1, Rule::ContainerDuplicate);
            }
            Op::Erase(..) if !did_something => coverage.note(Rule::ContainerEraseAbsent),
            Op::Erase(container, item) => {
                coverage.note(own_rule);
                let listed = times_held(model, Holder::Items(container), item);
                coverage.note_if(listed > 0, Rule::ContainerEraseFirst);
                let busy = Event::Fault(Fault(FaultKind::Busy, Some(container)));
                let at_stake = model.count(container) == 0 || model.events().contains(&busy);
                coverage.note_if(at_stake, Rule::ContainerEraseBusy);
            }
            Op::Pop if self.nested_pools == 0 => coverage.note(Rule::PoolPopBase),
            Op::Delete(_) | Op::AddChild(..) | Op::Push | Op::Pop | Op::Frame | Op::Shutdown => {
                coverage.note(own_rule);
            }
            _ => unreachable!("coverage does not know {op:?}"),
        }
    }

    /// The rules about what happens in the course of it.
    fn events(&mut self, op: Op, model: &Model) {
        let coverage = &mut self.coverage;
        let closes_pool = matches!(op, Op::Pop | Op::Shutdown);
        let reentry = if closes_pool { Rule::PoolPopReentry } else { Rule::PoolDrainReentry };
        let mut causes = Causes::default();
        let mut releases = Releases::default();
        let mut spared = false;
        for &event in model.journal() {
            let cause = causes.read(event);
            match event {
                Event::Call(verb, ..) => coverage.note(Keyword::of_verb(verb).rule()),
                Event::Action(Id(owner), index) => {
                    let (callback, _) = model.objects()[owner as usize].lines[index];
                    coverage.note_if(callback == Callback::Destroy, Rule::DestroyActions);
                }
                Event::Took(Holder::Pool(_), _) | Event::Lost(_) => {
                    coverage.note_if(causes.in_drain(), reentry);
                }
                // A line's removal is no part of a destruction's order.
                Event::LetGo(..) if matches!(cause, Cause::Line(..)) => {}
                Event::LetGo(holder, _) => releases.note(holder, cause, coverage),
                Event::Dropped(_) => coverage.note(Rule::PoolEntryDropped),
                Event::Destroyed(id) => coverage.note_if(op != Op::Delete(id), Rule::DestroyZero),
                Event::Spared(_) => spared = true,
                Event::Fault(_) => {
                    coverage.note(if spared { Rule::FaultSpared } else { Rule::FaultRefused });
                    spared = false;
                }
                Event::Took(..)
                | Event::KeeperTook(..)
                | Event::KeeperLetGo(..)
                | Event::Drain(_)
                | Event::Began(_)
                | Event::Ended(_) => {}
                _ => unreachable!("coverage does not know {event:?}"),
            }
        }
        coverage.note_if(releases.pools > 1, Rule::ShutdownOrder);
    }
}

/// How many references `holder` has to the object, up to 2.
fn times_held(model: &Model, holder: Holder, id: Id) -> usize {
    model.ledger().holders(Held::Object(id)).filter(|&(by, _)| by == holder).take(2).count()
}

/// The holders that have let go of something during one operation.
#[derive(Default)]
struct Releases {
    holders: BTreeSet<Holder>,
    latest: Option<Holder>,
    pools: usize,
}

impl Releases {
    fn note(&mut self, holder: Holder, cause: Cause, coverage: &mut Coverage) {
        let (first_rule, order_rule) = match holder {
            Holder::Pool(_) => (Rule::PoolDrain, Rule::PoolDrainOrder),
            Holder::Items(_) => (Rule::DestroyItems, Rule::DestroyOrder),
            Holder::Children(_) => (Rule::DestroyChildren, Rule::DestroyOrder),
        };
        let is_first = self.holders.insert(holder);
        let was_interrupted = self.latest.replace(holder) != Some(holder);
        if !is_first {
            coverage.note(order_rule);
            coverage.note_if(was_interrupted, Rule::DestroyDepth);
        } else if cause != Cause::Operation {
            coverage.note(first_rule);
            let list_outlived_node =
                matches!((holder, cause), (Holder::Children(_), Cause::Drain(_)));
            coverage.note_if(list_outlived_node, Rule::TreeListPooled);
            self.pools += usize::from(matches!(holder, Holder::Pool(_)));
        }
    }
}
