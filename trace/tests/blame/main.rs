//! The analysis, on written traces: each kind of finding, beside the correct code that resembles it.

mod harm;
mod leaks;
mod play;
mod soundness;
mod threads;
