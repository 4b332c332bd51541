//! The paths at which a module's symbols may be, going by the habits of each platform's tools.

use super::file::Link;
use super::folders::Folders;
use crate::format::Module;
use crate::paths;
use std::path::{Path, PathBuf};

/// What is added to a program's name for the file with its symbols.
const ENDINGS: [&str; 4] = ["", ".debug", ".dbg", ".sym"];
/// Where Linux distributions put such files.
const SYSTEM_FOLDER: &str = "/usr/lib/debug";
const IN_A_DSYM: &str = "Contents/Resources/DWARF";

pub struct Candidates<'a> {
    /// The module's own, as this system would have it.
    pub path: PathBuf,
    name: String,
    /// In hexadecimal.
    build_id: String,
    folders: &'a Folders<'a>,
}

impl<'a> Candidates<'a> {
    pub fn of(module: &Module, folders: &'a Folders<'a>) -> Self {
        let text = String::from_utf8_lossy(&module.path);
        let path = path_of(&module.path).unwrap_or_else(|| paths::local(&text));
        let build_id = module.build_id.iter().map(|byte| format!("{byte:02x}")).collect();
        Self { path, name: paths::file_name(&text).to_owned(), build_id, folders }
    }

    /// Those in the offered folders that are named after the module.
    pub fn offered(&self) -> Vec<PathBuf> {
        let by_id = self.build_id.get(2..).map(|rest| format!("{rest}.debug"));
        let names = self.names().chain(by_id);
        names.flat_map(|name| self.folders.named(&name)).cloned().collect()
    }

    /// The module itself, and those that its build left beside it.
    pub fn recorded(&self) -> Vec<PathBuf> {
        let mut paths = vec![self.path.clone()];
        paths.extend(self.names().map(|name| self.path.with_file_name(name)));
        paths.extend(dsyms(&self.path));
        if let Some((first, rest)) = self.build_id.split_at_checked(2) {
            paths.push(format!("{SYSTEM_FOLDER}/.build-id/{first}/{rest}.debug").into());
        }
        paths
    }

    /// Where the file may be to which the program at `program` links.
    pub fn linked(&self, program: &Path, link: &Link) -> Vec<PathBuf> {
        let name = paths::file_name(&link.path);
        let folder = program.parent().unwrap_or(program);
        let system = Path::new(SYSTEM_FOLDER).join(folder.strip_prefix("/").unwrap_or(folder));
        let mut paths = [folder, &folder.join(".debug"), &system].map(|it| it.join(name)).to_vec();
        paths.extend(Some(paths::local(&link.path)).filter(|path| path.is_absolute()));
        [self.folders.named(name), &paths].concat()
    }

    /// Those that only their identity can show to be the module's.
    pub fn renamed(&self) -> Vec<PathBuf> {
        let has_symbols = |path: &&PathBuf| {
            let extension = path.extension().unwrap_or_default();
            ["pdb", "debug", "dbg", "sym"].iter().any(|it| extension.eq_ignore_ascii_case(it))
                || path.parent().is_some_and(|folder| folder.ends_with(IN_A_DSYM))
        };
        self.folders.places.iter().chain(self.folders.all().filter(has_symbols)).cloned().collect()
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let (stem, extension) = self.name.rsplit_once('.').unwrap_or_default();
        let is_pe = ["exe", "dll"].iter().any(|it| extension.eq_ignore_ascii_case(it));
        let names = ENDINGS.iter().map(|ending| format!("{}{ending}", self.name));
        names.chain(is_pe.then(|| format!("{stem}.pdb")))
    }
}

/// A dSYM lies beside the program, or beside the bundle that the program is in.
pub fn dsyms(program: &Path) -> impl Iterator<Item = PathBuf> {
    let name = program.file_name().unwrap_or_default();
    let bundles = program.ancestors().skip(1).filter(|folder| folder.extension().is_some());
    let owners = std::iter::once(program).chain(bundles);
    owners.map(move |owner| owner.with_added_extension("dSYM").join(IN_A_DSYM).join(name))
}

/// A path that is not UTF-8, where the system has such paths.
#[cfg(unix)]
fn path_of(bytes: &[u8]) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    str::from_utf8(bytes).is_err().then(|| std::ffi::OsStr::from_bytes(bytes).into())
}

#[cfg(not(unix))]
fn path_of(_: &[u8]) -> Option<PathBuf> {
    None
}
