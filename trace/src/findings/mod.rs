//! From paired accounts to findings.

mod advice;
mod analysis;
mod crash;
mod cycles;
mod deletion;
mod divergences;
mod ending;
mod evidence;
mod growth;
mod guilty_frame;
mod history;
mod holders;
mod leaks;
mod missing_retain;
mod misuse;
mod over_release;
mod pools;
mod ranking;
mod soundness;
mod stacked_scenes;
mod standing;
mod threads;
mod wording;

pub(crate) use analysis::Analysis;
pub(crate) use crash::crash;
pub(crate) use divergences::divergences;
pub(crate) use ending::{other_endings, unusual_ending};
pub(crate) use growth::growth;
pub(crate) use leaks::leaks;
pub(crate) use misuse::misuse;
pub(crate) use pools::{open_pools, peak};
pub(crate) use ranking::Findings;
pub(crate) use soundness::Soundness;
pub(crate) use threads::{loans, threads};
