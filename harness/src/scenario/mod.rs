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
mod cpp;
mod edit;
mod expand;
mod fold;
mod limits;
mod operation;
mod parse;
mod print;
mod problem;
mod reader;
mod source;
mod statement;
mod syntax;
mod words;

pub use cpp::keyword_for_call;
pub use edit::{Edit, Repair};
pub use limits::{MAX_ERRORS, MAX_FILE_BYTES, MAX_NESTING, MAX_STEPS};
pub use parse::{ParseError, parse};
pub use source::Source;
pub use syntax::Scenario;

pub(crate) use edit::{Change, Written};
pub(crate) use expand::{Cursor, Names};
pub(crate) use fold::{Stretch, fold, unfold, with_few_names};
pub(crate) use syntax::Expectation;
