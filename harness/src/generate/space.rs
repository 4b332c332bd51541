//! Which programs may be sent to a subject.

use super::tape::Tape;
use crate::program::{
    Abilities, Activity, Edition, Event, Extension, Holder, Kind, Kinds, Mixture, Model, Nesting,
    Op, Program, RuleSet, Setup, Unspecified, deed,
};

/// How well a generated program behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Gives away only references that it owns, uses only what is alive, and has no fault.
    Disciplined,
    /// Overdraws, deletes and leaks, and still has no fault.
    Odd,
    /// Faults, and goes on.
    Hostile,
}

/// A fault-free program on which some real engines fail. SPEC.md lists them as deviations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
pub struct Space {
    /// The rules under which they run.
    pub edition: Edition,
    /// What the subject can be sent. Without `reports_faults`, each program ends with `shutdown`.
    pub abilities: Abilities,
    /// What to stay clear of.
    pub avoid: Vec<KnownFailure>,
    /// The one behaviour to generate. `None` mixes all that the subject can take.
    pub behaviour: Option<Behaviour>,
    /// The size to which the largest programs grow a [`Dimension`](super::Dimension). More than
    /// [`LARGEST_SIZE`](Self::LARGEST_SIZE) counts as that. Small programs do not depend on it.
    pub max_size: u32,
    /// The one extension to generate programs over. `None` mixes the core's programs with those of
    /// every extension that the subject has, and so does an extension that it lacks.
    pub only: Option<Extension>,
    /// Whether about half of the programs take rows from other rule sets, if the subject
    /// [takes any rules](Abilities::takes_rules). The default is true.
    pub mixes_rules: bool,
    /// The rows of the one program that is being generated.
    mixture: Mixture,
}

impl Space {
    /// The default for [`max_size`](Self::max_size): a little past 2,048.
    pub const DEFAULT_MAX_SIZE: u32 = 2_100;
    /// The limit of [`max_size`](Self::max_size).
    pub const LARGEST_SIZE: u32 = 100_000;

    /// Every program that a subject with these abilities can take.
    pub fn new(edition: impl Into<Edition>, abilities: Abilities) -> Space {
        Space {
            abilities,
            avoid: Vec::new(),
            behaviour: None,
            max_size: Space::DEFAULT_MAX_SIZE,
            only: None,
            mixes_rules: true,
            edition: edition.into(),
            mixture: Mixture::default(),
        }
    }

    /// The setup of its programs, unless they lower the maximum count or mix the rules.
    pub fn setup(&self) -> Setup {
        Setup { mixture: self.mixture, ..Setup::new(self.edition) }
    }

    /// Whether any of its programs run under a mixture.
    pub(super) fn has_mixtures(&self) -> bool {
        let only = self.only.filter(|&only| self.abilities.has(only));
        self.abilities.takes_rules && self.mixes_rules && only.is_none_or(Extension::suits_mixtures)
    }

    /// The programs under one random mixture, which is none of the rule sets.
    pub(super) fn under_mixture(&self, random: &mut fastrand::Rng) -> Space {
        // Most rows are alike from 3.0 on, so this makes either cell as likely.
        const COLUMNS: [RuleSet; 4] = [RuleSet::V2_2, RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5];
        let mixture = loop {
            let rows: Vec<_> = Mixture::ROWS
                .iter()
                .map(|&row| (row, COLUMNS[random.usize(..COLUMNS.len())]))
                .collect();
            let under = |&base: &RuleSet| Setup::new(base).with_rows(rows.iter().copied());
            if RuleSet::ALL.iter().map(under).all(Setup::is_mixed) {
                break under(&self.edition.rule_set()).mixture;
            }
        };
        let abilities = self.abilities.clone().under_mixture();
        Space { mixture, abilities, mixes_rules: false, ..self.clone() }
    }

    /// What its programs could depend on, and do not, because engines leave it unspecified.
    pub fn unspecified(&self) -> Vec<Unspecified> {
        let widest = self.extensions().max();
        widest.map_or(Vec::new(), |widest| Unspecified::of(self.setup().edition, widest))
    }

    /// The extensions that it has programs over.
    pub(super) fn extensions(&self) -> impl Iterator<Item = Extension> {
        let only = self.only.filter(|&only| self.abilities.has(only));
        let is_wanted = move |&it: &_| self.abilities.has(it) && only.is_none_or(|only| only == it);
        Extension::ALL.iter().copied().filter(is_wanted)
    }

