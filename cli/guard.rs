//! Refusing an output that would replace something else that the user named.

use crate::console::{Unusable, printable};
use crate::input;
use same_file::Handle;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// `flag` names `output`, and `whose` says what `command` runs.
pub fn spare_command(
    flag: &str,
    output: &Path,
    command: &[OsString],
    whose: &str,
) -> Result<(), Unusable> {
    if !output.is_file() {
        return Ok(());
    }
    let search_path = env::var_os("PATH").unwrap_or_default();
    for word in command {
        // Any word may be a program on the search path, as after `env`, or end in a file's name.
        let mut files = vec![PathBuf::from(word)];
        files.extend(env::split_paths(&search_path).map(|folder| folder.join(word)));
        if let Some((_, value)) = word.to_str().and_then(|word| word.split_once('=')) {
            files.push(value.into());
        }
        if files.iter().any(|file| is_same_file(file, output)) {
            return Err(Unusable::new(format!(
                "{flag} would replace `{}`, which is part of the {whose}'s command",
                printable(Path::new(word))
            )));
        }
    }
    Ok(())
}

/// `--save` replaces only a scenario. Any other file may be an input that no argument names, such
/// as a subject's script or a game's source.
pub fn spare_other_files(output: &Path) -> Result<(), Unusable> {
    let has_contents = output.metadata().is_ok_and(|old| old.is_file() && old.len() > 0);
    if has_contents && !input::is_scenario_name(output) && input::read(output).is_err() {
        let message = format!("--save would replace {}, which is no .pool file", printable(output));
        return Err(Unusable::new(message));
    }
    Ok(())
}

/// Whether two paths name one ordinary file, which need not exist yet.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    if one.exists() || other.exists() {
        let are_files = one.is_file() && other.is_file();
        return are_files && same_file::is_same_file(one, other).unwrap_or(false);
    }
    let folder = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    one.file_name() == other.file_name() && folder(one).is_some() && folder(one) == folder(other)
}

/// Whether standard input is redirected from this ordinary file.
pub fn is_standard_input(path: &Path) -> bool {
    // Opening a named pipe would wait for its other end.
    path.is_file() && Handle::stdin().is_ok_and(|input| Handle::from_path(path).ok() == Some(input))
}
