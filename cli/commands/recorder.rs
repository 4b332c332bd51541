//! `poolproof recorder`

mod definitions;
mod engine;
mod hooks;
mod patch;
mod placing;
mod sources;
mod tokens;

use super::shipped::write_out;
use crate::args;
use crate::console::{Console, Status, Unusable, printable};
use engine::Engine;
use hooks::Family;
use sources::shipped;

pub fn run(args: &args::Recorder, console: &mut Console) -> Result<Status, Unusable> {
    let engine = args.patch.as_deref().map(Engine::find).transpose()?;
    let sources = sources::files();
    let build_files = [
        ("link.flags", link_flags(family(args, engine.as_ref())?)),
        shipped!("poolproof.cmake"),
        shipped!("poolproof.mk"),
        shipped!("poolproof.targets"),
        shipped!("poolproof.xcconfig"),
    ];
    let texts = sources.iter().map(|(name, text)| (*name, text.as_str())).chain(build_files);
    let mut files: Vec<_> = texts.map(|(name, text)| (name, text.as_bytes())).collect();

    let patch = engine.as_ref().map(|engine| patch::patch(engine, console)).transpose()?;
    let patch = patch.unwrap_or_default();
    if !patch.is_empty() {
        files.push((patch::NAME, &patch));
    }
    write_out(&files, &args.dir, args.force, console)?;
    match &engine {
        Some(engine) if patch.is_empty() => {
            console
                .say(format!("The engine in {} has its hooks already.", printable(&engine.root)));
        }
        Some(engine) => console.say(patch::how_to_apply(engine, &args.dir)?),
        None => {}
    }
    console.say(
        "Build the recorder into your game, as the README says, then run: poolproof record -o game.trace -- ./game",
    );
    Ok(Status::Fine)
}

fn family(args: &args::Recorder, found: Option<&Engine>) -> Result<Family, Unusable> {
    let named = Family::of(&args.engine.clone().unwrap_or_default());
    match found {
        Some(found) if args.engine.is_some() && found.family != named => {
            Err(Unusable::new(format!(
                "--engine names {}, but the engine in {} is {}; leave out --engine",
                named.name(),
                printable(&found.root),
                found.family.name()
            )))
        }
        Some(found) => Ok(found.family),
        None => Ok(named),
    }
}

fn link_flags(family: Family) -> &'static str {
    match family {
        Family::V2_2 => include_str!("../../recorder/flags/2.2.flags"),
        Family::V3 => include_str!("../../recorder/flags/3.x.flags"),
        Family::Axmol => include_str!("../../recorder/flags/axmol.flags"),
    }
}
