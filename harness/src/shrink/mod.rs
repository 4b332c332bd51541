//! From a program that fails to the simplest one that still does.

mod pieces;
mod search;
mod simpler;
mod weight;

pub(crate) use search::shrink;
#[cfg(feature = "quickcheck")]
pub(crate) use simpler::simpler;
