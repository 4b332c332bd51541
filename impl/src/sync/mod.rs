//! Counts and pools that work across threads, which no version of the engine has.
//!
//! | Type | What it is | Leaves its thread |
//! |---|---|---|
//! | [`Shared`] | A handle to an object with an atomic count, like the engine's `Ref*` | yes |
//! | [`Retained`] | One reference, released when dropped; the way to hand an object over | yes |
//! | [`PoolStack`] | One thread's pools, drained when dropped | no |
//! | [`SharedPool`] | A pool that any thread can fill or drain | yes |
//! | [`Lane`] | One producer's own way into a shared pool | yes |
//!
//! An object's destructor is its payload's [`Drop`]. It never runs under a pool's lock or its
//! object's, so it may release, autorelease and drain (`thread.reentry`). The `thread.*` rules in
//! SPEC.md say what is guaranteed. The node tree is not here: it stays on one thread (`thread.tree`).
//!
//! ```
//! use poolproof_runtime::sync::{Fault, PoolStack};
//!
//! let loader = std::thread::spawn(|| {
//!     let pools = PoolStack::new();
//!     pools.create(String::from("atlas.png")).hold()
//! });
//!
//! let pools = PoolStack::new();
//! let texture = pools.adopt(loader.join().unwrap()?);
//! assert_eq!(texture.with(|name| name.len()), Ok(9));
//! pools.drain()?;
//! assert_eq!(texture.with(|name| name.len()), Err(Fault::Dead));
//! # Ok::<(), Fault>(())
//! ```

// The loom tests compile these files beside a `primitives` of their own, so the files reach each
// other through `super`, and take from `primitives` everything that synchronizes.
mod closed;
mod drain;
mod fault;
mod pool_stack;
mod primitives;
mod retained;
mod shared;
mod shared_pool;
mod state;
#[cfg(test)]
mod state_tests;

pub use fault::Fault;
pub use pool_stack::PoolStack;
pub use retained::Retained;
pub use shared::Shared;
pub use shared_pool::{Lane, SharedPool};
