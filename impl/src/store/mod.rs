//! The data structures: ids, slots, counters, links, lists and pool entries.
//!
//! Nothing here reports a fault or knows of the operations, which are built on it.

mod call_sites;
mod counts;
mod descent;
mod extras;
mod forest;
mod hashing;
mod id;
mod items;
mod key;
mod links;
mod mailbox;
mod members;
mod releases;
mod removals;
mod slab;
mod slot;
mod slot_lists;
mod unwind;
mod v2_2_entries;

pub(crate) use call_sites::{CallSites, Deed};
pub(crate) use counts::Owner;
pub(crate) use descent::Descent;
pub(crate) use extras::{Extra, Extras};
pub(crate) use forest::{Order, Siblings};
pub use id::Id;
pub(crate) use items::{Cursor, ItemList};
pub use key::Key;
pub(crate) use mailbox::Mailbox;
pub(crate) use removals::Removals;
pub(crate) use slab::{Release, Slab};
pub(crate) use slot::Live;
pub(crate) use slot_lists::SlotLists;
pub(crate) use unwind::Unwind;
pub(crate) use v2_2_entries::{V2_2Entries, V2_2Entry};
