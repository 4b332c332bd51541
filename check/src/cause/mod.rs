//! What led to a finding: the history of an object, and what was running.

pub(crate) mod circumstances;
pub(crate) mod history;
pub(crate) mod moment;
pub(crate) mod own_destructor;
pub(crate) mod trail;
