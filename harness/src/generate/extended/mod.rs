//! Programs over the [`Extension`](crate::Extension)s.
//!
//! A callback's line may fault long after it was added, so nothing here reasons about what is safe.
//! A `Draft` tries each step on a copy of the model, and keeps it only if the program can still end.
//! The phrases of `core`, `members` and `services` say what may be done, at top level and in a
//! callback alike, and `plot` gives lines to the callbacks that the next step is about to call.

mod busy;
mod core;
mod draft;
mod members;
mod plot;
mod services;

pub(super) use plot::compose;
