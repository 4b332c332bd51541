//! Holds every public call of `poolproof-runtime` against the model.
//!
//! A [`Subject`](crate::Subject) is sent only the model's own operations. The runtime has more:
//! handles, scopes, the order of children, walks, reports. Here each of those has a meaning in terms
//! of the model, and a [`Program`] of them is compared call by call.
//!
//! To replay a program that a failure has printed:
//!
//! ```
//! use poolproof_harness::api::{Program, assert_agrees};
//!
//! let program: Program = "
//!     rules 3.5
//!     alloc 0
//!     repeat 30 { create 1+i; add_child 0 1+i }
//!     sort 0 2
//!     release 0
//!     frame"
//!     .parse()?;
//! assert_agrees(&program);
//! # Ok::<(), poolproof_harness::api::ParseError>(())
//! ```
//!
//! | Read | For |
//! |---|---|
//! | `verb`, `program`, `text` | The language. |
//! | `oracle` | What each call means. |
//! | `driver` | The same calls, made on the runtime. |
//! | `outcome`, `lockstep`, `tally` | What is compared, and when. |
//! | `generate`, `shrink` | Where programs come from, and how one that fails gets short. |

mod driver;
mod generate;
mod lockstep;
mod oracle;
mod outcome;
mod program;
mod shrink;
mod tally;
mod text;
mod verb;

pub use lockstep::{Disagreement, compare};
pub use program::Program;
pub use tally::Tally;
pub use text::ParseError;

/// [`compare`], for a test or a fuzz target.
///
/// # Panics
/// If the runtime disagrees with the model, with a shrunk program that shows it.
#[track_caller]
pub fn assert_agrees(program: &Program) -> Tally {
    match compare(program) {
        Ok(tally) => tally,
        Err(found) => panic!("the runtime disagrees with the model:\n\n{}", found.shrunk()),
    }
}
