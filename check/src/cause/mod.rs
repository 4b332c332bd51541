//! What led to a finding: the history of an object, and what was running.

pub(crate) mod blame;
pub(crate) mod call_stack;
pub(crate) mod context;
pub(crate) mod detail;
pub(crate) mod history;
pub(crate) mod lines;
pub(crate) mod moment;
pub(crate) mod registry;
