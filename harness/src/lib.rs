//! Holds any implementation of cocos2d-x's memory management against the poolproof model.
//!
//! Data flows one way. [`scenario`] text or the [`generate`]or gives a [`Program`]; [`compare`] runs
//! it on the model and on a [`Subject`] in lockstep; and [`check`], [`conform`] and [`explore`] turn
//! what it sees into findings. To test a type of your own, implement [`Subject`] for it and call
//! [`conform::assert_conforms`].
//!
//! The features `proptest` and `quickcheck` add drivers for those crates.

pub mod check;
pub mod conform;
mod coverage;
mod engine;
pub mod explore;
pub mod external;
pub mod fuzz;
pub mod generate;
mod lockstep;
mod operation;
mod program;
mod rows;
mod rule;
mod runtime_subject;
pub mod scenario;
mod shrink;
mod subject;
mod text;
pub mod timeline;
mod trace;
pub mod versions;

pub use coverage::Coverage;
pub use engine::{Engine, UnknownEngine, versions_of};
pub use lockstep::{Divergence, Mismatch, compare};
pub use operation::{Keyword, rename};
pub use poolproof_model::{
    Event, Fault, FaultKind, Held, Holder, Id, Model, Op, RuleSet, Rules, Verb,
};
pub use program::{Program, Setup};
pub use rule::Rule;
pub use runtime_subject::RuntimeSubject;
pub use subject::{Abilities, Failure, Observation, Subject};
pub use text::near;
