//! From paired accounts to findings.

mod advice;
mod burial;
mod case;
mod crash;
mod cycles;
mod docket;
mod ending;
mod exhibit;
mod growth;
mod harm;
mod holders;
mod leaks;
mod missing;
mod run;
mod soundness;
mod standing;
mod suspect;
mod threads;
mod victim;

pub(crate) use case::Case;
pub(crate) use crash::crash;
pub(crate) use docket::Docket;
pub(crate) use ending::{other_endings, unusual_ending};
pub(crate) use growth::growth;
pub(crate) use harm::harm;
pub(crate) use leaks::leaks;
pub(crate) use run::{divergences, open_pools, peak};
pub(crate) use soundness::Soundness;
pub(crate) use threads::{loans, threads};
