//! A subject in another process, which speaks the protocol of docs/protocol.md.

mod answer;
mod command;
mod last_words;
mod lines;
mod offer;
mod picture;
mod process;
mod session;

pub use command::Command;
pub use offer::Offer;
pub use process::kill_all;
pub use session::External;
