//! Pairs each release with its retain, by the norms of healthy objects.

mod align;
mod norms;
mod pair;
mod tiers;

pub(crate) use align::Alignment;
pub(crate) use norms::{Context, Keeper, Norms, SampleRun};
pub(crate) use pair::pair;
pub(crate) use tiers::{Item, Pairing, Tier};
