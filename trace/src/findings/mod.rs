//! From paired accounts to findings.

mod advice;
mod analysis;
mod crash;
mod cycles;
mod ending;
mod evidence;
mod growth;
mod guilty_frame;
mod history;
mod holders;
mod leaks;
mod missing_retain;
mod misuse;
mod ranking;
mod run;
mod soundness;
mod stacked_scenes;
mod standing;
mod threads;

pub(crate) use analysis::Analysis;
pub(crate) use crash::crash;
pub(crate) use ending::{other_endings, unusual_ending};
pub(crate) use growth::growth;
pub(crate) use leaks::leaks;
pub(crate) use misuse::misuse;
pub(crate) use ranking::Findings;
pub(crate) use run::{divergences, open_pools, peak};
pub(crate) use soundness::Soundness;
pub(crate) use threads::{loans, threads};
