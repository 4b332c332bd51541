//! The bodies of the targets that need no model. The workspace's tests run them on seeded bytes.

mod api;
mod parser;
mod script;

pub use api::runtime_api;
pub use parser::parser;
pub use script::Script;
