//! `poolproof_harness::fuzz` as 0.1 had it.

use super::standard::*;
use poolproof_harness::generate::AnyProgram;
use poolproof_harness::fuzz::{Script, differential, parser, runtime_api};

fn type_script(it: Script) {
    fn has<X: Debug>() {} let _ = has::<Script>;
}
fn call_runtime_api(script: Script) { runtime_api(script) }
fn call_differential(program: &AnyProgram) { differential(program) }
fn call_parser(bytes: &[u8]) { parser(bytes) }
fn script_is_arbitrary(it: Script) -> impl for<'a> arbitrary::Arbitrary<'a> { it }
