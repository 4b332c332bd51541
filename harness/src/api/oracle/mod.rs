//! What each call of the runtime means, as operations and views of the model.
//!
//! The model has every count, holder and order. The oracle adds what is the program's own, such as
//! its data and its variables, and the queues of SPEC.md's rules for the runtime.

mod blocks;
mod destruction;
mod handles;
mod leaks;
mod order;
mod views;
mod walker;

use super::outcome::{Answer, FOREIGN, Failure, Note, Outcome, Panic};
use super::program::{Destructor, Program, Step};
use super::verb::Verb;
use blocks::Block;
use poolproof_model::{self as model, Fault, FaultKind, Id, Member, Model, Op, RuleSet};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use walker::Walker;

type Reply = Result<Answer, Failure>;

/// What the program has put in an object.
#[derive(Default)]
struct Data {
    number: u32,
    handles: Vec<Id>,
    panics: bool,
    destructors: Vec<Destructor>,
}

#[derive(Default)]
pub(super) struct Oracle {
    model: Model,
    /// Of each object that the program has an id for.
    data: BTreeMap<Id, Data>,
    /// By variable.
    handles: BTreeMap<u32, Id>,
    walkers: BTreeMap<u32, Walker>,
    /// Innermost last.
    blocks: Vec<Block>,
    /// `handle.deferred`: the objects of dropped handles, oldest first.
    dropped: VecDeque<Id>,
    /// The faults that the next drain reports.
    unreported: Vec<Fault>,
    /// The objects that clones have taken past the maximum count.
    overflowed: BTreeSet<Id>,
    /// The calls that destructors have made.
    asked: BTreeSet<Verb>,
    // The rest lasts for one call.
    faults: Vec<Fault>,
    panic: Option<Panic>,
    log: Vec<Note>,
}

impl Oracle {
    pub(super) fn new(program: &Program) -> Oracle {
        let mut rules = program.rule_set.rules();
        rules.max_count = program.max_count.get();
        rules.services.put_releases_first =
            program.release_first_in_put || program.rule_set == RuleSet::V3_0;
        Oracle { model: Model::new(rules).pausing(), ..Oracle::default() }
    }

    pub(super) fn model(&self) -> &Model {
        &self.model
    }

    /// The objects that the program has ids for, dead or alive.
    pub(super) fn objects(&self) -> impl ExactSizeIterator<Item = Id> + DoubleEndedIterator {
        self.data.keys().copied()
    }

    pub(super) fn asked(&self) -> &BTreeSet<Verb> {
        &self.asked
    }

    pub(super) fn call(&mut self, step: &Step) -> Outcome {
        let result = self.reply(step);
        // `destroy.panic`
        let result = self.panic.take().map_or(result, |panic| Err(Failure::Panic(panic)));
        self.faults.clear();
        Outcome { result, log: std::mem::take(&mut self.log) }
    }

    fn reply(&mut self, step: &Step) -> Reply {
        let [first, second, ..] = step.operands;
        let (one, other) = (self.id(first), self.id(second));
        match step.verb {
            Verb::Push => return self.apply(Op::Push),
            Verb::Pop if self.model.current_pool() == 0 && !self.model.rules().base_pop_drains => {
                return self.apply(Op::Pop);
            }
            Verb::Pop => return self.drain_by(&[Op::Pop]),
            Verb::Drain => return self.drain_by(&[Op::Drain]),
            Verb::Frame => return self.drain_by(&[Op::Frame]),
            Verb::Shutdown => return self.drain_by(&[Op::Shutdown]),
            Verb::CreateChild => {
                if let Some(child) = self.name(second) {
                    self.run(Op::Call(model::Verb::Create, child));
                    return self.apply(Op::AddChild(one, child));
                }
            }
            Verb::PurgeUnusedKeys => return self.purge_unused_keys(one),
            Verb::OnDestroy => self.data_mut(one)?.destructors.extend(step.destructor.clone()),
            Verb::Arm => self.data_mut(one)?.panics = true,

            Verb::CreateWith => self.begin_init(first),
            Verb::Scope => self.begin_scope(),
            Verb::End => return self.end_block(step.ending()),

            Verb::Own => self.own(first, second),
            Verb::Hold => self.hold(one, second)?,
            Verb::Clone => self.clone_handle(first, second),
            Verb::Drop => self.assign(first, None),
            Verb::IntoId => return Ok(Answer::Object(self.handles.remove(&first))),
            Verb::Give => self.give(one, second)?,
            Verb::Take => {
                let handle = self.data_mut(one)?.handles.pop();
                self.assign(second, handle);
            }

            Verb::PlaceBefore => return self.place(one, other, 0),
            Verb::PlaceAfter => return self.place(one, other, 1),
            Verb::Sort => self.sort(one, second)?,

            Verb::Walker => {
                self.require_alive(other)?;
                self.restart(first, other)?;
            }
            Verb::Restart => self.restart(first, other)?,
            Verb::Next => {
                let node = self.walkers.entry(first).or_default().next(&self.model);
                return Ok(Answer::Nodes(node.into_iter().collect()));
            }
            Verb::SkipChildren => self.walkers.entry(first).or_default().skip_children(),
            Verb::Fork => {
                let walker = self.walkers.get(&first).cloned().unwrap_or_default();
                self.walkers.insert(second, walker);
            }
            Verb::NextElsewhere => return Ok(Answer::Object(None)),

            Verb::WalkMut => self.walk_mut(one, second)?,
            Verb::Write => self.data_mut(one)?.number = second,
            Verb::Swap => return Ok(Answer::Flag(self.swap(one, other))),
            Verb::IterMut => {
                let alive = self.data.iter_mut().filter(|(id, _)| self.model.count(**id) > 0);
                alive.for_each(|(_, data)| data.number += 1);
                return self.view(&Step::new(Verb::Iter, &[]));
            }
            Verb::Alloc | Verb::Create if one != FOREIGN => {}
            _ => {
                return match self.operation(step) {
                    Some(op) => self.apply(op),
                    None => self.view(step),
                };
            }
        }
        Ok(Answer::Nothing)
    }

