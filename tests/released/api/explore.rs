//! `poolproof_harness::explore` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Divergence, Model, Op, Program, RuleSet, Subject};
use poolproof_harness::explore::{Alphabet, Bounds, Broken, Exploration, Snapshot, Theorem, explore};

fn type_alphabet(it: Alphabet) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Alphabet>;
    let _: Alphabet = Alphabet::Pools;
    let _: Alphabet = Alphabet::Tree;
    let _: Alphabet = Alphabet::Containers;
    let _: Alphabet = Alphabet::Destructors;
    let _: Alphabet = Alphabet::Mixed;
}
fn type_bounds(it: Bounds) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Bounds>;
    let _: Alphabet = it.alphabet;
    let _: u32 = it.objects;
    let _: u32 = it.pools;
    let _: u32 = it.entries;
    let _: NonZeroU32 = it.count;
    let _: u32 = it.items;
    let _: u32 = it.actions;
    let _: u32 = it.strays;
}
fn alphabet_name(it: Alphabet) -> &'static str { Alphabet::name(it) }
fn alphabet_bounds(it: Alphabet) -> Bounds { Alphabet::bounds(it) }
const _: &[Alphabet] = Alphabet::ALL;
fn type_exploration(it: Exploration) {
    fn has<X: Clone + Debug>() {} let _ = has::<Exploration>;
    let _: u64 = it.states;
    let _: u64 = it.transitions;
    let _: Option<(Program, Broken)> = it.refutation;
}
fn type_broken(it: Broken) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Broken>;
    let _: fn(&'static str) -> Broken = Broken::Theorem;
    let _: fn(Divergence) -> Broken = Broken::Subject;
}
fn call_explore<S: Subject>(rule_set: RuleSet, bounds: Bounds, theorems: &[Theorem], make: impl Fn() -> S + Send + Sync + 'static) -> Exploration {
    explore(rule_set, bounds, theorems, make)
}
fn type_snapshot<'a>(it: Snapshot<'a>) {
    fn has<X: Clone + Copy + Debug>() {} let _ = has::<Snapshot<'a>>;
    let _: &'a Model = it.before;
    let _: Op = it.op;
    let _: &'a Model = it.model;
    let _: bool = it.finished;
    let _: &'a [i64] = it.pending;
}
fn type_theorem(it: Theorem) {
    fn has<X: Clone + Copy + Debug>() {} let _ = has::<Theorem>;
    let _: &'static str = it.id;
    let _: fn(&Snapshot) -> bool = it.holds;
}
fn theorem_new(id: &'static str, holds: fn(&Snapshot) -> bool) -> Theorem {
    Theorem::new(id, holds)
}
const _: &[Theorem] = Theorem::ALL;
