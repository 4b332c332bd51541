//! From addresses to functions and source lines, by way of the game's programs.

mod lines;
mod program;
mod scopes;
mod search;

pub use search::find_symbols;
