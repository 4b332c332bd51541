//! The source files of `poolproof_runtime::sync`, compiled over loom's primitives.

#![allow(dead_code, reason = "the public API is private to this crate")]

#[path = "../../impl/src/sync/closed.rs"]
mod closed;
#[path = "../../impl/src/sync/drain.rs"]
mod drain;
#[path = "../../impl/src/sync/fault.rs"]
mod fault;
#[path = "../../impl/src/sync/pool_stack.rs"]
mod pool_stack;
#[path = "../../impl/src/sync/retained.rs"]
mod retained;
#[path = "../../impl/src/sync/shared.rs"]
mod shared;
#[path = "../../impl/src/sync/shared_pool.rs"]
mod shared_pool;
#[path = "../../impl/src/sync/state.rs"]
mod state;

use crate::primitives;

pub use fault::Fault;
pub use pool_stack::PoolStack;
pub use retained::Retained;
pub use shared::Shared;
pub use shared_pool::{Lane, SharedPool};
