//! `poolproof recorder`

mod sources;

use super::shipped::write_out;
use crate::args;
use crate::console::{Console, Status, Unusable};
use poolproof_harness::{Engine, RuleSet};
use sources::shipped;

pub fn run(args: &args::Recorder, console: &mut Console) -> Result<Status, Unusable> {
    let engine = args.engine.clone().unwrap_or_default();
    let sources = sources::files();
    let mut files: Vec<_> = sources.iter().map(|(name, text)| (*name, text.as_str())).collect();
    files.extend([("link.flags", link_flags(&engine)), shipped!("poolproof.cmake")]);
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
