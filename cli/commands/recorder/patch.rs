//! The patch that gives an engine its hooks, and the command that applies it.

use super::engine::{Engine, Source};
use super::hooks;
use super::placing::Placing;
use crate::console::{Console, Unusable, printable};
use diffy::DiffOptions;
use std::path::{self, Path};

pub const NAME: &str = "hooks.patch";

/// Empty if the engine has every hook.
pub fn patch(engine: &Engine, console: &Console) -> Result<Vec<u8>, Unusable> {
    let mut files = vec![
        (&engine.counted, Some(hooks::of_counted_class(engine.counted_class))),
        (&engine.pools, Some(hooks::of_pools(engine.family))),
    ];
    files.extend(engine.users_of_malloc.iter().map(|source| (source, None)));

    let (mut patch, mut errors) = (Vec::new(), Vec::new());
    for (source, hooks) in files {
        let mut placing = Placing::new(&source.text);
        match hooks {
            Some(hooks) => placing.add_hooks(&hooks),
            None => placing.hook_malloc(),
        }
        let (text, unplaced) = placing.finish();
        patch.extend(diff(&engine.root, source, &text));
        for it in unplaced {
            let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
            let message = format!("{}{line}: {}", printable(&source.path), it.message);
            if it.is_needed {
                errors.push(Unusable::new(message).0);
            } else {
                console.aside(format!("note: {message}; that matters only if your game calls it"));
            }
        }
    }
    if !errors.is_empty() {
        return Err(Unusable(format!(
            "{}\nNothing was written. Mend that and run this again, or leave out --patch and add \
             the hooks by hand, as README.poolproof.md then says.",
            errors.join("\n")
        )));
    }
    for name in &engine.missing {
        console.aside(format!(
            "note: the engine has no {name}; if its code is in another file, \
             give that POOLPROOF_HOOK_MALLOC, as README.poolproof.md says"
        ));
    }
    Ok(patch)
}

/// It has no `diff --git` line. With one, git would take the paths from the top of an enclosing
/// repository, and skip the files without a word.
fn diff(root: &Path, source: &Source, new: &[u8]) -> Vec<u8> {
    if source.text == new {
        return Vec::new();
    }
    let below = source.path.strip_prefix(root).unwrap_or(&source.path);
    let name = below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    let mut options = DiffOptions::new();
    options.set_original_filename(format!("a/{name}")).set_modified_filename(format!("b/{name}"));
    options.create_patch_bytes(&source.text, new).to_bytes()
}

/// What to tell the user, once the patch is in `dir`.
pub fn how_to_apply(engine: &Engine, dir: &Path) -> Result<String, Unusable> {
    let file = path::absolute(dir.join(NAME)).map_err(|error| Unusable::io("find", dir, &error))?;
    let command = match (quoted(&engine.root), quoted(&file)) {
        // Git takes the CR of each added line for stray space.
        (Some(root), Some(file)) => format!("git -C {root} apply --whitespace=nowarn {file}"),
        _ => format!("(use `git apply` or `patch -p1` in {})", printable(&engine.root)),
    };
    Ok(format!("Add the hooks to your {} with:\n\n  {command}\n", engine.family.name()))
}

/// `path` as one word for the shell, if there is a safe way to print that.
fn quoted(path: &Path) -> Option<String> {
    let text = path.to_str().filter(|&text| text == printable(path))?;
    if cfg!(windows) {
        // Only double quotes serve both cmd and PowerShell, and in them these still have a meaning.
        let is_safe = !text.contains(['%', '!', '$', '`', '"', '“', '”', '„']);
        is_safe.then(|| format!("\"{}\"", text.replace('\\', "/")))
    } else {
        shlex::try_quote(text).ok().map(Into::into)
    }
}
