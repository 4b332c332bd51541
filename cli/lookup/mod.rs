//! Finding the passage of SPEC.md that a reader wants.

mod answer;
mod plain;
mod search;
mod words;

pub use answer::{Answer, look_up};
pub use plain::{first_sentence, for_terminal};
pub use search::Hit;
