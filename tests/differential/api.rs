//! Every public call of the runtime against the model.

use crate::support::{self, checked::checked};
use arbitrary::{Arbitrary, Unstructured};
use poolproof_harness::api::{Program, Tally, assert_agrees};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use quickcheck::Gen;

/// The driver supplies the programs, and the harness shrinks one that fails.
fn assert_all_agree(programs: impl Iterator<Item = Program>, what: &str) -> Tally {
    let (mut tally, mut number) = (Tally::default(), 0);
    for program in programs {
        tally += assert_agrees(&program);
        number += 1;
    }
    let figures = [(number, "programs"), (tally.calls, "calls"), (tally.inspections, "states")];
    checked(&figures, &format!("the runtime's API against the model: {what}"));
    tally
}

fn assert_every_call_agrees(programs: impl Iterator<Item = Program>, what: &str) {
    assert_eq!(assert_all_agree(programs, what).unreached(), [""; 0]);
}

fn assert_large_ones_agree(sizes: &[u32], programs: u64) {
    let first = support::seed() << 32;
    let of_size = |&size| (0..programs).map(move |index| Program::large(size, first | index));
    assert_all_agree(sizes.iter().flat_map(of_size), &format!("crowds of {sizes:?}"));
}

fn tapes(number: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(support::seed());
    (0..number).map(move |_| (0..random.usize(..600)).map(|_| random.u8(..)).collect())
}

#[test]
fn every_call_agrees_under_proptest() {
    let config = Config { rng_seed: RngSeed::Fixed(support::seed()), ..Config::default() };
    let (mut runner, strategy) = (TestRunner::new(config), Program::strategy());
    let programs = (0..2000).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    assert_every_call_agrees(programs, "proptest");
}

#[test]
fn every_call_agrees_under_quickcheck() {
    let mut random = Gen::from_size_and_seed(100, support::seed());
    let programs = (0..2000).map(|_| quickcheck::Arbitrary::arbitrary(&mut random));
    assert_every_call_agrees(programs, "quickcheck");
}

#[test]
fn every_call_agrees_in_the_fuzz_target() {
    let decode = |tape: Vec<u8>| Program::arbitrary_take_rest(Unstructured::new(&tape)).unwrap();
    assert_every_call_agrees(tapes(2000).map(decode), "the fuzz target");
}

#[test]
fn crowds_of_tens_agree() {
    assert_large_ones_agree(&[9, 21, 33, 65], 90);
}

#[test]
fn crowds_of_hundreds_agree() {
    assert_large_ones_agree(&[129, 257, 513], 51);
}

#[test]
fn crowds_of_thousands_agree() {
    assert_large_ones_agree(&[1025], 45);
    assert_large_ones_agree(&[4097], 21);
}

#[test]
fn a_printed_program_reads_back_the_same() {
    let large = (0..100).map(|seed| Program::large(1025, seed));
    for program in tapes(200).map(|tape| Program::from_tape(&tape)).chain(large) {
        assert_eq!(program.to_string().parse(), Ok(program));
    }
}

#[test]
fn a_text_that_is_no_program_is_refused_with_its_line() {
    let error = |text: &str| text.parse::<Program>().unwrap_err().to_string();
    assert_eq!(error("rules 4"), "line 1: expected 2.2, 3.0 or 3.5, but found `4`");
    assert_eq!(error("rules 3.5\nalloc 1+i%0"), "line 2: expected a number, but found `1+i%0`");
    assert_eq!(error("rules 3.5\n\nrepeat 2 { frame"), "line 3: expected a call");
    let nested = "line 1: expected a destructor's call, but found `frame`";
    assert_eq!(error("rules 3.5; on_destroy 0 { frame }"), nested);
}

/// A program that a failure has printed replays from this folder.
#[test]
fn the_saved_programs_agree() {
    let files = std::fs::read_dir("tests/differential/calls").unwrap();
    let texts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let tally = assert_all_agree(texts.map(|text| text.parse().unwrap()), "saved");
    assert!(tally.calls > 0);
}

/// The text of the Rust files in a folder, without those of its folders.
fn sources(folder: &str) -> String {
    let paths = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|it| it == "rs"));
    files.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// A new call needs a word in harness/src/api/verb.rs, a meaning in the oracle, and a line in the driver.
#[test]
fn no_public_call_is_left_out() {
    let driver =
        sources("harness/src/api/driver") + include_str!("../../harness/src/api/lockstep.rs");
    let receivers = [
        (" Runtime<", ["runtime.", "Runtime::"]),
        (" Context<", ["context.", "Context::"]),
        (" Handle ", ["handle.", "Handle::"]),
        (" Scope<", ["scope.", "Scope::"]),
        (" Walker ", ["walker.", "Walker::"]),
    ];
    let (runtime, mut receiver, mut calls) = (sources("impl/src"), None, 0);
    for line in runtime.lines() {
        if line.starts_with("impl") {
            receiver = receivers.iter().find(|(name, _)| line.contains(name));
        } else if let Some((_, ways)) = receiver
            && let Some(signature) = line.strip_prefix("    pub fn ")
        {
            let name = signature.split(['(', '<']).next().unwrap();
            let is_made = driver.contains(&format!("{}{name}(", ways[0]))
                || driver.contains(&format!("{}{name}", ways[1]));
            assert!(is_made, "nothing compares `{}{name}` with the model", ways[1]);
            calls += 1;
        }
    }
    assert!(calls > 70, "only {calls} calls were found");
}
