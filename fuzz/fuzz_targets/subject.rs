//! A `Subject` against the model. Copy this for a type of your own.
#![no_main]
use poolproof_harness::{RuleSet, RuntimeSubject, fuzz};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    fuzz::conforms(RuleSet::V3_5.edition(), tape, RuntimeSubject::default); // Put your type here.
});
