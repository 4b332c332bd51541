//! From addresses to functions and source lines, by way of the game's programs.

mod calls;
mod dwarf;
mod functions;
mod program;
mod search;
mod symbol;
mod tail_calls;

pub use search::find_symbols;
