//! `poolproof_harness::scenario` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Engine, Program, RuleSet};
use poolproof_harness::scenario::{MAX_ERRORS, MAX_FILE_BYTES, MAX_NESTING, MAX_STEPS, ParseError,
    Scenario, Source, parse};

fn type_scenario(it: Scenario) {
    fn has<X: Clone + Debug + Default>() {} let _ = has::<Scenario>;
}
fn scenario_is_partial_eq(it: Scenario) -> impl PartialEq { it }
fn scenario_title(it: &Scenario) -> Option<&str> { Scenario::title(it) }
fn scenario_engines(it: &Scenario) -> Vec<Engine> { Scenario::engines(it) }
fn scenario_program(it: &Scenario, rule_set: RuleSet) -> Program { Scenario::program(it, rule_set) }
const _: usize = MAX_FILE_BYTES;
const _: usize = MAX_NESTING;
const _: u64 = MAX_STEPS;
const _: usize = MAX_ERRORS;
fn type_parse_error(it: ParseError) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<ParseError>;
    let _: u32 = it.line;
    let _: Range<usize> = it.span;
    let _: String = it.message;
    let _: Option<String> = it.help;
}
fn parse_error_is_display(it: ParseError) -> impl Display { it }
fn parse_error_is_error(it: ParseError) -> impl std::error::Error { it }
fn call_parse(source: &Source) -> Result<Vec<Scenario>, Vec<ParseError>> { parse(source) }
fn scenario_is_display(it: Scenario) -> impl Display { it }
fn scenario_recording(program: &Program) -> Scenario { Scenario::recording(program) }
fn type_source(it: Source) {
    fn has<X: Clone + Debug>() {} let _ = has::<Source>;
}
fn source_decode(bytes: &[u8]) -> Source { Source::decode(bytes) }
fn source_line(it: &Source, number: u32) -> &str { Source::line(it, number) }
fn source_statement_span(it: &Source, number: u32) -> Range<usize> {
    Source::statement_span(it, number)
}
