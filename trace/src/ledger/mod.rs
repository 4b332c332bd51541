//! Follows every object and pool through a trace. Nothing here needs a symbol.

mod account;
mod census;
mod counts;
mod drain;
mod follow;
mod pools;
mod threads;

pub(crate) use account::{End, Line, Moment, Origin, Shape, Survivor, Tally};
pub(crate) use counts::Departure;
pub(crate) use follow::Ledger;
pub(crate) use threads::Race;
