//! `poolproof_harness::generate` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Abilities, Op, Program, RuleSet, Setup};
use poolproof_harness::generate::{AnyProgram, KnownFailure, Space, Temperament};

fn type_any_program(it: AnyProgram) {
    fn has<X: Clone>() {} let _ = has::<AnyProgram>;
    let _: Program = it.0;
    let _: fn(Program) -> AnyProgram = AnyProgram;
}
fn any_program_is_debug(it: AnyProgram) -> impl Debug { it }
fn any_program_is_arbitrary(it: AnyProgram) -> impl quickcheck::Arbitrary { it }
fn any_program_from_tape(tape: &[u8]) -> AnyProgram { AnyProgram::from_tape(tape) }
fn space_strategy(it: &Space) -> impl proptest::strategy::Strategy<Value = Program> {
    Space::strategy(it)
}
fn type_temperament(it: Temperament) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Temperament>;
    let _: Temperament = Temperament::Disciplined;
    let _: Temperament = Temperament::Odd;
    let _: Temperament = Temperament::Hostile;
}
fn type_known_failure(it: KnownFailure) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<KnownFailure>;
    let _: KnownFailure = KnownFailure::FullPool;
    let _: KnownFailure = KnownFailure::NestedShutdown;
    let _: KnownFailure = KnownFailure::AfterShutdown;
}
fn type_space(it: Space) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Space>;
    let _: RuleSet = it.rule_set;
    let _: Abilities = it.abilities;
    let _: Vec<KnownFailure> = it.avoid;
    let _: Option<Temperament> = it.temperament;
}
fn known_failure_of(rule_set: RuleSet) -> Vec<KnownFailure> { KnownFailure::of(rule_set) }
fn known_failure_description(it: KnownFailure) -> &'static str { KnownFailure::description(it) }
fn space_new(rule_set: RuleSet, abilities: Abilities) -> Space { Space::new(rule_set, abilities) }
fn space_generate(it: &Space, tape: &[u8]) -> Program { Space::generate(it, tape) }
fn space_seeded(it: &Space, seed: u64, index: u64) -> Program { Space::seeded(it, seed, index) }
fn space_admits(it: &Space, program: &Program) -> bool { Space::admits(it, program) }
fn space_fit(it: &Space, setup: Setup, ops: &[Op]) -> Program { Space::fit(it, setup, ops) }
fn any_program_is_fuzzable(it: AnyProgram) -> impl for<'a> arbitrary::Arbitrary<'a> { it }
