//! Gives a trace the symbols of each program that its stacks pass through.

use super::choice::{Choice, choose};
use super::file::SymbolFile;
use super::folders::Folders;
use super::notes;
use super::symbol::{Symbols, Wanted};
use super::tail_calls::mark_tail_calls;
use crate::format::{Frame, Trace};
use crate::platform::{Platform, is_the_systems};
use crate::sites::short_class_name;
use crate::sources::take_fingerprints;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Gives a trace its symbols, in memory, from the programs at the paths that it recorded and from
/// `places`, which are files or folders of any depth. Lines that it has already are kept.
/// Its notes on symbols then say what could not be had.
///
/// The first call wraps the panic hook, so that a parser's panic at a damaged file is not printed.
pub fn find_symbols(trace: &mut Trace, places: &[PathBuf]) {
    let (folders, platform) = (Folders::new(places), Platform::of(&trace.tables.modules));
    let mut table = std::mem::take(&mut trace.symbols);
    let lacked_a_part = table.notes.drain(..).any(|note| notes::is_on_a_missing_part(&note));
    let (mut symbols, mut has_jumps) = (BTreeMap::new(), false);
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
        let mut statics = trace.tables.statics.clone();
        statics.retain(|address| module.addresses.contains(address));
        let wanted =
            Wanted { bias: module.bias, instructions: &own, statics: &statics, classes: &classes };
        let mut choice = choose(module, &folders, trace.began());
        let note = match read_best(&mut choice, &folders, &wanted) {
            Some((file, read)) => {
                let note = notes::on_a_file(&file, &read, &choice, platform);
                for (address, function) in read.statics {
                    table.insert(address, vec![Frame { function, ..Frame::default() }]);
                }
                table.layouts.0.extend(read.layouts.0);
                if choice.doubt.is_none() {
                    let calls = read.by_instruction.iter().flat_map(|(_, symbol)| symbol.calls());
                    take_fingerprints(&mut table.sources, calls, &file.path);
                }
                symbols.extend(read.by_instruction);
                has_jumps |= read.jumps_to_a_count;
                note
            }
            None => {
                let missing = || format!("{} is not here", String::from_utf8_lossy(&module.path));
                Some(notes::on_no_file(&choice.refusal.unwrap_or_else(missing), platform))
            }
        };
        table.notes.extend(note.filter(|_| !is_the_systems(module)));
    }
    symbols.retain(|&instruction, _| !table.has_line(instruction));
    mark_tail_calls(trace, &mut symbols, has_jumps);
    for (instruction, symbol) in symbols {
        table.insert(instruction, symbol.frames);
    }
    trace.set_symbols(table);
}

/// Takes out of `choice` the files that turn out to be damaged.
fn read_best(
    choice: &mut Choice,
    folders: &Folders,
    wanted: &Wanted,
) -> Option<(SymbolFile, Symbols)> {
    let code = choice.files.iter().find(|file| file.about.has_code).cloned();
    loop {
        let file = choice.files.first()?;
        match file.symbols(code.as_ref(), folders, wanted) {
            Ok(read) => return Some((file.clone(), read)),
            Err(problem) => choice.refusal = Some(problem),
        }
        choice.files.remove(0);
    }
}
