//! What the test programs share.
#![allow(dead_code, reason = "each test program uses a part")]

pub mod checked;
pub mod command;
pub mod cpp;
pub mod exercise;
pub mod game;
pub mod holders;

use poolproof_check::{Finding, check};
use poolproof_harness::scenario::{Scenario, Source, parse};
use poolproof_harness::{Program, RuleSet, RuntimeSubject};

/// The seed of every random test. `POOLPROOF_SEED` overrides it.
pub fn seed() -> u64 {
    let seed = std::env::var("POOLPROOF_SEED").map_or(1, |text| text.parse().unwrap());
    println!("to replay a failure, run this test with POOLPROOF_SEED={seed}");
    seed
}

/// Reads one scenario, in which `;` also ends a line.
pub fn scenario(text: &str) -> Scenario {
    parse(&Source::decode(text.replace(';', "\n").as_bytes())).unwrap().remove(0)
}

pub fn program(rule_set: RuleSet, text: &str) -> Program {
    scenario(text).program(rule_set)
}

/// The findings of a scenario under its first engine.
pub fn findings(text: &str) -> Vec<Finding> {
    let scenario = scenario(text);
    check(&scenario, &scenario.engines()[0], &mut RuntimeSubject::default()).findings
}

/// The rules that `program` exercises, the warnings among them.
pub fn exercised(program: &Program) -> std::collections::BTreeSet<poolproof_harness::Rule> {
    let coverage = poolproof_harness::Coverage::of(program);
    let rules = poolproof_harness::Rule::ALL.iter().copied();
    let (mut warner, mut model) = (poolproof_check::warner(program), program.setup.model());
    for &op in &program.ops {
        model.apply(op);
        warner.observe(op, &model);
    }
    rules.filter(|&rule| coverage.times(rule) > 0).chain(warner.finish()).collect()
}
