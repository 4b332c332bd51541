//! A subject in another process, which speaks the protocol of docs/protocol.md.

mod answer;
mod command;
mod detect;
mod last_words;
mod lines;
mod offer;
mod picture;
mod probe;
mod process;
mod session;

pub use command::Command;
pub use detect::{Detection, Inquiry};
pub use offer::Offer;
pub use probe::{Probing, probe};
pub use process::kill_all;
pub use session::External;
