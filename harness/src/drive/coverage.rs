//! Which rules a program exercised.
//!
//! A rule counts only where it had a say. An order counts when there were two things to order, and
//! "the first occurrence" when there was a second.

use crate::diagnose::Watcher;
use crate::program::{
    Event, Fault, FaultKind, Held, Holder, Model, Op, Program, Rule, Setup, Verb,
};

/// How often each rule was exercised.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage([u64; Rule::ALL.len()]);

impl Default for Coverage {
    fn default() -> Coverage {
        Coverage([0; Rule::ALL.len()])
    }
}

impl Coverage {
    /// The coverage of one program.
    pub fn of(program: &Program) -> Coverage {
        let (mut meter, mut model) = (Meter::new(program.setup), program.setup.model());
        for &op in &program.ops {
            model.apply(op);
            meter.observe(op, &model);
        }
        meter.finish()
    }

    /// How often `rule` was exercised.
    pub fn times(&self, rule: Rule) -> u64 {
        self.0[rule as usize]
    }

    pub(crate) fn add(&mut self, other: &Coverage) {
        self.0.iter_mut().zip(other.0).for_each(|(total, more)| *total += more);
    }

    fn note(&mut self, rule: Rule) {
        self.note_if(true, rule);
    }

    fn note_if(&mut self, exercised: bool, rule: Rule) {
        self.0[rule as usize] += u64::from(exercised);
    }
}

/// Measures the coverage of one program as it runs.
pub(crate) struct Meter {
    watcher: Watcher,
    coverage: Coverage,
    /// The nested pools that were open before the latest operation.
    nested_pools: u32,
}

impl Meter {
    pub(crate) fn new(setup: Setup) -> Meter {
        let watcher = Watcher::new(setup.rule_set);
        Meter { watcher, coverage: Coverage::default(), nested_pools: 0 }
    }

    /// Call this after each operation.
    pub(crate) fn observe(&mut self, op: Op, model: &Model) {
        self.watcher.observe(op, 1, model, |incident| self.coverage.note(incident.rule));
        if matches!(model.events(), [Event::Fault(_)]) {
            self.coverage.note(Rule::FaultRefused);
        } else {
            self.operation(op, model);
            self.events(op, model.events());
        }
        self.nested_pools = model.current_pool();
    }

    pub(crate) fn finish(mut self) -> Coverage {
        self.watcher.finish(|incident| self.coverage.note(incident.rule));
        self.coverage
    }

    fn operation(&mut self, op: Op, model: &Model) {
        let (coverage, ledger, events) = (&mut self.coverage, model.ledger(), model.events());
        let times_held = |by, id| ledger.holders(Held::Object(id)).filter(|h| h.0 == by).count();
        if let [Event::LetGo(list @ Holder::Children(_), _), ..] = *events {
            let single = !matches!(op, Op::RemoveChildren(_));
            coverage
                .note_if(single && ledger.objects(list).nth(1).is_some(), Rule::TreeRemoveOrder);
        }
        match op {
            Op::Delete(_) => coverage.note(Rule::ObjectDelete),
            Op::Call(Verb::Autorelease, id) => {
                let entries = times_held(Holder::Pool(self.nested_pools), id);
                coverage.note_if(entries > 1, Rule::PoolEntryRepeat);
            }
            Op::AddChild(..) => coverage.note(Rule::TreeAdd),
            Op::RemoveChild(..) | Op::RemoveFromParent(_) if events.is_empty() => {
                coverage.note(Rule::TreeRemoveAbsent);
            }
            Op::RemoveChild(..) => coverage.note(Rule::TreeRemove),
            Op::RemoveFromParent(_) => coverage.note(Rule::TreeDetach),
            Op::RemoveChildren(_) => coverage.note_if(!events.is_empty(), Rule::TreeClear),
            Op::Insert(container, item) => {
                coverage.note(Rule::ContainerInsert);
                coverage.note_if(
                    times_held(Holder::Items(container), item) > 1,
                    Rule::ContainerDuplicate,
                );
            }
            Op::Erase(..) if events.is_empty() => coverage.note(Rule::ContainerEraseAbsent),
            Op::Erase(container, item) => {
                coverage.note(Rule::ContainerErase);
                coverage.note_if(
                    times_held(Holder::Items(container), item) > 0,
                    Rule::ContainerEraseFirst,
                );
                let ends = [
                    Event::Destroyed(container),
                    Event::Fault(Fault(FaultKind::Busy, Some(container))),
                ];
                coverage
                    .note_if(ends.iter().any(|end| events.contains(end)), Rule::ContainerEraseBusy);
            }
            Op::Push => coverage.note(Rule::PoolPush),
            Op::Pop if self.nested_pools == 0 => coverage.note(Rule::PoolPopBase),
            Op::Pop => coverage.note(Rule::PoolPop),
            Op::Frame => coverage.note(Rule::FrameEnd),
            Op::Shutdown => coverage.note(Rule::ShutdownDrain),
            _ => {}
        }
    }

