//! The trace files that a command names.

use crate::args::Reading;
use crate::console::{Unusable, printable};
use crate::guard::{is_same_file, spare_other_files};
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

pub fn unreadable(path: &Path, error: &Unreadable) -> Unusable {
    Unusable::new(format!("cannot read the trace {}: {error}", printable(path)))
}

pub fn check_places(symbols: &[PathBuf]) -> Result<(), Unusable> {
    for place in symbols {
        fs::metadata(place).map_err(|error| Unusable::io("read symbols from", place, &error))?;
    }
    Ok(())
}

pub fn refuse_to_save_over_a_trace(reading: &Reading, trace: &Path) -> Result<(), Unusable> {
    let Some(save) = &reading.save else { return Ok(()) };
    if is_same_file(save, trace) || is_trace(save) {
        return Err(Unusable::new(format!("--save would replace the trace {}", printable(save))));
    }
    spare_other_files(save)
}

/// Whether the file starts as a trace does, of any version and however damaged.
pub fn is_trace(path: &Path) -> bool {
    matches!(Trace::open(path), Ok(_) | Err(Unreadable::BadHeader | Unreadable::Newer(_)))
}
