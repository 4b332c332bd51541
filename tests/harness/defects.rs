//! Measured strength: every planted defect is caught and shrunk, and the engine without them passes.

use crate::subjects::defect::{
    DEFECTS, Defect, FIRST_EXTENSION_DEFECT, FIRST_FAULT_DEFECT, FIRST_SIZE_DEFECT,
};
use crate::subjects::naive::Naive;
use crate::support;
use poolproof_check::{Level, check};
use poolproof_harness::conform::{Campaign, Counterexample, assert_conforms};
use poolproof_harness::generate::Space;
use poolproof_harness::{Engine, Rule, RuleSet, RuntimeSubject, Subject, compare};
use std::num::NonZeroUsize;

/// The programs that `conform` sends an external subject by default.
const BUDGET: u64 = 1000;
const SEEDS: u64 = 5;
/// The naive engine is quadratic, and all defects but one show below this size.
const MAX_SIZE: u32 = 300;

/// The operations that were needed, and what was found.
fn hunt(
    rule_set: RuleSet,
    seed: u64,
    make: impl Fn() -> Naive + Sync,
) -> Option<(u64, Counterexample)> {
    let mut campaign = Campaign::new(Space::new(rule_set, make().abilities()), BUDGET);
    campaign.seed = seed;
    campaign.jobs = NonZeroUsize::MIN;
    if !make().has(Defect::DrainInBlocks) {
        campaign.space.max_size = MAX_SIZE;
    }
    let outcome = campaign.run(&make, |_| {});
    Some((outcome.tally.operations, outcome.counterexample?))
}

/// "median (worst)" of the operations needed, and of the shrunk sizes.
fn measure(rule_set: RuleSet, defect: Defect, make: impl Fn() -> Naive + Sync) -> (String, usize) {
    let (mut needed, mut sizes) = (Vec::new(), Vec::new());
    // These take longest, and no seed can miss their sizes.
    let needs_size = (FIRST_SIZE_DEFECT..FIRST_FAULT_DEFECT).contains(&(defect as usize));
    for seed in 1..=if needs_size { 1 } else { SEEDS } {
        let (operations, found) =
            hunt(rule_set, seed, &make).unwrap_or_else(|| panic!("seed {seed} missed {defect:?}"));
        replays(&found, make());
        let lines = found.program.to_string().lines().count();
        // No `repeat` can name each of many objects for a second time.
        let empties_a_list = [Defect::EraseWearsOut, Defect::ShrinkingLosesChild].contains(&defect);
        assert!(lines <= 60 || empties_a_list, "{defect:?}\n{found}");
        needed.push(operations);
        sizes.push(found.program.ops.len());
    }
    needed.sort();
    sizes.sort();
    let (median, worst) = (needed.len() / 2, needed.len() - 1);
    let cell =
        format!("{} ({}) | {} ({})", needed[median], needed[worst], sizes[median], sizes[worst]);
    (cell, sizes[median])
}

/// The printed scenario passes on the runtime, and fails on the subject.
fn replays(found: &Counterexample, mut subject: Naive) {
    let scenario = poolproof_harness::scenario::parse(
        &poolproof_harness::scenario::Source::decode(found.to_string().as_bytes()),
    )
    .unwrap()
    .remove(0);
    let engine = Engine::of(found.program.setup.rule_set);
    assert_eq!(scenario.program(engine.rule_set()), found.program);
    let on_runtime = check(&scenario, &engine, &mut RuntimeSubject::default()).findings;
    assert!(
        on_runtime.iter().all(|finding| finding.expected || finding.level == Level::Warning),
        "{found}"
    );
    let on_subject = check(&scenario, &engine, &mut subject).findings;
    assert!(on_subject.iter().any(|finding| finding.level == Level::Divergence), "{found}");
}

#[test]
fn the_naive_engine_passes_with_every_defect_off() {
    for &rule_set in RuleSet::ALL {
        let mut campaign =
            Campaign::new(Space::new(rule_set, Naive::default().abilities()), BUDGET);
        campaign.space.max_size = 100;
        assert_eq!(campaign.run(&Naive::default, |_| {}).counterexample, None);
    }
}

#[test]
fn the_naive_engine_passes_over_the_extensions_too() {
    let make = || Naive::default().with_extensions();
    for &rule_set in RuleSet::ALL {
        let mut campaign = Campaign::new(Space::new(rule_set, make().abilities()), 200);
        campaign.space.max_size = 10;
        let found = campaign.run(&make, |_| {}).counterexample;
        assert_eq!(found.map(|found| found.to_string()), None);
    }
}

