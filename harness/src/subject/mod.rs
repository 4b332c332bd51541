//! What programs are run on: the trait, and our runtime.

mod contract;
mod panic;
mod runtime;

pub use contract::{Failure, Observation, Subject};
pub(crate) use panic::panic_message;
pub use runtime::RuntimeSubject;
pub(crate) use runtime::{model_kind, runtime_rules};
