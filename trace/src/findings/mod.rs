//! From paired accounts to findings.

mod burial;
mod case;
mod cycles;
mod docket;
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
pub(crate) use docket::Docket;
pub(crate) use growth::growth;
pub(crate) use harm::harm;
pub(crate) use leaks::leaks;
pub(crate) use run::{crash, divergences, open_pools, peak};
pub(crate) use soundness::Soundness;
pub(crate) use threads::{loans, threads};
