//! Advice that is tried before it is given.
//!
//! `grammar` enumerates small edits round the `focus` of a finding, in the order of preference, and
//! `search` offers the first that its judge accepts. A judge replays the failing order, tries other
//! orders, and holds each `picture` of the game against that of the unedited one. `design` does so
//! with the orders of `play`, and `script` with the `detour`s of a plain scenario.

mod budget;
mod calm;
mod describe;
mod design;
mod detour;
pub(crate) mod edit;
mod focus;
mod grammar;
mod layout;
mod ownership;
mod picture;
mod script;
mod search;
mod trial;

pub(crate) use describe::{Remedy, describe};
pub(crate) use design::{Known, advise_design};
pub(crate) use detour::faults_on_recurring;
pub(crate) use script::advise;
