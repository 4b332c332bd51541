//! Running a scenario: its faults, warnings and expectations, and any divergence of the subject.
//!
//! One pass finds what went wrong, keeping a few line numbers for each object. Only if something
//! did, a second pass on the model alone collects the histories of the objects concerned, and
//! small edits are replayed until one mends it.
//!
//! ```
//! use poolproof_harness::scenario::{Source, parse};
//! use poolproof_harness::{Engine, Rule, RuntimeSubject, check::check};
//!
//! let scenarios = parse(&Source::decode(b"create x\nautorelease x\nframe")).unwrap();
//! let report = check(&scenarios[0], &Engine::default(), &mut RuntimeSubject::default());
//! let finding = &report.findings[0];
//! assert_eq!((finding.rule, finding.line), (Some(Rule::DestroyHeld), 3));
//! assert_eq!(finding.cause.as_ref().unwrap().line, 2);
//! ```

mod assumed;
mod run;

pub use crate::diagnose::{Finding, HistoryLine, Level, Remark, Report};
pub use assumed::assumed_services;
pub use run::check;

pub(crate) use run::check_without_repairs;
