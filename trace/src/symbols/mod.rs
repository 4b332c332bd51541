//! From addresses to functions and source lines, by way of the game's programs.

mod calls;
mod candidates;
mod choice;
mod debug_map;
mod dwarf;
mod file;
mod folders;
mod functions;
mod imports;
mod notes;
mod panics;
mod pdb;
mod program;
mod search;
mod symbol;
mod tail_calls;

pub use search::find_symbols;
