//! The game as MSVC would build it, under Wine.

use crate::msvc::{Build, Machine};
use crate::score::assert_within_one_of_linux;

fn assert_scores(name: &str, build: Build) {
    let game = build.make(name);
    assert_within_one_of_linux(name, |bug| game.play(bug));
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn a_static_engine() {
    assert_scores("msvc-static", Build::STATIC);
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn an_engine_in_a_dll() {
    assert_scores("msvc-dll", Build { is_dll: true, ..Build::STATIC });
}

#[test]
#[ignore = "needs .ci/cross-tools"]
fn an_engine_in_a_32_bit_dll() {
    assert_scores("msvc-dll-32", Build { is_dll: true, machine: Machine::X86, ..Build::STATIC });
}
