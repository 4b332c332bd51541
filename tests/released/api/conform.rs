//! `poolproof_harness::conform` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Coverage, Divergence, Failure, Program, Rule, RuleSet, Subject};
use poolproof_harness::{generate::Space, scenario::Scenario};
use poolproof_harness::conform::{Campaign, Counterexample, Outcome, Probing, Shard, Tally,
    assert_conforms, probe};

fn type_shard(it: Shard) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Shard>;
}
fn type_campaign(it: Campaign) {
    fn has<X: Clone + Debug>() {} let _ = has::<Campaign>;
    let _: Space = it.space;
    let _: u64 = it.programs;
    let _: u64 = it.seed;
    let _: Shard = it.shard;
    let _: NonZeroUsize = it.jobs;
}
fn type_tally(it: Tally) {
    fn has<X: Clone + Debug + Default + PartialEq + Eq>() {} let _ = has::<Tally>;
    let _: u64 = it.programs;
    let _: u64 = it.operations;
    let _: Coverage = it.coverage;
}
fn type_outcome(it: Outcome) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Outcome>;
    let _: Tally = it.tally;
    let _: Option<Counterexample> = it.counterexample;
}
fn shard_is_default(it: Shard) -> impl Default { it }
fn shard_is_from_str(it: Shard) -> impl FromStr<Err = &'static str> { it }
fn campaign_new(space: Space, programs: u64) -> Campaign { Campaign::new(space, programs) }
fn campaign_programs_here(it: &Campaign) -> u64 { Campaign::programs_here(it) }
fn campaign_run<S: Subject>(it: &Campaign, make: &(impl Fn() -> S + Sync), progress: impl Fn(u64) + Sync) -> Outcome {
    Campaign::run(it, make, progress)
}
fn type_counterexample(it: Counterexample) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Counterexample>;
    let _: Program = it.program;
    let _: Divergence = it.divergence;
    let _: Vec<Rule> = it.rules;
    let _: Vec<(Rule, RuleSet)> = it.explanations;
    let _: bool = it.reproducible;
}
fn counterexample_is_display(it: Counterexample) -> impl Display { it }
fn counterexample_search<S: Subject>(program: &Program, make: impl Fn() -> S) -> Option<Counterexample> {
    Counterexample::search(program, make)
}
fn counterexample_of_greeting(rule_set: RuleSet, failure: Failure) -> Counterexample {
    Counterexample::of_greeting(rule_set, failure)
}
fn call_assert_conforms<S: Subject>(rule_set: RuleSet, programs: u64, make: impl Fn() -> S + Sync) {
    assert_conforms(rule_set, programs, make)
}
fn type_probing(it: Probing) {
    fn has<X: Clone + Debug>() {} let _ = has::<Probing>;
}
fn probing_passed(it: &Probing) -> usize { Probing::passed(it) }
fn probing_failed(it: &Probing) -> impl ExactSizeIterator<Item = usize> { Probing::failed(it) }
fn probing_counterexamples<S: Subject>(it: &Probing, make: &impl Fn() -> S) -> Vec<Counterexample> {
    Probing::counterexamples(it, make)
}
fn counterexample_add_to(it: Counterexample, found: &mut Vec<Counterexample>) {
    Counterexample::add_to(it, found)
}
fn call_probe(space: &Space, probes: &[Scenario], patience: usize, subject: &mut impl Subject) -> Probing {
    probe(space, probes, patience, subject)
}
