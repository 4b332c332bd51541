//! A `Subject` against the model. Copy this, with a type of your own and the rules that it follows.
#![no_main]
use poolproof_harness::{RuleSet, RuntimeSubject, fuzz};

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    for rule_set in RuleSet::ALL {
        fuzz::conforms(rule_set.edition(), tape, RuntimeSubject::default);
    }
});
