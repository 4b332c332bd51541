//! From addresses to functions and source lines, by way of the game's programs.

mod calls;
mod functions;
mod layouts;
mod lines;
mod program;
mod scopes;
mod search;
mod split;
mod tail_calls;

pub use search::find_symbols;
