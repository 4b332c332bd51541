//! What the words of a diagnosis are made from, and their parts.

use super::trail::Trail;
use crate::program::{Callback, Edition, Id, Keeper, Model};
use crate::source::scenario::Names;

/// How things stood when an incident happened.
pub(super) struct Circumstances<'a> {
    pub(super) model: &'a Model,
    pub(super) names: &'a Names<'a>,
    pub(super) edition: Edition,
    pub(super) trail: &'a Trail,
    pub(super) in_drain: bool,
}

/// What an object's history tells that the model does not.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    /// How many pool entries it has.
    pub(super) entries: i64,
    /// Whether `delete` destroyed it, which leaves the engine's count above 0.
    pub(super) deleted: bool,
    /// The service, field or key whose release destroyed it.
    pub(super) last_keeper: Option<Keeper>,
    /// The callback that makes it.
    pub(super) maker: Option<Callback>,
}

pub(super) struct Advice {
    pub(super) message: String,
    pub(super) label: &'static str,
    pub(super) engine_would: &'static str,
    /// What is amiss, which stands as the `fix` unless a repair is found.
    pub(super) fix: String,
    /// Another object that the message names.
    pub(super) other: Option<Id>,
}
