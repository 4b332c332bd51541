//! `poolproof adapter`

use crate::console::{Console, Status, Unusable, printable};
use std::fs;
use std::path::Path;

const FILES: [(&str, &str); 2] = [
    ("poolproof_adapter.cpp", include_str!("../../adapter/poolproof_adapter.cpp")),
    ("poolproof_adapter.md", include_str!("../../adapter/README.md")),
];

pub fn run(dir: &Path, force: bool, console: &mut Console) -> Result<Status, Unusable> {
    let files = FILES.map(|(name, text)| (dir.join(name), text));
    for (path, text) in &files {
        if !force && fs::read(path).is_ok_and(|existing| existing != text.as_bytes()) {
            let message = format!("{} exists and differs; --force replaces it", printable(path));
            return Err(Unusable::new(message));
        }
    }
    fs::create_dir_all(dir).map_err(|error| Unusable::io("make", dir, &error))?;
    for (path, text) in &files {
        super::write(path, text)?;
        console.say(format!("wrote {}", printable(path)));
    }
    console.say("Build the .cpp with your engine, as the .md says, then run: poolproof conform -- ./adapter");
    Ok(Status::Fine)
}
