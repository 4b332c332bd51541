//! The one comparison. Every driver, the explorer, `check` and `conform` go through it.

mod compared;
mod divergence;
mod inspection;
mod run;

pub use compared::{Aspect, Compared};
pub use divergence::{Divergence, Mismatch};
pub use run::{compare, compare_counted};

pub(crate) use run::{Lockstep, compare_watched};
