//! Advice that is tried before it is given.
//!
//! `propose`, `services`, `keep`, `leak` and `recurring` list small changes that might mend a problem,
//! `trial` replays the scenario with each, `judge` holds the outcome against that of the scenario as written,
//! and `search` keeps the best within a fixed budget. `caution` says what the best relies on.

mod caution;
mod describe;
pub(crate) mod edit;
mod judge;
mod keep;
mod leak;
mod propose;
mod recurring;
mod search;
mod services;
mod site;
mod trial;

pub(crate) use describe::{Remedy, describe};
pub(crate) use search::advise;
