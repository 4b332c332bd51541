//! The data structures: ids, slots, counters, links, lists and pool entries.
//!
//! Nothing here reports a fault or knows of the operations, which are built on it.

mod attachments;
mod call_sites;
mod cascade;
mod counts;
mod cuts;
mod extras;
mod forest;
mod hashing;
mod id;
mod items;
mod key;
mod links;
mod mailbox;
mod members;
mod plan;
mod releases;
mod removals;
mod slab;
mod slot;
mod slot_lists;
mod unwind;
mod v2_2_entries;
mod vacancy;
mod walk;

pub(crate) use attachments::{Attachments, InlineField};
pub(crate) use call_sites::{CallSites, Deed};
pub(crate) use cascade::{Order, Siblings};
pub(crate) use counts::Owner;
pub(crate) use extras::{Extra, Extras};
pub(crate) use hashing::Spread;
pub use id::Id;
pub(crate) use items::{Cursor, ItemList};
pub use key::{Field, Key};
pub(crate) use mailbox::Mailbox;
pub(crate) use plan::Plan;
pub(crate) use removals::Removals;
pub(crate) use slab::{Release, Slab};
pub(crate) use slot::Live;
pub(crate) use slot_lists::SlotLists;
pub(crate) use unwind::Unwind;
pub(crate) use v2_2_entries::{V2_2Entries, V2_2Entry};
