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
    assert!(tally.cut_short <= number / 50, "{} programs were cut short", tally.cut_short);
    tally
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
    let programs = (0..1500).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    assert_all_agree(programs, "proptest");
}

#[test]
fn every_call_agrees_under_quickcheck() {
    let mut random = Gen::from_size_and_seed(100, support::seed());
    let programs = (0..1500).map(|_| quickcheck::Arbitrary::arbitrary(&mut random));
    assert_all_agree(programs, "quickcheck");
}

#[test]
fn every_call_agrees_in_the_fuzz_target() {
    let decode = |tape: Vec<u8>| Program::arbitrary_take_rest(Unstructured::new(&tape)).unwrap();
    assert_all_agree(tapes(1500).map(decode), "the fuzz target");
}

#[test]
fn crowds_of_tens_agree() {
    assert_large_ones_agree(&[9, 21, 33, 65], 60);
}

#[test]
fn crowds_of_hundreds_agree() {
    assert_large_ones_agree(&[129, 257, 513], 36);
}

#[test]
fn crowds_of_thousands_agree() {
    assert_large_ones_agree(&[1025], 30);
    assert_large_ones_agree(&[4097], 15);
}

#[test]
fn a_printed_program_reads_back_the_same() {
    let large = (0..100).map(|seed| Program::large(1025, seed));
    for program in tapes(200).map(|tape| Program::from_tape(&tape)).chain(large) {
        assert_eq!(program.to_string().parse(), Ok(program));
    }
}
