//! `poolproof blame`

use crate::args::{Blame, Reading};
use crate::console::{Console, Status, Unusable, printable};
use crate::traces;
use poolproof_trace::Trace;
use std::path::{Path, PathBuf};

pub fn run(args: &Blame, console: &mut Console) -> Result<Status, Unusable> {
    let reading = &args.reading;
    traces::refuse_to_save_over_a_trace(reading, &args.trace)?;
    let open = |path: &PathBuf| traces::open(path, &reading.symbols);
    let trace = open(&args.trace)?;
    let baseline = reading.baseline.as_ref().map(open).transpose()?;
    report(&trace, &args.trace, baseline.as_ref(), reading, console)
}

pub fn report(
    _trace: &Trace,
    path: &Path,
    _baseline: Option<&Trace>,
    _reading: &Reading,
    _console: &mut Console,
) -> Result<Status, Unusable> {
    Err(Unusable::new(format!("{} was not checked: this build has no analysis", printable(path))))
}
