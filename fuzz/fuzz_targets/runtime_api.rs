//! Every public call of the runtime against the model.
#![no_main]

use poolproof_harness::api::{Program, assert_agrees};

libfuzzer_sys::fuzz_target!(|program: Program| {
    assert_agrees(&program);
});