    /// Those that its programs may have, from the best to the worst, each as often as its share.
    fn behaviours(&self) -> &[Behaviour] {
        use Behaviour::{Disciplined, Hostile, Odd};
        let mix = match self.abilities {
            Abilities { needs_discipline: true, .. } => &[Disciplined][..],
            Abilities { reports_faults: false, .. } => &[Disciplined, Odd],
            _ => &[Disciplined, Odd, Hostile, Hostile],
        };
        match &self.behaviour {
            Some(wanted) if mix.contains(wanted) => std::slice::from_ref(wanted),
            _ => mix,
        }
    }

    pub(super) fn draw_behaviour(&self, tape: &mut Tape) -> Behaviour {
        tape.one_of(self.behaviours()).unwrap_or(Behaviour::Disciplined)
    }

    pub(super) fn worst_behaviour(&self) -> Behaviour {
        self.behaviours().last().copied().unwrap_or(Behaviour::Disciplined)
    }

    /// Whether `program` may be sent.
    pub fn admits(&self, program: &Program) -> bool {
        let is_usual = program.setup.unmixed() == self.setup().unmixed();
        let complete = is_usual && program.ops.last() == Some(&Op::Shutdown);
        let may_mix = || {
            self.abilities.takes_rules
                && Extension::of_all(&program.ops).is_none_or(Extension::suits_mixtures)
        };
        let early_shutdown = program.ops.iter().rev().skip(1).any(|&op| op == Op::Shutdown);
        (self.abilities.reports_faults || complete)
            && (!program.setup.is_mixed() || may_mix())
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
        let (mut kinds, classes) =
            (Kinds::default(), Kinds::of(program.ops.iter().copied()).to_vec());
        let mut may_send = |op| {
            kinds.note(op).is_ok()
                && !adopts_scene(op, &classes)
                && self.allows(op, &model)
                && model.apply(op).iter().all(|event| self.abilities.bears(event))
                && !self.excludes(op, &model)
        };
        program.ops.iter().take_while(|&&op| may_send(op)).count()
    }

    /// The known failures that are avoided, less those that no program of this size could meet.
    #[cfg(feature = "process")]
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

    /// Whether `op`, the model's latest operation, is unspecified or a failure that this space avoids.
    pub(super) fn excludes(&self, op: Op, model: &Model) -> bool {
        Unspecified::met_by(op, model, self.setup().edition).is_some()
            || self.avoids(KnownFailure::FullPool)
                && (overfills(model.events()) || helpers_may_overfill(model))
            || self.avoids(KnownFailure::DeepCascade) && depth(model.events()) > SAFE_DEPTH
    }
}

/// Whether a pool's vector may have to grow during its drain.
fn overfills(events: &[Event]) -> bool {
    events.split(|event| matches!(event, Event::Began(Activity::Drain(_)))).any(|drain| {
        let entries =
            drain.iter().filter(|e| matches!(e, Event::LetGo(Holder::Pool(_), _))).count();
        let late = drain.iter().filter(|event| matches!(event, Event::Lost(_))).count();
        let capacity = FIRST_CAPACITY * entries.div_ceil(FIRST_CAPACITY).next_power_of_two();
        entries + late > capacity
    })
}

/// The same where the services have put objects of their own in the pool. The model does not count
/// those, and any line may add one, so a drain with lines must stay far below the first capacity.
fn helpers_may_overfill(model: &Model) -> bool {
    const ROOM_FOR_EACH: usize = 4;
    let is_crowded = |drain: &[Event]| {
        let entries =
            drain.iter().filter(|e| matches!(e, Event::LetGo(Holder::Pool(_), _))).count();
        let lines = drain.iter().filter(|event| matches!(event, Event::Line(..))).count();
        lines > 0 && (entries + lines) * ROOM_FOR_EACH > FIRST_CAPACITY
    };
    let mut drains =
        model.events().split(|event| matches!(event, Event::Began(Activity::Drain(_)))).skip(1);
    *model.services() != Default::default() && drains.any(is_crowded)
}

/// Whether `op` makes a scene a child, which the rules do not describe.
fn adopts_scene(op: Op, kinds: &[Kind]) -> bool {
    matches!(deed(op), Op::AddChild(_, child) if kinds.get(child.0 as usize) == Some(&Kind::Scene))
}

/// The most destructions that were under way at once.
fn depth(journal: &[Event]) -> u32 {
    let mut nesting = Nesting::new(0);
    let mut deepest = 0;
    for &event in journal {
        let depth = nesting.read(event);
        *depth += u32::from(matches!(event, Event::Began(Activity::Destruction(_))));
        deepest = deepest.max(*depth);
    }
    deepest
}
