//! The body of the target `parser`. The workspace's tests run it on seeded bytes.

mod parser;

pub use parser::parser;
