//! What programs are run on: the trait, and our runtime.

mod contract;
mod runtime;

pub use contract::{Failure, Observation, Subject};
pub use runtime::RuntimeSubject;
