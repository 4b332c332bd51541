//! The scenario language: `.pool` files, their reader and their printer.
//!
//! ```
//! use poolproof_harness::scenario::{Source, parse};
//!
//! let source = Source::decode(b"Create hero // in the pool\r\naddChild hero hero\r\n");
//! let scenarios = parse(&source).expect("the file is usable");
//! assert_eq!(scenarios[0].to_string(), "create hero\nadd-child hero hero\n");
//! ```

mod bindings;
mod clash;
mod control;
mod expand;
mod expect;
mod fold;
mod holders;
mod limits;
mod operation;
mod parse;
mod print;
mod problem;
mod reader;
mod replay;
mod source;
mod statement;
mod syntax;
pub mod words;
mod written;

pub use control::{Control, Value};
pub use expand::{Cursor, Names};
pub use expect::{Census, Observed, Unmet};
pub use holders::holder_name;
pub use limits::{MAX_ERRORS, MAX_FILE_BYTES, MAX_NESTING, MAX_STEPS};
pub use parse::{Hint, ParseError, parse, parse_with_hints};
pub use replay::{Observer, Replay, Unsent};
pub use source::Source;
pub use syntax::{Expectation, Scenario, Statement};
pub use words::is_name_char;
pub use written::Written;

pub(crate) use fold::{Stretch, fold, unfold, with_few_names};
