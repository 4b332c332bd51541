//! Debug information in DWARF.

mod layouts;
mod lines;
mod scopes;
mod split;

pub use lines::LineTable;
pub use split::SplitFiles;
