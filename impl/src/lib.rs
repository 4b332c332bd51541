//! The runtime.

pub mod sync;
