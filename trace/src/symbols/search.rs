//! Finds the file of each program that a trace's stacks pass through.

use super::program::{Program, Quality};
use super::symbol::Wanted;
use super::tail_calls::mark_tail_calls;
use crate::format::{Frame, Module, Trace};
use crate::sites::short_class_name;
use crate::sources::take_fingerprints;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Nobody expects source lines for the libraries in these folders.
const SYSTEM_FOLDERS: [&str; 8] = [
    "/lib",
    "/usr/lib",
    "/usr/aarch64-",
    "/system/",
    "/apex/",
    "/vendor/",
    "c:\\windows\\",
    "linux-vdso",
];

const LACKS_A_PART: &str = "was built with `-gsplit-dwarf`, and some of its `.dwo` files are missing \
     or from another build, so their lines are unknown; give `--symbols` a folder that has the \
     program with those files or with its `.dwp`";

/// Gives a trace its symbols, in memory, from the programs at the paths that it recorded and from
/// `places`, which are folders or files. Lines that it has already are kept.
/// Its notes on symbols then say what could not be had.
pub fn find_symbols(trace: &mut Trace, places: &[PathBuf]) {
    let mut table = std::mem::take(&mut trace.symbols);
    let lacked_a_part = table.notes.drain(..).any(|note| note.ends_with(LACKS_A_PART));
    let (mut symbols, mut tail_callees) = (BTreeMap::new(), Vec::new());
    let stacks = trace.tables.stacks.iter();
    let mut left: BTreeSet<u64> = stacks.flat_map(|stack| &stack.instructions).copied().collect();
    let classes = trace.tables.classes.iter().filter(|_| !trace.tables.snapshots.is_empty());
    let classes = classes.map(|class| short_class_name(class)).collect();
    for module in trace.tables.modules.iter().filter(|module| !module.addresses.is_empty()) {
        let own: Vec<u64> = left.extract_if(module.addresses.clone(), |_| true).collect();
        let has_lines = trace.header.has_symbols && own.iter().any(|&at| table.has_line(at));
        let is_done = has_lines && !lacked_a_part;
        if own.is_empty() || is_done {
            continue;
        }
        let search = ModuleSearch { module, path: path_of(module), recorded: trace.began() };
        let problem = match search.best(places) {
            Ok(found) => {
                let mut statics = trace.tables.statics.clone();
                statics.retain(|address| module.addresses.contains(address));
                let wanted = Wanted { instructions: &own, statics: &statics, classes: &classes };
                let read = found.program.symbols(module, &wanted);
                for (address, function) in read.statics {
                    table.insert(address, vec![Frame { function, ..Frame::default() }]);
                }
                table.layouts.0.extend(read.layouts.0);
                if !found.is_doubtful {
                    let calls = read.by_instruction.iter().flat_map(|(_, symbol)| symbol.calls());
                    take_fingerprints(&mut table.sources, calls, &found.program.path);
                }
                symbols.extend(read.by_instruction);
                tail_callees.extend(read.tail_callees);
                found.problem(read.lacks_a_part)
            }
            Err(problem) => Some(problem),
        };
        let path = search.path.to_string_lossy().to_lowercase();
        if !SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
            table.notes.extend(problem);
        }
    }
    symbols.retain(|&instruction, _| !table.has_line(instruction));
    mark_tail_calls(trace, &mut symbols, &tail_callees);
    for (instruction, symbol) in symbols {
        table.insert(instruction, symbol.frames);
    }
    trace.set_symbols(table);
}

struct ModuleSearch<'a> {
    module: &'a Module,
    path: PathBuf,
    recorded: Option<SystemTime>,
}

struct Found {
    program: Program,
    /// It was named by the user, and nothing shows whether it is the build that ran.
    is_doubtful: bool,
}

impl ModuleSearch<'_> {
    fn best(&self, places: &[PathBuf]) -> Result<Found, String> {
        let mut best: Option<Found> = None;
        let mut first_problem = None;
        let offered = places.iter().flat_map(|place| self.files_in(place));
        for path in offered.chain(self.recorded_files()).filter(|path| path.is_file()) {
            match self.try_file(path) {
                Ok(found) if best.as_ref().is_none_or(|best| found.beats(best)) => {
                    best = Some(found);
                }
                Ok(_) => {}
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        best.ok_or_else(|| {
            let problem =
                first_problem.unwrap_or_else(|| format!("{} is not here", self.path.display()));
            format!(
                "{problem}, so its lines are unknown; give `--symbols` the folder of the build \
                 that ran, or record again"
            )
        })
    }

    fn recorded_files(&self) -> [PathBuf; 2] {
        [self.path.clone(), self.path.with_added_extension("debug")]
    }

    fn files_in(&self, place: &Path) -> Vec<PathBuf> {
        // The trace may come from a system with the other separator.
        let path = self.path.to_string_lossy();
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        if place.is_dir() {
            return vec![place.join(name), place.join(format!("{name}.debug"))];
        }
        let has_the_id = |program: Program| program.build_id == self.module.build_id;
        let is_it = place.ends_with(name)
            || !self.module.build_id.is_empty() && Program::open(place).is_ok_and(has_the_id);
        if is_it { vec![place.to_owned()] } else { Vec::new() }
    }

    fn try_file(&self, path: PathBuf) -> Result<Found, String> {
        let program = Program::open(&path)
            .map_err(|error| format!("{} cannot be read ({error})", path.display()))?;
        if program.build_id != self.module.build_id && !self.module.build_id.is_empty() {
            return Err(format!("{} is not the build that was recorded", path.display()));
        }
        let changed = fs::metadata(&path).and_then(|file| file.modified()).ok();
        let is_newer = changed.zip(self.recorded).is_some_and(|(changed, began)| changed > began);
        let is_doubtful = self.module.build_id.is_empty() && is_newer;
        if is_doubtful && self.recorded_files().contains(&path) {
            return Err(format!("{} has changed since the recording", path.display()));
        }
        Ok(Found { program, is_doubtful })
    }
}

impl Found {
    fn beats(&self, other: &Self) -> bool {
        (self.program.quality, !self.is_doubtful) > (other.program.quality, !other.is_doubtful)
    }

    fn problem(&self, lacks_a_part: bool) -> Option<String> {
        let problem = match self.program.quality {
            Quality::LineTable if self.is_doubtful => {
                "is newer than the trace and has no build id, so its lines are wrong if it was \
                 rebuilt; link with `-Wl,--build-id`"
            }
            Quality::LineTable if lacks_a_part => LACKS_A_PART,
            Quality::LineTable => return None,
            Quality::Compressed => {
                "has compressed debug information, so its lines are unknown; build without `-gz`, \
                 or give `--symbols` a copy from `objcopy --decompress-debug-sections`"
            }
            Quality::NamesOnly | Quality::Stripped => {
                "has no debug information, so its lines are unknown; build with `-g`, or give \
                 `--symbols` the folder of an unstripped copy"
            }
        };
        Some(format!("{} {problem}", self.program.path.display()))
    }
}

#[cfg(unix)]
fn path_of(module: &Module) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    std::ffi::OsStr::from_bytes(&module.path).into()
}

#[cfg(not(unix))]
fn path_of(module: &Module) -> PathBuf {
    String::from_utf8_lossy(&module.path).into_owned().into()
}
