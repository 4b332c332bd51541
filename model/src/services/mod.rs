//! What the engine holds on a program's behalf: the second part of SPEC.md.
//!
//! Nothing here changes a count or the ledger. It asks the core to `hold` and to `let_go`, so the
//! core's theorems hold for the services too. After a callback anything may have changed, so work
//! that follows one is a task of its own, which looks at the state afresh.

pub(crate) mod edition;
pub(crate) mod state;

mod action;
mod member;
mod node;
mod queue;
mod scene;
mod task;
mod touch;
mod update;
