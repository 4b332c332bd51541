//! `poolproof_harness::check` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Engine, Keyword, Rule, Subject, scenario::Scenario};
use poolproof_harness::check::{Finding, HistoryLine, Level, Remark, Report, check};

fn type_report(it: Report) {
    fn has<X: Clone + Debug + Default>() {} let _ = has::<Report>;
    let _: Vec<Finding> = it.findings;
    let _: u64 = it.operations;
    let _: u64 = it.withheld;
    let _: u64 = it.expectations;
    let _: Option<(u32, Keyword)> = it.unsent;
}
fn type_level(it: Level) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Level>;
    let _: Level = Level::Fault;
    let _: Level = Level::Warning;
    let _: Level = Level::Expectation;
    let _: Level = Level::Divergence;
}
fn type_finding(it: Finding) {
    fn has<X: Clone + Debug>() {} let _ = has::<Finding>;
    let _: Level = it.level;
    let _: Option<Rule> = it.rule;
    let _: u32 = it.line;
    let _: String = it.message;
    let _: String = it.label;
    let _: Vec<String> = it.objects;
    let _: Option<Remark> = it.cause;
    let _: Vec<Remark> = it.related;
    let _: Vec<HistoryLine> = it.history;
    let _: String = it.engine_would;
    let _: String = it.fix;
    let _: String = it.last_words;
    let _: u64 = it.count;
    let _: bool = it.expected;
}
fn type_remark(it: Remark) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Remark>;
    let _: u32 = it.line;
    let _: String = it.text;
}
fn type_history_line(it: HistoryLine) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<HistoryLine>;
    let _: u64 = it.skipped;
    let _: u32 = it.line;
    let _: u32 = it.count;
    let _: String = it.text;
}
fn level_name(it: Level) -> &'static str { Level::name(it) }
fn call_check(scenario: &Scenario, engine: &Engine, subject: &mut impl Subject) -> Report {
    check(scenario, engine, subject)
}
