//! The runtime's public API, with stale ids and destructors that call back or panic.
#![no_main]

use poolproof_harness::fuzz::{self, Script};

libfuzzer_sys::fuzz_target!(|script: Script| fuzz::runtime_api(script));
