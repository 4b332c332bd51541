//! The analysis, on written traces: each kind of finding, beside the correct code that resembles it.

mod format;
mod leaks;
mod misuse;
mod play;
mod rule_ids;
mod soundness;
mod threads;