#[test]
#[ignore = "takes long; .ci/run runs it"]
fn every_defect_is_caught_as_the_docs_say() {
    let (mut table, mut sizes) = (String::new(), Vec::new());
    for (position, &(defect, rule_set, description)) in DEFECTS.iter().enumerate() {
        assert_eq!(defect as usize, position);
        if defect == Defect::DrainInBlocks {
            continue;
        }
        let make = || Naive::with(defect);
        let (any_program, fault_free) = match position {
            ..FIRST_FAULT_DEFECT => (
                Some(measure(rule_set, defect, make)),
                Some(measure(rule_set, defect, || make().fault_free_only())),
            ),
            FIRST_FAULT_DEFECT..FIRST_EXTENSION_DEFECT => {
                (Some(measure(rule_set, defect, make)), None)
            }
            _ => (None, Some(measure(rule_set, defect, || make().with_extensions()))),
        };
        sizes.extend(any_program.as_ref().or(fault_free.as_ref()).map(|measured| measured.1));
        let [any_program, fault_free] =
            [any_program, fault_free].map(|it| it.map_or("- | -".to_owned(), |it| it.0));
        table += &format!(
            "| {description} | {} | {any_program} | {fault_free} |\n",
            Engine::of(rule_set)
        );
    }
    sizes.sort();
    assert!(sizes[sizes.len() / 2] < 10, "{sizes:?}");
    let docs = std::fs::read_to_string("docs/evidence/defects.md").unwrap();
    assert!(
        docs.contains(&table),
        "all were caught, but docs/evidence/defects.md should now have:\n{table}"
    );
}

#[test]
#[ignore = "takes long; .ci/run runs it"]
fn a_defect_past_2048_is_shrunk_to_its_threshold() {
    let make = || Naive::with(Defect::DrainInBlocks).fault_free_only();
    let (_, found) = hunt(RuleSet::V3_5, 1, make).unwrap();
    let expected = "engine 3.17\nrepeat 2049\n  create a\nend\nshutdown\n";
    assert_eq!(found.program.to_string(), expected);
    assert!(found.to_string().contains("but the subject destroyed a#2049 a#1 a#2 "), "{found}");
    replays(&found, make());
}

#[test]
fn a_long_list_is_shown_from_its_first_difference() {
    let lines = "new a; repeat 120; new b; on-destroy a release b; end; release a";
    let program = support::program(RuleSet::V3_5, lines);
    let divergence = compare(&program, &mut Naive::with(Defect::LinesCapped)).unwrap_err();
    let mut found = Counterexample::search(&program, || Naive::with(Defect::LinesCapped)).unwrap();
    (found.program, found.divergence) = (program, divergence);
    let expected = ["the model destroys b#101 b#102 ", " after 101 on which both agree"];
    assert!(expected.iter().all(|part| found.to_string().contains(part)), "{found}");
}

#[test]
fn another_versions_behaviour_is_named_as_such() {
    let (_, found) =
        hunt(RuleSet::V3_5, 1, || Naive::with(Defect::ReentryLost).fault_free_only()).unwrap();
    assert_eq!(found.explanations, [(Rule::PoolDrainReentry, RuleSet::V3_0)]);
    assert!(found.rules.contains(&Rule::PoolDrainReentry));

    let (_, found) = hunt(RuleSet::V3_5, 1, || Naive::with(Defect::EraseLast)).unwrap();
    assert!(found.rules.contains(&Rule::ContainerEraseFirst), "{found}");
    assert_eq!(found.explanations, [], "2.2's order fits this one program, and no other");
}

#[test]
fn shrinking_rewrites_as_well_as_deletes() {
    let long = "new a; new p; autorelease a; new b; push; pop; autorelease b; add-child p a; remove-children p; drain";
    let program = support::program(RuleSet::V3_5, long);
    let found = Counterexample::search(&program, || Naive::with(Defect::DrainReversed)).unwrap();
    assert_eq!(found.program, support::program(RuleSet::V3_5, "create a; create b; frame"));

    let two_objects = support::program(RuleSet::V3_5, "new list; new x; erase list x");
    let found =
        Counterexample::search(&two_objects, || Naive::with(Defect::AbsentItemReleased)).unwrap();
    assert_eq!(found.program, support::program(RuleSet::V3_5, "new a; erase a a"));
}

#[test]
#[should_panic(expected = "create a\ncreate b\nframe\nexpect destroyed a b\n")]
fn assert_conforms_panics_with_a_scenario() {
    assert_conforms(RuleSet::V3_5, BUDGET, || Naive::with(Defect::DrainReversed));
}
