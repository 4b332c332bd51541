//! Pairs each release with its retain, with what healthy objects teach.

mod align;
mod norms;
mod pair;
mod tiers;

pub(crate) use align::Alignment;
pub(crate) use norms::{Context, Keeper, Norms, SampleRun};
pub(crate) use pair::pair;
pub(crate) use tiers::{Item, Pairing, Tier};