    fn events(&mut self, op: Op, events: &[Event]) {
        let coverage = &mut self.coverage;
        let closing = matches!(op, Op::Pop | Op::Shutdown);
        // The holders that are part-way through their releases, outermost first.
        let mut releasing: Vec<Holder> = Vec::new();
        let (mut draining, mut pools_released, mut previous) = (false, 0, None);
        for &event in events {
            match event {
                Event::Call(verb, ..) => coverage.note(match verb {
                    Verb::New => Rule::CountNew,
                    Verb::Create => Rule::PoolCreate,
                    Verb::Retain => Rule::CountRetain,
                    Verb::Release => Rule::CountRelease,
                    Verb::Autorelease => Rule::PoolAutorelease,
                    Verb::Use => Rule::ObjectUse,
                }),
                Event::Action(..) => coverage.note(Rule::DestroyActions),
                Event::Drain(_) => draining = true,
                Event::Took(Holder::Pool(_), _) | Event::Lost(_) if draining => {
                    coverage.note(if closing {
                        Rule::PoolPopReentry
                    } else {
                        Rule::PoolDrainReentry
                    });
                }
                Event::LetGo(holder, _) => {
                    let again = releasing.iter().rposition(|&open| open == holder);
                    coverage.note_if(
                        again.is_some_and(|at| at + 1 < releasing.len()),
                        Rule::DestroyDepth,
                    );
                    releasing.truncate(again.unwrap_or(releasing.len()));
                    releasing.push(holder);
                    let (first, later) = match holder {
                        Holder::Pool(_) => (Rule::PoolDrain, Rule::PoolDrainOrder),
                        Holder::Items(_) => (Rule::DestroyItems, Rule::DestroyOrder),
                        Holder::Children(_) => (Rule::DestroyChildren, Rule::DestroyOrder),
                    };
                    // An operation's first event is its own removal, not part of a destruction.
                    coverage
                        .note_if(previous.is_some(), if again.is_some() { later } else { first });
                    pools_released += usize::from(first == Rule::PoolDrain && again.is_none());
                    let from_list = matches!(previous, Some(Event::LetGo(_, Held::ChildList(node))) if holder == Holder::Children(node));
                    coverage.note_if(from_list, Rule::TreeListPooled);
                }
                Event::Dropped(_) => coverage.note(Rule::PoolEntryDropped),
                Event::Destroyed(id) => coverage.note_if(op != Op::Delete(id), Rule::DestroyZero),
                Event::Fault(Fault(FaultKind::Held | FaultKind::Busy, _)) => {
                    coverage.note(Rule::FaultSpared)
                }
                Event::Fault(_) => coverage.note(Rule::FaultRefused),
                _ => {}
            }
            previous = Some(event);
        }
        coverage.note_if(pools_released > 1, Rule::ShutdownOrder);
    }
}
