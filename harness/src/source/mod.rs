//! Where programs come from: scenario text, the generator, and simpler forms of a program.

pub mod generate;
pub mod scenario;
mod simpler;

pub(crate) use simpler::{LONG, plainer_rules, simpler, without};
