//! Holds any implementation of cocos2d-x's memory management against the poolproof model.
//!
//! Data flows one way. [`scenario`] text or the [`generate`]or gives a [`Program`]; [`compare`] runs
//! it on the model and on a [`Subject`] in lockstep; and [`check`], [`conform`] and [`explore`] turn
//! what it sees into findings. To test a type of your own, implement [`Subject`] for it and call
//! [`conform::assert_conforms`].
//!
//! The features `proptest` and `quickcheck` add drivers for those crates. The feature `loom` adds
//! `threads`, which tests a thread-safe pool.

#![warn(clippy::wildcard_enum_match_arm)]

// Each of these uses only those above it.
mod program;

mod source;

mod subject;

mod lockstep;

mod diagnose;

mod drive;

#[cfg(feature = "loom")]
pub use drive::threads;
pub use drive::{Coverage, check, conform, explore, fuzz, timeline, versions};
pub use lockstep::{Aspect, Compared, Divergence, Mismatch, compare, compare_counted};
pub use program::{Abilities, Engine, Keyword, Program, Rule, Setup, UnknownEngine};
pub use program::{Activity, Event, Fault, FaultKind, Held, Holder, Id, Model, Op};
pub use program::{Callback, Edition, Extension, Keeper, Kind, Line, Service, Word};
pub use program::{RuleSet, Rules, Verb, near, rename, versions_from, versions_of};
pub use source::generate::Dimension;
pub use source::{generate, scenario};
pub use subject::{Failure, Observation, RuntimeSubject, Subject, external};
