//! The scenario reader: no panic, and printing then reading changes nothing.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| poolproof_fuzz::parser(bytes));
