//! Short fixed programs, each about one rule, that tell which rules a subject follows.

use crate::conform::Counterexample;
use crate::coverage::Coverage;
use crate::generate::Space;
use crate::lockstep::{Aspect, Compared, Divergence, compare_counted};
use crate::program::{Edition, Extension, Program, Setup, introduced};
use crate::scenario::Scenario;
use crate::subject::Subject;

/// The most divergences that are shrunk and reported for one subject.
const MOST_REPORTED: usize = 5;

/// How a subject fared on the probes under one rule set.
#[derive(Clone, Debug)]
pub struct Probing {
    pub(super) space: Space,
    failed: Vec<(usize, Program, Divergence)>,
    passed: usize,
    /// The work on each program on which the subject agreed, whether or not that makes a pass.
    agreed: Vec<Compared>,
    patience: usize,
}

/// Runs as much of each of `probes` as `space` admits, and none of one that needs an extension which
/// the subject has not opted in to. It gives up after `patience` failures.
pub fn probe(
    space: &Space,
    probes: &[Scenario],
    patience: usize,
    subject: &mut dyn Subject,
) -> Probing {
    let mut probing = Probing {
        space: space.clone(),
        failed: Vec::new(),
        passed: 0,
        agreed: Vec::new(),
        patience,
    };
    let mut tried = Vec::new();
    for (position, scenario) in probes.iter().enumerate() {
        let Program { setup: Setup { max_count, .. }, ops: whole } =
            scenario.program(space.edition.rule_set());
        if whole.iter().filter_map(|&op| Extension::of(op)).any(|it| !space.abilities.has(it)) {
            continue;
        }
        let mut setup = space.setup();
        if space.abilities.takes_rules && space.abilities.reports_faults {
            setup.max_count = max_count;
        }
        let program = space.fit(setup, &whole);
        if probing.gave_up() || tried.contains(&program) {
            continue;
        }
        tried.push(program.clone());
        match compare_counted(&program, subject) {
            Ok(compared) => {
                let has_object = program.ops.iter().any(|&op| introduced(op).is_some());
                let is_possible = whole.iter().all(|&op| space.abilities.missing(op).is_none());
                probing.passed += usize::from(has_object && is_possible && compared.withheld == 0);
                probing.agreed.push(compared);
            }
            Err(divergence) => probing.failed.push((position, program, divergence)),
        }
    }
    probing
}

impl Probing {
    /// The programs that the subject may be sent under these rules.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The edition whose services were tried, if the subject has any.
    pub fn edition(&self) -> Edition {
        self.space.setup().edition
    }

    /// Whether it failed so many probes that it was sent no more.
    pub fn gave_up(&self) -> bool {
        self.failed.len() >= self.patience
    }

    /// How many different programs passed. One does not count if it was cut short before it made an
    /// object, or if its probe needs an operation that the subject lacks.
    pub fn passed(&self) -> usize {
        self.passed
    }

    /// Whether `aspect` was compared in any probe on which the subject agreed.
    pub fn covers(&self, aspect: Aspect) -> bool {
        self.agreed.iter().any(|compared| compared.covers(aspect))
    }

    /// The positions of the probes that failed.
    pub fn failed(&self) -> impl ExactSizeIterator<Item = usize> {
        self.failed.iter().map(|failure| failure.0)
    }

    /// A counterexample for each failure that an earlier one does not account for, up to five.
    pub fn counterexamples<S: Subject>(&self, make: &impl Fn() -> S) -> Vec<Counterexample> {
        let mut found: Vec<Counterexample> = Vec::new();
        let mut failures: Vec<_> = self.failed.iter().collect();
        failures.sort_by_key(|(.., divergence)| divergence.sent);
        for (_, program, divergence) in failures {
            let coverage = Coverage::of(program);
            let covered =
                |known: &Counterexample| known.rules.iter().all(|&rule| coverage.times(rule) > 0);
            if found.len() < MOST_REPORTED && !found.iter().any(covered) {
                Counterexample::shrink(&self.space, program.clone(), divergence.clone(), make)
                    .add_to(&mut found);
            }
        }
        found
    }
}

impl Counterexample {
    /// Adds this to `found`, unless one there has its explanation or exercises only its rules.
    pub fn add_to(self, found: &mut Vec<Counterexample>) {
        let accounts_for_it = |known: &Counterexample| {
            known.rules.iter().all(|rule| self.rules.contains(rule))
                || known.explanations.iter().any(|reason| self.explanations.contains(reason))
        };
        if !found.iter().any(accounts_for_it) {
            found.push(self);
        }
    }
}
