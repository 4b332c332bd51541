//! The warnings of SPEC.md, and what a run must remember to raise them.

pub(crate) mod earned;
pub(crate) mod groups;
pub(crate) mod incident;
pub(crate) mod leaks;
pub(crate) mod lines;
pub(crate) mod members;
pub(crate) mod registry;
pub(crate) mod stranded;
pub(crate) mod unrun;
pub(crate) mod watcher;
