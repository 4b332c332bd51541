//! Finding the rule set that a subject follows, or the nearest, and where it departs from it.

use super::probe::{Probing, probe};
use crate::conform::Counterexample;
use crate::conform::Shortfall;
use crate::conform::{Campaign, Tally};
use crate::generate::{KnownFailure, Space};
use crate::lockstep::Mismatch;
use crate::program::{Abilities, Edition, Engine, Extension, Unspecified};
use crate::scenario::Scenario;
use crate::subject::Subject;
use std::cmp::Reverse;

/// A subject that fails this many examples under a rule set is not sent the rest.
const PATIENCE: usize = 12;

/// What is asked about a subject that stands for a real engine.
#[derive(Clone, Debug, Default)]
pub struct Inquiry {
    /// The version that it claims to be. `None` tries every rule set, and mixtures of them if the
    /// subject takes any rules.
    pub engine: Option<Engine>,
    /// Whether to send the programs on which real engines are known to fail.
    pub include_known_failures: bool,
    /// Short scenarios that tell rule sets apart, such as the examples of SPEC.md.
    pub examples: Vec<Scenario>,
    /// Replaces the default of [`Space::max_size`].
    pub max_size: Option<u32>,
    /// [`Space::only`]
    pub only: Option<Extension>,
}

/// The answer to an [`Inquiry`]. For a subject without the services, an edition stands for its rule
/// set, and only one edition of each is tried.
#[derive(Clone, Debug, Default)]
pub struct Detection {
    /// How it fared on the examples, under each rule set that was tried.
    pub probings: Vec<Probing>,
    /// The known failures that it was spared.
    pub avoided: Vec<KnownFailure>,
    /// What else it was spared, because engines leave it unspecified.
    pub unspecified: Vec<Unspecified>,
    /// The rule sets that it follows, each with the work that showed it.
    pub followed: Vec<(Edition, Tally)>,
    /// If it follows none: the nearest, and its departures from that, shortest first.
    pub departures: Option<(Edition, Vec<Counterexample>)>,
    /// The rule sets under which nothing diverged, but too little was compared to say that it
    /// follows them.
    pub untested: Vec<(Edition, Shortfall)>,
}

impl Inquiry {
    /// Tries the examples under each candidate rule set, and then the campaign that `plan` makes
    /// under those that fit best. `progress` is told of each batch of its programs that is done.
    ///
    /// A subject that [takes any rules](Abilities::takes_rules) must follow every candidate. If it
    /// departs from one, it is said to follow none.
    pub fn run<S: Subject>(
        &self,
        make: &(impl Fn() -> S + Sync),
        plan: impl Fn(Space) -> Campaign,
        progress: impl Fn(u64) + Sync,
    ) -> Detection {
        let probings = self.probe_candidates(&mut make());
        let mut detection = Detection::default();
        let takes_rules = probings.iter().any(|probing| probing.space.abilities.takes_rules);
        for probing in if takes_rules { failures_first(&probings) } else { nearest(&probings) } {
            let space = &probing.space;
            let edition = probing.edition();
            add_new(&mut detection.avoided, space.left_out());
            add_new(&mut detection.unspecified, space.unspecified());
            if let Some(shortfall) = Shortfall::of_abilities(&space.abilities) {
                detection.untested.push((edition, shortfall));
                continue;
            }
            let mut found = probing.counterexamples(make);
            // After a crash or a hang, generated programs would only meet it again, and slowly.
            if !found.iter().any(|found| matches!(found.divergence.mismatch, Mismatch::Failure(_)))
            {
                let outcome = plan(space.clone()).run(make, &progress);
                if let Some(one_more) = outcome.counterexample {
                    one_more.add_to(&mut found);
                }
                if found.is_empty() {
                    match Shortfall::of_tally(&outcome.tally) {
                        Some(shortfall) => detection.untested.push((edition, shortfall)),
                        None => detection.followed.push((edition, outcome.tally)),
                    }
                    continue;
                }
            }
            found.sort_by_key(|found| found.program.ops.len());
            if edition != Edition::Axmol || detection.departures.is_none() {
                detection.departures = Some((edition, found));
            }
            if takes_rules {
                detection.followed.clear();
                break;
            }
        }
        if !detection.followed.is_empty() {
            detection.departures = None;
        }
        Detection { probings, ..detection }
    }

    fn probe_candidates(&self, subject: &mut dyn Subject) -> Vec<Probing> {
        let has_services = subject.abilities().has(Extension::Services);
        let mut candidates =
            self.engine.as_ref().map_or(Edition::RUN.to_vec(), |engine| vec![engine.edition()]);
        // No request tells a subject to follow Axmol's services in place of 3.17's.
        if !has_services || subject.abilities().takes_rules && self.engine.is_none() {
            candidates.iter_mut().for_each(|edition| *edition = edition.rule_set().edition());
            candidates.dedup();
        }
        let try_rules = |edition| {
            probe(&self.space(edition, subject.abilities()), &self.examples, PATIENCE, subject)
        };
        candidates.into_iter().map(try_rules).collect()
    }

    fn space(&self, edition: Edition, abilities: Abilities) -> Space {
        let mut space = Space::new(edition, abilities);
        space.only = self.only;
        space.mixes_rules = self.engine.is_none();
        space.max_size = self.max_size.unwrap_or(space.max_size);
        if !self.include_known_failures {
            space.avoid = KnownFailure::of(space.edition.rule_set());
        }
        if self.engine.as_ref().is_some_and(|engine| !engine.has_base_pool_twice()) {
            space.avoid.retain(|&failure| failure != KnownFailure::NestedShutdown);
        }
        space
    }
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}

fn failures_first(probings: &[Probing]) -> Vec<&Probing> {
    let mut all = Vec::from_iter(probings);
    all.sort_by_key(|probing| probing.failed().len() == 0);
    all
}

/// Those without a failure, or else the one with the fewest, and of equals the newest cocos2d-x.
fn nearest(probings: &[Probing]) -> Vec<&Probing> {
    let clean: Vec<_> = probings.iter().filter(|probing| probing.failed().len() == 0).collect();
    if !clean.is_empty() {
        return clean;
    }
    let merit = |probing: &&Probing| {
        (Reverse(probing.failed().len()), probing.passed(), probing.edition() != Edition::Axmol)
    };
    Vec::from_iter(probings.iter().max_by_key(merit))
}
