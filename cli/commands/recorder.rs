//! `poolproof recorder`

use super::shipped::{joined, write_out};
use crate::args;
use crate::console::{Console, Status, Unusable};
use poolproof_harness::{Engine, RuleSet};

/// A file under recorder/: its name there, and its text.
macro_rules! shipped {
    ($name:literal) => {
        ($name, include_str!(concat!("../../recorder/", $name)))
    };
}

const SOURCE: (&str, &str) = shipped!("poolproof_recorder.cpp");

const PARTS: [(&str, &str); 23] = [
    shipped!("parts/engine.h"),
    shipped!("parts/basics.h"),
    shipped!("parts/posix.h"),
    shipped!("parts/posix_file.h"),
    shipped!("parts/posix_stacks.h"),
    shipped!("parts/posix_crashes.h"),
    shipped!("parts/windows.h"),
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

pub fn run(args: &args::Recorder, console: &mut Console) -> Result<Status, Unusable> {
    let engine = args.engine.clone().unwrap_or_default();
    let files = [
        (SOURCE.0, &*joined(SOURCE.1, &PARTS)),
        shipped!("poolproof_hooks.h"),
        ("link.flags", link_flags(&engine)),
        shipped!("poolproof.cmake"),
        ("README.poolproof.md", include_str!("../../recorder/README.md")),
    ];
    write_out(&files, &args.dir, args.force, console)?;
    console.say(
        "Build it into your game, as the README says, then run: poolproof record -o game.trace -- ./game",
    );
    Ok(Status::Fine)
}

fn link_flags(engine: &Engine) -> &'static str {
    if engine.is_axmol() {
        include_str!("../../recorder/flags/axmol.flags")
    } else if engine.rule_set() == RuleSet::V2_2 {
        include_str!("../../recorder/flags/2.2.flags")
    } else {
        include_str!("../../recorder/flags/3.x.flags")
    }
}
