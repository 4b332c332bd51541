//! Holds any implementation of cocos2d-x's memory management against the poolproof model.
//!
//! Data flows one way. [`scenario`] text or the [`generate`]or gives a [`Program`]; [`compare`] runs
//! it on the model and on a [`Subject`] in lockstep; and [`conform`] and [`explore`] turn what it
//! sees into a verdict. To test a type of your own, implement [`Subject`] for it and call
//! [`conform::assert_conforms`].
//!
//! [`api`] does the same for the calls of `poolproof-runtime` that scenarios have no words for.
//!
//! The features `proptest` and `quickcheck` add drivers for those crates. The feature `loom` adds
//! `threads`, which tests a thread-safe pool, and `process` adds `external`, which tests a subject
//! in another process. With `memory-probe`, [`explore`] stops before memory runs out.

pub mod api;
pub mod conform;
mod coverage;
pub mod explore;
#[cfg(feature = "process")]
pub mod external;
pub mod fuzz;
pub mod generate;
pub mod lockstep;
pub mod program;
pub mod scenario;
mod shrink;
mod subject;
#[cfg(feature = "loom")]
pub mod threads;

pub use coverage::{Coverage, Warner, Warnings};
pub use lockstep::{Aspect, Compared, Divergence, Mismatch, compare, compare_counted};
pub use program::{Abilities, Engine, Keyword, Program, Rule, Setup, UnknownEngine};
pub use program::{Activity, Event, Fault, FaultKind, Held, Holder, Id, Model, Op};
pub use program::{Callback, Edition, Extension, Kind, Line, Member, Service, Word};
pub use program::{Part, RuleKind, RuleSet, Rules, Verb, near, versions_from, versions_of};
pub use subject::{Failure, Observation, RuntimeSubject, Subject};
