//! What programs are run on: the trait, our runtime, and another process.

mod contract;
pub mod external;
mod runtime;

pub use contract::{Failure, Observation, Subject};
pub use runtime::RuntimeSubject;

pub(crate) use runtime::runtime_rules;
