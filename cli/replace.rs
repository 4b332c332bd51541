//! Writing a file so that a failure leaves the old one as it was.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Fills a draft beside `path`, and renames it. A link is followed, and permissions are kept.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device, a pipe or a link to nothing has no contents to lose.
    if old.as_ref().map_or(path.is_symlink(), |old| !old.is_file()) {
        return fs::write(path, text);
    }
    let mut target = path.to_owned();
    if old.is_some() {
        // A rename would also replace a file that we may not write.
        OpenOptions::new().write(true).open(path)?;
        target = fs::canonicalize(path)?;
    }
    let draft = target.with_file_name(format!(".poolproof-{}.draft", std::process::id()));
    let mut file = File::create_new(&draft)?;
    let finish = || {
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        drop(file);
        fs::rename(&draft, &target)
    };
    finish().inspect_err(|_| _ = fs::remove_file(&draft))
}
