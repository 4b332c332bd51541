//! A file that may have a program's symbols, in whichever format.

use super::folders::Folders;
use super::program::{self, Contents};
use super::symbol::{Symbols, Wanted};
use super::{panics, pdb};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

/// What a file can tell about an address, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    Stripped,
    NamesOnly,
    Compressed,
    /// It says which object files have the lines.
    DebugMap,
    LineTable,
}

/// The file in which a program says that its symbols are.
#[derive(Clone)]
pub struct Link {
    /// A PDB's whole path, or the name in a `.gnu_debuglink`.
    pub path: String,
    pub crc: Option<u32>,
}

#[derive(Clone)]
pub struct Description {
    /// ELF's build id, Mach-O's UUID, or the GUID and age of a PDB. Empty if it has none.
    pub build_id: Vec<u8>,
    pub quality: Quality,
    pub has_code: bool,
    pub link: Option<Link>,
}

#[derive(Clone)]
pub struct SymbolFile {
    pub path: PathBuf,
    pub is_pdb: bool,
    pub about: Description,
}

impl SymbolFile {
    /// `build_id` chooses among the programs of a fat file. An error is the start of a sentence.
    pub fn open(path: &Path, build_id: &[u8]) -> Result<Self, String> {
        let is_pdb = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("pdb"));
        let about = attempt(path, || match is_pdb {
            true => pdb::describe(path),
            false => Ok(program::describe(&program::parse(&contents(path)?, build_id)?)?),
        })?;
        Ok(Self { path: path.to_owned(), is_pdb, about })
    }

    /// `code` is a file of the same build that has the machine code.
    pub fn symbols(
        &self,
        code: Option<&Self>,
        folders: &Folders,
        wanted: &Wanted,
    ) -> Result<Symbols, String> {
        attempt(&self.path, || {
            let parse = |contents| program::parse(contents, &self.about.build_id);
            let (own, code) =
                (contents(&self.path)?, code.map(|it| contents(&it.path)).transpose()?);
            let code = code.as_ref().map(parse).transpose()?;
            match self.is_pdb {
                true => pdb::symbols(&self.path, code.as_ref(), wanted),
                false => {
                    program::symbols(&parse(&own)?, &self.path, code.as_ref(), folders, wanted)
                }
            }
        })
    }
}

fn contents(path: &Path) -> std::io::Result<Contents> {
    fs::File::open(path).map(Contents::new)
}

fn attempt<T>(path: &Path, read: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Result<T, String> {
    let result = panics::catch(read).unwrap_or_else(|| Err("it is damaged".into()));
    result.map_err(|error| format!("{} cannot be read ({error})", path.display()))
}
