//! Follows every object and pool through a trace. Nothing here needs a symbol.

mod account;
mod census;
mod counts;
mod drain;
mod follow;
mod pools;
mod threads;

pub(crate) use account::{CallGroup, End, Moment, Origin, Population, Shape, Survivor};
pub(crate) use counts::Departure;
pub(crate) use follow::Ledger;
pub(crate) use threads::Race;
