//! The data structures: ids, slots, counters, links, lists and pool entries.
//!
//! Nothing here reports a fault or knows of the operations, which are built on it.

mod extras;
mod forest;
mod id;
mod items;
mod legacy_entries;
mod links;
mod roll;
mod slab;
mod slot;
mod tally;
mod unwind;

pub(crate) use extras::Extras;
pub(crate) use forest::Brood;
pub use id::Id;
pub(crate) use items::Cursor;
pub(crate) use legacy_entries::{Entry, Legacy};
pub(crate) use roll::Roll;
pub(crate) use slab::Slab;
pub(crate) use slot::Live;
pub(crate) use unwind::Unwind;
