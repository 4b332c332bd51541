//! Finding an engine's source below a folder, and the files in it that need hooks.

use super::hooks::Family;
use super::tokens::tokens;
use crate::console::{Unusable, printable};
use std::collections::HashSet;
use std::fs;
use std::path::{self, Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const POOL_FILES: [&str; 2] = ["CCAutoreleasePool.cpp", "AutoreleasePool.cpp"];
/// Each with its class. Newest first, because an engine may keep an older name as a stub.
const COUNTED_FILES: [(&str, &str); 4] = [
    ("Object.cpp", "Object"),
    ("Ref.cpp", "Ref"),
    ("CCRef.cpp", "Ref"),
    ("CCObject.cpp", "CCObject"),
];
/// Each with its name from Axmol 2.
const MALLOC_FILES: [[&str; 2]; 3] = [
    ["ccCArray.cpp", "CArray.cpp"],
    ["CCScheduler.cpp", "Scheduler.cpp"],
    ["CCActionManager.cpp", "ActionManager.cpp"],
];
const MALLOC_FOLDERS: [&str; 5] = ["base", "2d", "", "actions", "support/data_support"];
/// A Lua game's pool, in frameworks/cocos2d-x/cocos/base, is at 5.
const DEEPEST: usize = 7;

pub struct Engine {
    pub family: Family,
    /// The folder in which the patch applies.
    pub root: PathBuf,
    pub counted_class: &'static str,
    pub counted: Source,
    pub pools: Source,
    pub users_of_malloc: Vec<Source>,
    /// The names of those that it should have, and has not.
    pub missing: Vec<&'static str>,
}

pub struct Source {
    pub path: PathBuf,
    pub text: Vec<u8>,
}

impl Engine {
    pub fn find(given: &Path) -> Result<Engine, Unusable> {
        let given = &fs::read_dir(given)
            .and_then(|_| path::absolute(given))
            .map_err(|error| Unusable::io("read the folder", given, &error))?;
        let pools = Source::read(pool_file(given)?)?;
        let beside = |name: &str| pools.path.with_file_name(name);
        let (name, counted_class) = COUNTED_FILES
            .into_iter()
            .find(|(name, _)| beside(name).is_file())
            .ok_or_else(|| {
                let names = COUNTED_FILES.map(|(name, _)| name).join(", ");
                Unusable::new(format!("none of {names} is beside {}", printable(&pools.path)))
            })?;
        let counted = Source::read(beside(name))?;
        let family = family(&counted, counted_class);

        let code = code_folder(&pools.path);
        let (mut users_of_malloc, mut missing) = (Vec::new(), Vec::new());
        for names in MALLOC_FILES {
            let paths = MALLOC_FOLDERS.map(|folder| names.map(|name| code.join(folder).join(name)));
            match paths.into_iter().flatten().find(|path| path.is_file()) {
                Some(path) => users_of_malloc.push(Source::read(path)?),
                None if family == Family::Axmol => {} // which has moved to the standard containers
                None => missing.push(names[0]),
            }
        }
        let root = root(code, given).to_owned();
        Ok(Engine { family, root, counted_class, counted, pools, users_of_malloc, missing })
    }
}

impl Source {
    fn read(path: PathBuf) -> Result<Source, Unusable> {
        let text = fs::read(&path).map_err(|error| Unusable::io("read", &path, &error))?;
        let cure = if text.contains(&0) {
            "it has NUL bytes, as UTF-16 has; save it as UTF-8"
        } else if text.contains(&b'\r') && !text.contains(&b'\n') {
            "end its lines with LF or CRLF, and not CR"
        } else {
            return Ok(Source { path, text });
        };
        Err(Unusable::new(format!("no patch can change {}: {cure}", printable(&path))))
    }
}

fn pool_file(given: &Path) -> Result<PathBuf, Unusable> {
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(given).follow_links(true).max_depth(DEEPEST).sort_by_file_name();
    let mut found: Vec<PathBuf> = (walk.into_iter())
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry))
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .filter(|entry| POOL_FILES.iter().any(|name| entry.file_name() == *name))
        .map(DirEntry::into_path)
        .collect();
    // Links may lead to one engine twice.
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(fs::canonicalize(path).ok()));
    let given = printable(given);
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(Unusable::new(format!(
            "found no {} below {given}; give --patch the folder with the engine's source, \
             which for Axmol is the one in AX_ROOT",
            POOL_FILES.join(" or ")
        ))),
        several => {
            let line = |pool: &PathBuf| format!("\n{}", printable(code_folder(pool)));
            let lines: String = several.iter().map(line).collect();
            Err(Unusable::new(format!("{given} has several engines; give --patch one of:{lines}")))
        }
    }
}

/// cocos, cocos2dx, core or axmol.
fn code_folder(pool_file: &Path) -> &Path {
    let is_inner = |folder: &&Path| folder.ends_with("base") || folder.ends_with("cocoa");
    let folder = pool_file.parent().unwrap_or(pool_file);
    Some(folder).filter(is_inner).and_then(Path::parent).unwrap_or(folder)
}

/// `given`, unless the way from there has a link, which git will not pass, or a name that git and
/// patch would read differently.
fn root<'a>(code: &'a Path, given: &Path) -> &'a Path {
    let is_plain = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
        name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._+-".contains(byte))
    };
    let is_root =
        |folder: &&Path| given.starts_with(folder) || folder.is_symlink() || !is_plain(folder);
    code.ancestors().find(is_root).unwrap_or(code)
}

/// Axmol 1 has the names of cocos2d-x's files, so the namespace decides.
fn family(counted: &Source, class: &str) -> Family {
    let opens_axmol = tokens(&counted.text)
        .windows(2)
        .any(|pair| pair[0].is("NS_AX_BEGIN") || pair[0].is("namespace") && pair[1].is("ax"));
    match class {
        "CCObject" => Family::V2_2,
        _ if opens_axmol => Family::Axmol,
        _ => Family::V3,
    }
}
