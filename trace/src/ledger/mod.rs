//! Follows every object and pool through a trace. Only the changes of scene need symbols.

mod account;
mod census;
mod counts;
mod drain;
mod follow;
mod pools;
mod scenes;
mod threads;
mod what_if;

pub(crate) use account::{CallGroup, DeadUse, End, Origin, Population, Shape, Span, Survivor};
pub(crate) use counts::Departure;
pub(crate) use follow::Ledger;
pub(crate) use scenes::SceneChange;
pub(crate) use threads::Race;
pub(crate) use what_if::{Outcome, replay_without};
