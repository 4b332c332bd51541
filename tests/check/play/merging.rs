//! Merging states loses nothing: the search finds the faults of every order written out by hand.

use super::read;
use crate::support::{checked::checked, seed};
use poolproof_check::{Finding, Level, check_without_repairs};
use poolproof_harness::{Engine, Rule, RuntimeSubject};
use std::collections::BTreeMap;

const DESIGNS: u64 = 6;
const DEPTH: usize = 4;
const EVENTS: [&str; 3] = ["one", "two", "three"];

const SET_UP: &str = "create scene;immortal scene;create hero;set scene _hero hero;\
    add-child scene hero;create list;set scene _list list;let a null;let b null;\
    let done false;let ticked false;when update hero;let ticked true;end";
const DEEDS: [&str; 12] = [
    "create a",
    "create b;add-child hero b",
    "let b a",
    "let a null",
    "if a;insert list a;end",
    "let b last list",
    "if b;remove-from-parent b;end",
    "create move;run-action hero move 2;when done move;let done true;end",
    "remove-from-parent hero no-cleanup",
    "if not parent hero;add-child scene hero;end",
    "schedule hero",
    "stop-actions hero",
];
/// All are false at first.
const TESTS: [&str; 7] =
    ["a", "b", "done", "ticked", "last list", "not running hero", "not a is b"];

/// Each function has a null pointer of its own, which it uses in some states only.
fn random_design(random: &mut fastrand::Rng) -> String {
    let function = |name| {
        let [first, second] = [(); 2].map(|()| random.choice(TESTS).unwrap());
        let deeds = [(); 2].map(|()| random.choice(DEEDS).unwrap()).join(";");
        format!(
            "let no_{name} null;function {name};\
             if {first};if {second};use no_{name};end;end;{deeds};end"
        )
    };
    format!("{SET_UP};{}", EVENTS.map(function).join(";"))
}

/// For each rule, and each null pointer, the fewest events that lead to its fault.
type Shortest = BTreeMap<(Rule, Option<String>), usize>;

fn note(shortest: &mut Shortest, fault: &Finding, events: usize) {
    let rule = fault.rule.unwrap();
    let pointer = fault.objects.first().filter(|_| rule == Rule::PointerNull).cloned();
    let fewest = shortest.entry((rule, pointer)).or_insert(events);
    *fewest = events.min(*fewest);
}

fn faults(text: &str) -> Vec<Finding> {
    let design = read(text).unwrap();
    let report = check_without_repairs(&design, &Engine::default(), &mut RuntimeSubject::default());
    report.findings.into_iter().filter(|finding| finding.level == Level::Fault).collect()
}

fn searched(design: &str) -> Shortest {
    let events = EVENTS.map(|name| format!("event {name};call {name};end")).join(";");
    let mut shortest = Shortest::new();
    for fault in faults(&format!("{design};{events};run-scene scene;play {DEPTH}")) {
        let order = &fault.order.as_ref().unwrap().events;
        note(&mut shortest, &fault, order.iter().filter(|event| *event != "quit").count());
    }
    shortest
}

/// Runs each order from the start, as a design without `play`. Returns how many there were.
fn enumerated(design: &str) -> (Shortest, u64) {
    let (mut shortest, mut orders) = (Shortest::new(), 0);
    let mut waiting = vec![(format!("{design};run-scene scene;frame"), 0, false)];
    while let Some((lines, events, is_covered)) = waiting.pop() {
        orders += 1;
        for fault in faults(&format!("{lines};quit;shutdown")) {
            note(&mut shortest, &fault, events);
        }
        if events < DEPTH {
            let switch = if is_covered { "pop-scene" } else { "create empty;push-scene empty" };
            waiting.push((format!("{lines};{switch};frame"), events + 1, !is_covered));
            let calls = EVENTS.map(|name| format!("call {name}"));
            for step in calls.iter().map(String::as_str).chain(["frame"]) {
                waiting.push((format!("{lines};{step}"), events + 1, is_covered));
            }
        }
    }
    (shortest, orders)
}

#[test]
fn the_search_finds_each_fault_of_a_naive_enumeration_in_as_few_events() {
    let mut random = fastrand::Rng::with_seed(seed());
    let (mut orders, mut compared) = (0, 0);
    for _ in 0..DESIGNS {
        let design = random_design(&mut random);
        let (expected, tried) = enumerated(&design);
        assert_eq!(searched(&design), expected, "{design}");
        (orders, compared) = (orders + tried, compared + expected.len() as u64);
    }
    assert!(compared > 0);
    let figures = [(DESIGNS, "designs"), (orders, "orders"), (compared, "faults")];
    checked(&figures, "the search of `play` against each order run alone");
}
