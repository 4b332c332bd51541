//! Finding and reading scenario files.

use crate::args::Pick;
use crate::console::{Unusable, printable};
use crate::render::human;
use poolproof_check::parse;
use poolproof_harness::near;
use poolproof_harness::scenario::{MAX_FILE_BYTES, Scenario, Source};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A file that has been read.
pub struct Document {
    /// Its path as given, or `<stdin>`.
    pub name: String,
    pub source: Source,
    pub scenarios: Vec<Scenario>,
}

pub fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read(path: &Path) -> Result<Document, Unusable> {
    let bytes = bytes(path)?;
    let name = if is_dash(path) { "<stdin>".to_owned() } else { printable(path) };
    let source = Source::decode(&bytes);
    drop(bytes);
    match parse(&source) {
        Ok(scenarios) => Ok(Document { name, source, scenarios }),
        Err(errors) => Err(Unusable(human::parse_errors(&name, &source, &errors))),
    }
}

pub fn bytes(path: &Path) -> Result<Vec<u8>, Unusable> {
    bytes_within_limit(path).map_err(|error| Unusable::io("read", path, &error))
}

fn bytes_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let limit = MAX_FILE_BYTES as u64;
    let too_large =
        || io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20));
    let reader: Box<dyn Read> = if is_dash(path) {
        Box::new(io::stdin())
    } else if path.metadata()?.len() > limit {
        return Err(too_large());
    } else {
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    if reader.take(limit + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

/// The file, with only the scenario that `--scenario` names, if it names one.
pub fn pick(pick: &Pick) -> Result<Document, Unusable> {
    let mut document = read(&pick.file)?;
    if let Some(wanted) = &pick.scenario {
        keep_only(wanted, &mut document)?;
    }
    if !document.scenarios.iter().any(Scenario::has_operation) {
        return Err(Unusable::new(format!("{} has no operation to run", document.name)));
    }
    Ok(document)
}

fn keep_only(wanted: &str, document: &mut Document) -> Result<(), Unusable> {
    let titles = || document.scenarios.iter().filter_map(Scenario::title);
    if !titles().any(|title| title == wanted) {
        let hint = near(wanted, titles()).first().map(|title| format!("; did you mean `{title}`?"));
        let message =
            format!("{} has no scenario `{wanted}`{}", document.name, hint.unwrap_or_default());
        return Err(Unusable::new(message));
    }
    document.scenarios.retain(|scenario| scenario.title() == Some(wanted));
    Ok(())
}

fn is_scenario_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pool"))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether an entry that cannot be read may hide a scenario. An editor's lock file is a hidden link
/// to nothing, and any other dangling link matters only if it is named like a scenario.
fn matters(error: &walkdir::Error) -> bool {
    let Some(path) = error.path().filter(|_| error.depth() > 0) else { return true };
    !is_hidden(path) && (is_scenario_name(path) || path.is_dir())
}

/// The `.pool` files below `folder`, by name. Hidden files and folders are skipped.
pub fn files_in(folder: &Path) -> Vec<Result<PathBuf, Unusable>> {
    let is_scenario =
        |entry: &DirEntry| entry.file_type().is_file() && is_scenario_name(entry.path());
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
    let found: Vec<_> = entries
        .filter(|entry| entry.as_ref().map_or_else(matters, is_scenario))
        .map(|entry| entry.map(DirEntry::into_path).map_err(Unusable::new))
        .collect();
    if found.is_empty() {
        vec![Err(Unusable::new(format!("{} has no .pool file", printable(folder))))]
    } else {
        found
    }
}
