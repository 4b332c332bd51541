//! The recorder's C++ files and its instructions, which ship inside the command.

use crate::commands::shipped::joined;

/// A file under recorder/: its name there, and its text.
macro_rules! shipped {
    ($name:literal) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/recorder/", $name)))
    };
}
pub(super) use shipped;

const SOURCE: (&str, &str) = shipped!("poolproof_recorder.cpp");

const PARTS: &[(&str, &str)] = &[
    shipped!("parts/engine.h"),
    shipped!("parts/basics.h"),
    shipped!("parts/posix.h"),
    shipped!("parts/posix_file.h"),
    shipped!("parts/posix_stacks.h"),
    shipped!("parts/posix_crashes.h"),
    shipped!("parts/windows.h"),
    shipped!("parts/windows_file.h"),
    shipped!("parts/windows_stacks.h"),
    shipped!("parts/windows_crashes.h"),
    shipped!("parts/tables.h"),
    shipped!("parts/trace.h"),
    shipped!("parts/stacks.h"),
    shipped!("parts/classes.h"),
    shipped!("parts/objects.h"),
    shipped!("parts/blocks.h"),
    shipped!("parts/dead.h"),
    shipped!("parts/scan.h"),
    shipped!("parts/snapshots.h"),
    shipped!("parts/traps.h"),
    shipped!("parts/crashes.h"),
    shipped!("parts/glibc.h"),
    shipped!("parts/start.h"),
    shipped!("parts/calls.h"),
    shipped!("parts/ways_in.h"),
    shipped!("parts/allocators.h"),
];

/// Each name and text.
pub fn files() -> Vec<(&'static str, String)> {
    let whole = [
        shipped!("poolproof.h"),
        shipped!("poolproof_hooks.h"),
        ("README.poolproof.md", include_str!("../../../recorder/README.md")),
    ];
    let mut files = vec![(SOURCE.0, joined(SOURCE.1, PARTS))];
    files.extend(whole.map(|(name, text)| (name, text.to_owned())));
    files
}
