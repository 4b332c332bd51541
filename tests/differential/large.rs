//! Scenes of 100,000 objects on a small stack. The comparison's steps are counted, and must be
//! in proportion to the operations.

use crate::subjects::liar::Liar;
use crate::support;
use poolproof_check::{Finding, check};
use poolproof_harness::Rule;
use std::fmt::Write;

const OBJECTS: usize = 100_000;

/// A step is a count that the subject gives, or a child that it lists.
fn findings(text: &str) -> Vec<Finding> {
    let (scenario, mut subject) = (support::scenario(text), Liar::honest());
    let report = check(&scenario, &scenario.engines()[0], &mut subject);
    let steps = (subject.counts_given.get() + subject.children_listed.get()) as u64;
    let operations = report.operations;
    assert!((operations..100 * operations).contains(&steps), "{steps} steps for {operations}");
    report.findings
}

/// The rule and the count of each finding, under 2.2 and then 3.17.
fn run(text: String) -> Vec<(Option<Rule>, u64)> {
    let both = move || {
        let each = ["2.2", "3.17"].map(|engine| findings(&format!("engine {engine};{text}")));
        each.iter().flatten().map(|finding| (finding.rule, finding.count)).collect()
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(both).unwrap().join().unwrap()
}

fn lines(numbers: impl Iterator<Item = usize>, line: impl Fn(usize) -> String) -> String {
    numbers.fold(String::new(), |mut text, n| {
        write!(text, "{};", line(n)).unwrap();
        text
    })
}

fn objects() -> String {
    format!("new n0;{}", lines(1..OBJECTS, |n| format!("create n{n}")))
}

#[test]
#[ignore = "slow"]
fn a_wide_scene_loses_its_children_and_items_one_by_one() {
    let fill = lines(1..OBJECTS, |n| format!("add-child n0 n{n};insert n0 n{n}"));
    let empty = lines((1..OBJECTS).rev(), |n| format!("remove-child n0 n{n};erase n0 n{n}"));
    assert_eq!(run(format!("{}{fill}frame;{empty}expect live n0=1", objects())), []);
}

#[test]
fn a_deep_chain_is_built_in_pairs_and_destroyed() {
    let order = (1..OBJECTS).step_by(2).chain((2..OBJECTS).step_by(2));
    let links = lines(order, |n| format!("add-child n{} n{n}", n - 1));
    assert_eq!(run(format!("{}{links}frame;release n0;expect live", objects())), []);
}

#[test]
fn dropped_entries_and_repeated_faults_cost_a_step_each() {
    let text =
        format!("engine 2.2;repeat {OBJECTS};create kept;create x;delete x;end;frame;expect live");
    assert!(findings(&text).is_empty());

    let text =
        format!("create x;repeat {OBJECTS};autorelease x;end;frame;expect fault destroy.held");
    let each = [(Some(Rule::OwnerOverdrawn), 1), (Some(Rule::DestroyHeld), OBJECTS as u64)];
    assert_eq!(run(text), [each, each].concat());
}

#[test]
fn a_scene_that_grows_between_shutdowns_is_reported_once() {
    let grow = lines(1..OBJECTS / 4, |n| format!("create n{n};add-child n{} n{n};shutdown", n - 1));
    assert_eq!(run(format!("new n0;{grow}")), [(Some(Rule::LeakUnreleased), 1); 2]);
}

#[test]
fn a_long_cycle_is_one_warning() {
    let ring = lines(0..OBJECTS, |n| format!("insert n{n} n{}", (n + 1) % OBJECTS));
    assert_eq!(
        run(format!("{}{ring}release n0;shutdown", objects())),
        [(Some(Rule::LeakCycle), 1); 2]
    );
}

#[test]
fn many_expectations_and_many_findings_cost_a_step_each() {
    let warned = lines(0..OBJECTS / 4, |n| format!("new n{n};expect warning leak.unreleased"));
    assert_eq!(findings(&format!("{warned}shutdown")).len(), OBJECTS / 4);

    let wrong = "expect live;expect destroyed;expect fault object.dead;".repeat(OBJECTS / 10);
    let text = format!("repeat {OBJECTS};create x;end;new last;frame;{wrong}");
    assert_eq!(findings(&text).len(), 3 * OBJECTS / 10);
}
