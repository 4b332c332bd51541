//! Which programs may be sent to a subject.

use crate::program::{Abilities, Activity, Event, Holder, Model, Op, Program, RuleSet, Setup};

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
    /// All: a destruction so deep that the engine's recursion may overflow its stack.
    DeepCascade,
}

/// The entries at which the vector of a 3.0 to 3.4 pool is first full. It then doubles.
pub(super) const FIRST_CAPACITY: usize = 150;
/// The deepest destruction that is no known failure. Axmol, unoptimized and under AddressSanitizer,
/// overflows an 8 MB stack from about 3,500.
pub(super) const SAFE_DEPTH: u32 = 3_000;

impl KnownFailure {
    /// The failures of any engine that follows `rule_set`.
    pub fn of(rule_set: RuleSet) -> Vec<KnownFailure> {
        use KnownFailure::{AfterShutdown, DeepCascade, FullPool, NestedShutdown};
        match rule_set {
            RuleSet::V2_2 => vec![AfterShutdown, DeepCascade],
            RuleSet::V3_0 => vec![FullPool, NestedShutdown, DeepCascade],
            RuleSet::V3_5 => vec![DeepCascade],
            _ => unreachable!("the harness does not know {rule_set:?}"),
        }
    }

    /// What such a program does, for a report.
    pub fn description(self) -> &'static str {
        match self {
            KnownFailure::FullPool => "an autorelease during the drain of a full pool (3.0 to 3.4)",
            KnownFailure::NestedShutdown => "`shutdown` with a nested pool open (3.0 and 3.1)",
            KnownFailure::AfterShutdown => "operations after `shutdown` (2.2)",
            KnownFailure::DeepCascade => {
                "a destruction more than 3,000 objects deep (all versions)"
            }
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
        let complete =
            program.setup == Setup::new(self.rule_set) && program.ops.last() == Some(&Op::Shutdown);
        let early_shutdown = program.ops.iter().rev().skip(1).any(|&op| op == Op::Shutdown);
        (self.abilities.reports_faults || complete)
            && !(early_shutdown && self.avoids(KnownFailure::AfterShutdown))
            && self.sendable(program) == program.ops.len()
    }

    /// The longest start of `ops` that may be sent, closed with `shutdown` if it must be. If over
    /// 64 starts in a row cannot be closed, it may be a shorter one.
    pub fn fit(&self, setup: Setup, ops: &[Op]) -> Program {
        const CAREFUL_ATTEMPTS: usize = 64;
        let candidate = |length: usize| {
            let mut program = Program::new(setup, ops[..length].iter().copied());
            if !self.abilities.reports_faults && program.ops.last() != Some(&Op::Shutdown) {
                program.ops.push(Op::Shutdown);
            }
            program
        };
        // Nothing that goes past the first forbidden operation can fit.
        let whole = Program::new(setup, ops.iter().copied());
        let skipped = ops.len() - whole.ops.len();
        let mut length = ops.len().min(self.sendable(&whole) + skipped);
        // Only the closing `shutdown` is in doubt. Far from the end, the search takes longer strides.
        for attempt in 0_usize.. {
            let program = candidate(length);
            if length == 0 || self.admits(&program) {
                return program;
            }
            length = length.saturating_sub(1 << attempt.saturating_sub(CAREFUL_ATTEMPTS).min(24));
        }
        unreachable!("the length reaches 0")
    }

    /// How many of the program's operations come before the first that may not be sent.
    fn sendable(&self, program: &Program) -> usize {
        let mut model = program.setup.model();
        let mut may_send = |op| {
            self.allows(op, &model)
                && model.apply(op).iter().all(|event| self.abilities.bears(event))
                && !self.meets_known_failure(&model)
        };
        program.ops.iter().take_while(|&&op| may_send(op)).count()
    }

    /// The known failures that are avoided, less those that no program of this size could meet.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = KnownFailure> {
        let goes_deep = self.max_size > Space::DEFAULT_MAX_SIZE;
        let matters = move |&failure: &_| failure != KnownFailure::DeepCascade || goes_deep;
        self.avoid.iter().copied().filter(matters)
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

    /// Whether the model's latest operation is one that this space avoids.
    pub(super) fn meets_known_failure(&self, model: &Model) -> bool {
        self.avoids(KnownFailure::FullPool) && overfills(model.events())
            || self.avoids(KnownFailure::DeepCascade) && depth(model.journal()) > SAFE_DEPTH
    }
}

/// Whether a pool's vector may have to grow during its drain.
fn overfills(events: &[Event]) -> bool {
    events.split(|event| matches!(event, Event::Drain(_))).any(|drain| {
        let entries =
            drain.iter().filter(|e| matches!(e, Event::LetGo(Holder::Pool(_), _))).count();
        let late = drain.iter().filter(|event| matches!(event, Event::Lost(_))).count();
        let capacity = FIRST_CAPACITY * entries.div_ceil(FIRST_CAPACITY).next_power_of_two();
        entries + late > capacity
    })
}

/// The most destructions that were under way at once.
fn depth(journal: &[Event]) -> u32 {
    let (mut depth, mut deepest) = (0, 0);
    for event in journal {
        depth += u32::from(matches!(event, Event::Began(Activity::Destruction(_))));
        depth -= u32::from(matches!(event, Event::Ended(Activity::Destruction(_))));
        deepest = deepest.max(depth);
    }
    deepest
}
