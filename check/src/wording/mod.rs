//! Findings in words.

pub(crate) mod advice;
pub(crate) mod busy_advice;
pub(crate) mod coverage;
pub(crate) mod divergence;
pub(crate) mod service_advice;
