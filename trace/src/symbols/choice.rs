//! Chooses, among the files that may have a module's symbols, those of the build that ran.

use super::candidates::{Candidates, dsyms};
use super::file::{Link, Quality, SymbolFile};
use super::folders::Folders;
use crate::format::Module;
use crate::platform::is_the_systems;
use std::collections::HashSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Why the files of a module without a build id may be those of another build.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// There are others that differ from it, or it is a PDB without its program.
    Unchecked,
    NewerThanTheTrace,
}

pub struct Choice {
    /// The files of the build, with the most telling first.
    pub files: Vec<SymbolFile>,
    pub doubt: Option<Doubt>,
    /// The start of a sentence on the first file that was passed over.
    pub refusal: Option<String>,
}

/// `began` is the time of the recording.
pub fn choose(module: &Module, folders: &Folders, began: Option<SystemTime>) -> Choice {
    let candidates = Candidates::of(module, folders);
    let mut search = Search {
        build_id: module.build_id.clone(),
        began,
        tried: HashSet::new(),
        choice: Choice { files: Vec::new(), doubt: None, refusal: None },
    };
    let recorded = candidates.recorded();
    for path in candidates.offered().iter().chain(&recorded) {
        let has_changed =
            module.build_id.is_empty() && recorded.contains(path) && search.is_newer(path);
        match has_changed {
            true => search.refuse(format!("{} has changed since the recording", path.display())),
            false => search.try_file(path),
        }
    }
    if module.build_id.is_empty() {
        search.settle_on_one_build(&candidates.path);
    }
    search.follow_links(&candidates);
    if !search.has_lines() && !search.build_id.is_empty() && !is_the_systems(module) {
        // Most of these are other programs', which is no problem to speak of.
        let refusal = search.choice.refusal.take();
        candidates.renamed().iter().for_each(|path| search.try_file(path));
        search.choice.refusal = refusal;
    }
    search.choice.files.sort_by_key(|file| std::cmp::Reverse(file.about.quality));
    search.choice
}

struct Search {
    /// Empty for as long as it is not known.
    build_id: Vec<u8>,
    began: Option<SystemTime>,
    tried: HashSet<PathBuf>,
    choice: Choice,
}

impl Search {
    fn try_file(&mut self, path: &Path) {
        // Opening a pipe would wait for a writer.
        let real = fs::canonicalize(path).ok().filter(|path| path.is_file());
        if !real.is_some_and(|real| self.tried.insert(real)) {
            return;
        }
        match SymbolFile::open(path, &self.build_id) {
            Ok(file) if self.build_id.is_empty() || file.about.build_id == self.build_id => {
                self.choice.files.push(file);
            }
            Ok(_) => self.refuse_as_another_build(path),
            Err(problem) => self.refuse(problem),
        }
    }

    /// The trace cannot say which build ran. The program at the recorded path can, if it has an id
    /// or a link. Otherwise the best file stands for the build.
    fn settle_on_one_build(&mut self, recorded: &Path) {
        let files = std::mem::take(&mut self.choice.files);
        let is_recorded = |file: &SymbolFile| is_same_file(&file.path, recorded);
        let rank = |file: &&SymbolFile| {
            let can_tell = !file.about.build_id.is_empty() || file.about.link.is_some();
            let is_older = !self.is_newer(&file.path);
            (
                is_recorded(file) && can_tell,
                !file.is_pdb,
                file.about.quality,
                is_older,
                is_recorded(file),
            )
        };
        let Some(best) = files.iter().rev().max_by_key(rank).cloned() else { return };
        let is_rival = |file: &SymbolFile| match best.about.build_id.is_empty() {
            true => file.about.quality == best.about.quality && file.path != best.path,
            false => file.about.build_id != best.about.build_id,
        };
        if self.is_newer(&best.path) {
            self.choice.doubt = Some(Doubt::NewerThanTheTrace);
        } else if !is_recorded(&best) && (best.is_pdb || files.iter().any(is_rival)) {
            self.choice.doubt = Some(Doubt::Unchecked);
        }
        self.build_id.clone_from(&best.about.build_id);
        self.tried.clear();
        self.try_file(&best.path);
        for file in files {
            // Without an id, the program that ran is the only other file known to belong.
            if !self.build_id.is_empty() || is_recorded(&file) {
                self.try_file(&file.path);
            }
        }
    }

    fn follow_links(&mut self, candidates: &Candidates) {
        for program in self.choice.files.clone() {
            if !self.build_id.is_empty() {
                dsyms(&program.path).for_each(|path| self.try_file(&path));
            }
            let Some(link) = program.about.link.filter(|_| !self.has_lines()) else { continue };
            for path in candidates.linked(&program.path, &link).iter().filter(|it| it.is_file()) {
                match !self.build_id.is_empty() || has_the_checksum(path, &link) {
                    true => self.try_file(path),
                    false => self.refuse_as_another_build(path),
                }
            }
        }
    }

    fn has_lines(&self) -> bool {
        self.choice.files.iter().any(|file| file.about.quality == Quality::LineTable)
    }

    fn is_newer(&self, path: &Path) -> bool {
        let changed = fs::metadata(path).and_then(|file| file.modified()).ok();
        changed.zip(self.began).is_some_and(|(changed, began)| changed > began)
    }

    fn refuse_as_another_build(&mut self, path: &Path) {
        self.refuse(format!("{} is not the build that was recorded", path.display()));
    }

    fn refuse(&mut self, problem: String) {
        self.choice.refusal.get_or_insert(problem);
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

fn has_the_checksum(path: &Path, link: &Link) -> bool {
    let Ok(mut file) = fs::File::open(path).map(BufReader::new) else { return false };
    let mut checksum = crc32fast::Hasher::new();
    while let Ok(bytes @ [_, ..]) = file.fill_buf() {
        checksum.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    link.crc == Some(checksum.finalize())
}
