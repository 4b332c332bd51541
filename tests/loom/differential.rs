//! Generated programs: the outcomes that loom finds are exactly those that the model allows.
//!
//! That none is forbidden checks the code. That none is missing checks the check: an oracle that
//! allowed everything, or a search that skipped a race, would fail here.

use crate::explore::{Exploration, explore};
use crate::oracle::allowed;
use crate::primitives::{DEFECT, DETAIL, Defect, Detail};
use crate::program::{Call, Outcome, Program, Seen};
use crate::subject::execute;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;
use std::panic;
use std::sync::{Mutex, Once};

fn found(program: &Program) -> Exploration<Outcome> {
    let program = program.clone();
    explore(move || execute(&program))
}

fn compare(found: &BTreeSet<Outcome>, allowed: &BTreeSet<Outcome>) {
    if let Some(outcome) = found.difference(allowed).next() {
        panic!("the model forbids {outcome:?}");
    }
    if let Some(outcome) = allowed.difference(found).next() {
        panic!("loom never found {outcome:?}");
    }
}

/// The seeds in `POOLPROOF_SEEDS`, as in `7..8`, to replay one program or to search further.
fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("POOLPROOF_SEEDS").ok()?;
    let range = |(from, to): (&str, &str)| Some(from.parse().ok()?..to.parse().ok()?);
    Some(text.split_once("..").and_then(range).expect("POOLPROOF_SEEDS should be like 7..8"))
}

/// Has this test's next panic print `context`. It goes straight to standard error, because loom
/// can abort after a deadlock, and captured output would be lost.
fn show_on_panic(context: Option<String>) {
    thread_local!(static CONTEXT: Cell<Option<String>> = const { Cell::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            // Loom ends its threads with a panic that has no message.
            if let Some(context) = panic.payload_as_str().and_then(|_| CONTEXT.take()) {
                let _ = writeln!(io::stderr(), "{panic}\n{context}");
            }
            usual(panic);
        }));
    });
    CONTEXT.set(context);
}

/// Checks `programs` programs, each with as many calls on each thread as `shape` says.
fn check(detail: Detail, shape: &[usize], programs: u64) {
    // Loom maps fresh stacks for each execution, so two searches at once are slower than in turn.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    DETAIL.set(detail);
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let (mut executions, mut outcomes, mut racy, mut seen) = (0, 0, 0, BTreeSet::new());
    for seed in chosen_seeds().unwrap_or(0..programs) {
        let program = Program::generate(seed, shape);
        let replay = format!("POOLPROOF_SEEDS={:?} cargo test --test loom {test}", seed..seed + 1);
        show_on_panic(Some(format!("{program:?}\nreplay: {replay}")));
        let found = found(&program);
        compare(&found.outcomes, &allowed(&program));
        show_on_panic(None);
        executions += found.executions;
        outcomes += found.outcomes.len();
        racy += u64::from(found.outcomes.len() > 1);
        seen.extend(found.outcomes.into_iter().flat_map(|outcome| outcome.seen.concat()));
    }
    println!("{executions} executions, {outcomes} outcomes, {racy} programs with more than one");
    if chosen_seeds().is_none() {
        assert!(racy * 4 > programs, "too few of the programs have a race");
        let faults = ["object.dead", "destroy.held", "count.overflow"].map(Err).map(Seen::Answer);
        let wanted = [Seen::Destructor(0, 1), Seen::Destructor(1, 0), Seen::Answer(Ok(2))];
        for event in faults.iter().chain(&wanted) {
            assert!(seen.contains(event), "no program reached {event:?}");
        }
    }
}

#[test]
fn two_threads_match_the_model() {
    check(Detail::Steps, &[3, 3], 400);
}

#[test]
fn three_threads_match_the_model() {
    check(Detail::Steps, &[2, 1, 1], 150);
}

#[test]
fn two_threads_match_the_model_with_stale_loads() {
    check(Detail::Full, &[2, 2], 150);
}

#[test]
#[should_panic(expected = "the model forbids")]
fn a_lost_update_is_forbidden_by_the_model() {
    DEFECT.set(Some(Defect::BlindStore));
    let threads = vec![vec![Call::Retain(0)], vec![Call::Release(0)]];
    let program = Program { setup: Vec::new(), threads, destructors: [None; 2] };
    compare(&found(&program).outcomes, &allowed(&program));
}
