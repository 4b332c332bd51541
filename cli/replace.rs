//! Writing a file so that a failure leaves the old one as it was.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Fills a draft beside `path`, and renames it. A link is followed, and permissions are kept.
pub fn replace(path: &Path, text: &[u8]) -> io::Result<()> {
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
    let folder = target.parent().unwrap_or(Path::new("."));
    // `tempfile_in` would make a file that only its owner may read.
    let mut draft = tempfile::Builder::new()
        .prefix(".poolproof-")
        .suffix(".draft")
        .make_in(folder, |draft| File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(text)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}
