//! From a program that fails to the simplest one that still does.

mod search;
mod simpler;

pub(crate) use search::shrink;
#[cfg(feature = "quickcheck")]
pub(crate) use simpler::simpler;
