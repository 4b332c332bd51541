//! The runtime's public API, with stale ids and destructors that call back or panic.
#![no_main]

use poolproof_fuzz::{Script, runtime_api};

libfuzzer_sys::fuzz_target!(|script: Script| runtime_api(script));