    /// The one operation that the call is, if it is one. The program now has an id for what it makes.
    fn operation(&mut self, step: &Step) -> Option<Op> {
        let [one, other, _, value] = step.operands.map(|number| self.id(number));
        Some(match step.verb {
            Verb::Alloc => Op::Call(model::Verb::New, self.name(step.operands[0])?),
            Verb::Create => Op::Call(model::Verb::Create, self.name(step.operands[0])?),
            Verb::Retain => Op::Call(model::Verb::Retain, one),
            Verb::Release => Op::Call(model::Verb::Release, one),
            Verb::Autorelease => Op::Call(model::Verb::Autorelease, one),
            Verb::Touch => Op::Call(model::Verb::Use, one),
            Verb::Delete => Op::Delete(one),
            Verb::AddChild => Op::AddChild(one, other),
            Verb::RemoveChild => Op::RemoveChild(one, other),
            Verb::RemoveChildren => Op::RemoveChildren(one),
            Verb::RemoveFromParent => Op::RemoveFromParent(one),
            Verb::Insert => Op::Insert(one, other),
            Verb::Erase => Op::Erase(one, other),
            Verb::Set => Op::Member(Member::Set(one, step.word(), Some(value))),
            Verb::Unset => Op::Member(Member::Set(one, step.word(), None)),
            Verb::Put => Op::Member(Member::Put(one, step.word(), value)),
            Verb::EraseKey => Op::Member(Member::EraseKey(one, step.word())),
            Verb::PurgeUnused => Op::Member(Member::PurgeUnused(one)),
            _ => return None,
        })
    }

    fn purge_unused_keys(&mut self, map: Id) -> Reply {
        self.require_alive(map)?;
        for (key, value) in self.entries(map) {
            if self.model.count(value) == 1 {
                self.run(Op::Member(Member::EraseKey(map, key)));
            }
        }
        self.report()
    }

    fn swap(&mut self, one: Id, other: Id) -> bool {
        let are_disjoint = one != other && self.is_alive(one) && self.is_alive(other);
        if are_disjoint {
            let numbers = [other, one].map(|id| self.data[&id].number);
            for (id, number) in [one, other].into_iter().zip(numbers) {
                self.data.entry(id).or_default().number = number;
            }
        }
        are_disjoint
    }

    /// A call that is one operation.
    fn apply(&mut self, op: Op) -> Reply {
        if self.run(op) {
            return Err(Failure::Refused(std::mem::take(&mut self.faults)));
        }
        self.report()
    }

    /// Ends a call that was not refused.
    fn report(&mut self) -> Reply {
        let faults = std::mem::take(&mut self.faults);
        if faults.is_empty() { Ok(Answer::Nothing) } else { Err(Failure::WentOn(faults)) }
    }

    /// Runs `ops` with no maximum count.
    fn without_maximum(&mut self, ops: impl IntoIterator<Item = Op>) {
        let max_count = self.model.rules().max_count;
        self.model.set_max_count(u32::MAX);
        for op in ops {
            assert!(!self.run(op), "the model refused {op:?}");
        }
        self.model.set_max_count(max_count);
    }

    fn id(&self, number: u32) -> Id {
        if self.data.contains_key(&Id(number)) { Id(number) } else { FOREIGN }
    }

    /// Gives the program an id for an object that is to be made, unless it has one.
    fn name(&mut self, number: u32) -> Option<Id> {
        (self.id(number) == FOREIGN).then(|| {
            self.data.insert(Id(number), Data { number, ..Data::default() });
            Id(number)
        })
    }

    fn is_alive(&self, id: Id) -> bool {
        self.model.count(id) > 0
    }

    /// `id.stale`
    fn require_alive(&self, id: Id) -> Result<(), Failure> {
        if self.is_alive(id) { Ok(()) } else { Err(Failure::Refused(vec![dead(id)])) }
    }

    fn data_mut(&mut self, id: Id) -> Result<&mut Data, Failure> {
        self.require_alive(id)?;
        Ok(self.data.entry(id).or_default())
    }
}

fn dead(id: Id) -> Fault {
    Fault(FaultKind::Dead, Some(id))
}
