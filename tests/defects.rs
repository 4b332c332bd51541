//! Measured strength: every planted defect is caught and shrunk, and the engine without them passes.

mod support;

use poolproof_harness::check::{Level, check};
use poolproof_harness::conform::{Campaign, Counterexample, assert_conforms};
use poolproof_harness::generate::Space;
use poolproof_harness::{Engine, Rule, RuleSet, RuntimeSubject, Subject};
use support::defect::{DEFECTS, Defect, FIRST_FAULT_DEFECT};
use support::naive::Naive;

/// The programs that `conform` sends an external subject by default.
const BUDGET: u64 = 1000;
const SEEDS: u64 = 5;

/// The operations that were needed, and what was found.
fn hunt(
    rule_set: RuleSet,
    seed: u64,
    make: impl Fn() -> Naive + Sync,
) -> Option<(u64, Counterexample)> {
    let mut campaign = Campaign::new(Space::new(rule_set, make().abilities()), BUDGET);
    campaign.seed = seed;
    let outcome = campaign.run(&make, |_| {});
    Some((outcome.tally.operations, outcome.counterexample?))
}

/// "median (worst)" of the operations needed, and of the shrunk sizes.
fn measure(rule_set: RuleSet, defect: Defect, make: impl Fn() -> Naive + Sync) -> (String, usize) {
    let (mut needed, mut sizes) = (Vec::new(), Vec::new());
    for seed in 1..=SEEDS {
        let (operations, found) =
            hunt(rule_set, seed, &make).unwrap_or_else(|| panic!("seed {seed} missed {defect:?}"));
        replays(&found, make());
        needed.push(operations);
        sizes.push(found.program.ops.len());
    }
    needed.sort();
    sizes.sort();
    (format!("{} ({}) | {} ({})", needed[2], needed[4], sizes[2], sizes[4]), sizes[2])
}

/// The printed scenario passes on the runtime, and fails on the subject.
fn replays(found: &Counterexample, mut subject: Naive) {
    let scenario = poolproof_harness::scenario::parse(
        &poolproof_harness::scenario::Source::decode(found.to_string().as_bytes()),
    )
    .unwrap()
    .remove(0);
    let engine = Engine::for_rules(found.program.setup.rule_set);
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
        assert_conforms(rule_set, 2000, Naive::default);
    }
}

#[test]
fn every_defect_is_caught_as_the_docs_say() {
    let (mut table, mut sizes) = (String::new(), Vec::new());
    for (position, &(defect, rule_set, description)) in DEFECTS.iter().enumerate() {
        assert_eq!(defect as usize, position);
        let (any_program, size) = measure(rule_set, defect, || Naive::with(defect));
        let fault_free = match position < FIRST_FAULT_DEFECT {
            true => measure(rule_set, defect, || Naive::with(defect).fault_free_only()).0,
            false => "- | -".to_owned(),
        };
        table += &format!(
            "| {description} | {} | {any_program} | {fault_free} |\n",
            Engine::for_rules(rule_set)
        );
        sizes.push(size);
    }
    sizes.sort();
    assert!(sizes[sizes.len() / 2] < 10, "{sizes:?}");
    let docs = std::fs::read_to_string("docs/defects.md").unwrap();
    assert!(
        docs.contains(&table),
        "all were caught, but docs/defects.md should now have:\n{table}"
    );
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
