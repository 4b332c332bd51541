//! The runtime's own API, in the parts that a comparison with the model does not see.

mod api;
mod deep;
mod leaks;
mod ownership;
mod panics;
mod reentry;
mod sync;
mod tree;
