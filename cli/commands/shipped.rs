//! Writing out files that ship inside the command.

use crate::console::{Console, Unusable, printable};
use crate::guard::Output;
use std::fs;
use std::path::Path;

/// `source` as one file, with each part in place of the line that includes it.
pub fn joined(source: &str, parts: &[(&str, &str)]) -> String {
    parts.iter().fold(source.to_owned(), |source, (name, text)| {
        source.replace(&format!("#include \"{name}\""), text.trim_end())
    })
}

/// Writes each name and text into `dir`. Without `force`, one that differs there stops them all.
pub fn write_out(
    files: &[(&str, impl AsRef<[u8]>)],
    dir: &Path,
    force: bool,
    console: &mut Console,
) -> Result<(), Unusable> {
    for (name, text) in files {
        Output::Shipped { text: text.as_ref(), force }.check(&dir.join(name))?;
    }
    fs::create_dir_all(dir).map_err(|error| Unusable::io("make", dir, &error))?;
    for (name, text) in files {
        let path = dir.join(name);
        Output::Shipped { text: text.as_ref(), force }.write(&path, text, console)?;
        console.say(format!("wrote {}", printable(&path)));
    }
    Ok(())
}
