//! `poolproof_harness::versions` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Rule, RuleSet, scenario::Scenario};
use poolproof_harness::versions::{Comparison, Parting, Step, side_by_side};

fn type_comparison(it: Comparison) {
    fn has<X: Clone + Debug>() {} let _ = has::<Comparison>;
    let _: usize = it.length;
    let _: Vec<Step> = it.steps;
    let _: Vec<Parting> = it.partings;
}
fn type_step(it: Step) {
    fn has<X: Clone + Debug>() {} let _ = has::<Step>;
    let _: usize = it.position;
    let _: u32 = it.line;
    let _: String = it.statement;
    let _: Vec<Vec<String>> = it.results;
}
fn type_parting(it: Parting) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Parting>;
    let _: (RuleSet, RuleSet) = it.between;
    let _: bool = it.only_faults;
    let _: usize = it.position;
    let _: u32 = it.line;
    let _: Vec<Rule> = it.rules;
}
fn call_side_by_side(scenario: &Scenario) -> Comparison { side_by_side(scenario) }
