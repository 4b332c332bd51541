//! Advice that is tried before it is given.
//!
//! `propose` and `services` list small changes that might mend a problem, `trial` replays the scenario with each,
//! `judge` holds the outcome against that of the scenario as written, and `search` keeps the best
//! within a fixed budget.

mod describe;
mod judge;
mod propose;
mod search;
mod services;
mod site;
mod trial;

pub(crate) use search::advise;
