//! The trace files that a command names.

use crate::console::{Console, Unusable, printable};
use crate::render::blame::plain;
use poolproof_trace::{Trace, Unreadable, find_symbols};
use std::fs;
use std::path::{Path, PathBuf};

/// Opens a trace, and looks for its symbols if it lacks any. The file is never changed.
pub fn open(path: &Path, symbols: &[PathBuf]) -> Result<Trace, Unusable> {
    check_places(symbols)?;
    let mut trace = Trace::open(path).map_err(|error| unreadable(path, &error))?;
    let may_improve = !symbols.is_empty() && !trace.symbol_notes().is_empty();
    if !trace.header.has_symbols || may_improve {
        find_symbols(&mut trace, symbols);
    }
    Ok(trace)
}

/// Says what an answer from this trace lacks.
pub fn note_limits(trace: &Trace, console: &Console) {
    let damage =
        trace.damage.iter().map(|it| format!("the file is damaged ({it}), so it ends early"));
    for note in damage.chain(trace.symbol_notes().iter().cloned()) {
        console.aside(format!("note: {}", plain(&note)));
    }
}

pub fn unreadable(path: &Path, error: &Unreadable) -> Unusable {
    Unusable::new(format!("cannot read the trace {}: {error}", printable(path)))
}

pub fn check_places(symbols: &[PathBuf]) -> Result<(), Unusable> {
    for place in symbols {
        fs::metadata(place).map_err(|error| Unusable::io("read symbols from", place, &error))?;
    }
    Ok(())
}
