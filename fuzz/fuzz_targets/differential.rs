//! The runtime against the model, on generated programs.
#![no_main]

use poolproof_harness::{fuzz, generate::AnyProgram};

libfuzzer_sys::fuzz_target!(|program: AnyProgram| fuzz::differential(&program));
