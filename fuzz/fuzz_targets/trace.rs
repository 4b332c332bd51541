//! The trace reader and the analysis: no panic, and writing then reading changes no event.
#![no_main]

use poolproof_trace::{Trace, blame};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(trace) = Trace::from_bytes(bytes.to_vec()) else { return };
    blame(&trace, None);
    let mut written = Vec::new();
    if trace.write_with_symbols(&mut written).is_ok() {
        let copy = Trace::from_bytes(written).unwrap();
        assert!(copy.events().eq(trace.events()));
        blame(&copy, Some(&trace));
    }
});
