//! The analysis, on written traces: each kind of finding, beside the correct code that resembles it.

mod leaks;
mod misuse;
mod play;
mod soundness;
mod threads;
