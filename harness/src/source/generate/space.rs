//! Which programs may be sent to a subject.

use crate::program::{Abilities, Event, Holder, Model, Op, Program, RuleSet, Setup};

/// How well a generated program behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Temperament {
    /// Gives away only references that it owns, uses only what is alive, and has no fault.
    Disciplined,
    /// Overdraws, deletes and leaks, and still has no fault.
    Odd,
    /// Faults, and goes on.
    Hostile,
}

/// A fault-free program on which some real engines fail. SPEC.md lists them as deviations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KnownFailure {
    /// 3.0 to 3.4: an autorelease during the drain of a pool whose vector is full.
    FullPool,
    /// 3.0 and 3.1: `shutdown` while a nested pool is open.
    NestedShutdown,
    /// 2.2: anything after `shutdown`.
    AfterShutdown,
}

/// The entries at which the vector of a 3.0 to 3.4 pool is first full.
pub(super) const FULL_POOL: usize = 150;

impl KnownFailure {
    /// The failures of any engine that follows `rule_set`.
    pub fn of(rule_set: RuleSet) -> Vec<KnownFailure> {
        match rule_set {
            RuleSet::V2_2 => vec![KnownFailure::AfterShutdown],
            RuleSet::V3_0 => vec![KnownFailure::FullPool, KnownFailure::NestedShutdown],
            RuleSet::V3_5 => Vec::new(),
            _ => unreachable!("the harness does not know {rule_set:?}"),
        }
    }

    /// What such a program does, for a report.
    pub fn description(self) -> &'static str {
        match self {
            KnownFailure::FullPool => "an autorelease during the drain of a full pool (3.0 to 3.4)",
            KnownFailure::NestedShutdown => "`shutdown` with a nested pool open (3.0 and 3.1)",
            KnownFailure::AfterShutdown => "operations after `shutdown` (2.2)",
        }
    }
}

/// The programs that may be sent to a subject.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Space {
    /// The rules under which they run.
    pub rule_set: RuleSet,
    /// What the subject can be sent. Without `reports_faults`, each program ends with `shutdown`.
    pub abilities: Abilities,
    /// What to stay clear of.
    pub avoid: Vec<KnownFailure>,
    /// The one temperament to generate. `None` mixes all that the subject can take.
    pub temperament: Option<Temperament>,
    /// The size to which the largest programs grow a [`Dimension`](super::Dimension). More than
    /// [`LARGEST_SIZE`](Self::LARGEST_SIZE) counts as that. Small programs do not depend on it.
    pub max_size: u32,
}

impl Space {
    /// The default for [`max_size`](Self::max_size): a little past 2,048.
    pub const DEFAULT_MAX_SIZE: u32 = 2_100;
    /// The limit of [`max_size`](Self::max_size).
    pub const LARGEST_SIZE: u32 = 100_000;

    /// Every program that a subject with these abilities can take.
    pub fn new(rule_set: RuleSet, abilities: Abilities) -> Space {
        let max_size = Space::DEFAULT_MAX_SIZE;
        Space { rule_set, abilities, avoid: Vec::new(), temperament: None, max_size }
    }

    /// Whether `program` may be sent.
    pub fn admits(&self, program: &Program) -> bool {
        let mut model = program.setup.model();
        let complete =
            program.setup == Setup::new(self.rule_set) && program.ops.last() == Some(&Op::Shutdown);
        let early_shutdown = program.ops.iter().rev().skip(1).any(|&op| op == Op::Shutdown);
        (self.abilities.reports_faults || complete)
            && !(early_shutdown && self.avoids(KnownFailure::AfterShutdown))
            && program.ops.iter().all(|&op| {
                self.allows(op, &model) && {
                    let events = model.apply(op);
                    events.iter().all(|event| self.abilities.bears(event))
                        && !self.overfills(events)
                }
            })
    }

    /// The longest start of `ops` that may be sent, closed with `shutdown` if it must be.
    pub fn fit(&self, setup: Setup, ops: &[Op]) -> Program {
        let candidate = |length: usize| {
            let mut program = Program::new(setup, ops[..length].iter().copied());
            if !self.abilities.reports_faults && program.ops.last() != Some(&Op::Shutdown) {
                program.ops.push(Op::Shutdown);
            }
            program
        };
        let fitting = (1..=ops.len()).rev().map(candidate).find(|program| self.admits(program));
        fitting.unwrap_or_else(|| candidate(0))
    }

    pub(super) fn avoids(&self, failure: KnownFailure) -> bool {
        self.avoid.contains(&failure)
    }

    /// Whether `op` may come next, faults aside.
    pub(super) fn allows(&self, op: Op, model: &Model) -> bool {
        let nested_shutdown = op == Op::Shutdown && model.current_pool() > 0;
        self.abilities.missing(op).is_none()
            && !(nested_shutdown && self.avoids(KnownFailure::NestedShutdown))
    }

    pub(super) fn overfills(&self, events: &[Event]) -> bool {
        let is_entry =
            |event: &&Event| matches!(event, Event::LetGo(Holder::Pool(_), _) | Event::Lost(_));
        events.len() > FULL_POOL
            && self.avoids(KnownFailure::FullPool)
            && events.iter().any(|event| matches!(event, Event::Lost(_)))
            && events.iter().filter(is_entry).count() > FULL_POOL
    }
}
