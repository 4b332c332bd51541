//! What the words of a diagnosis are made from, and their parts.

use crate::cause::trail::Trail;
use poolproof_harness::program::{Callback, Edition, Holder, Id, Model};
use poolproof_harness::scenario::Names;

/// How things stood when an incident happened.
pub(crate) struct Circumstances<'a> {
    pub(crate) model: &'a Model,
    pub(crate) names: &'a Names<'a>,
    pub(crate) edition: Edition,
    pub(crate) trail: &'a Trail,
    pub(crate) in_drain: bool,
}

/// What an object's history tells that the model does not.
#[derive(Clone, Copy, Default)]
pub(crate) struct Standing {
    /// How many pool entries it has.
    pub(crate) entries: i64,
    /// Whether `delete` destroyed it, which leaves the engine's count above 0.
    pub(crate) deleted: bool,
    /// The service, field or key whose release destroyed it.
    pub(crate) last_holder: Option<Holder>,
    /// The callback that makes it.
    pub(crate) maker: Option<Callback>,
}

pub(crate) struct Advice {
    pub(crate) message: String,
    pub(crate) label: &'static str,
    pub(crate) engine_would: &'static str,
    /// What is amiss, which stands as the `fix` unless a repair is found.
    pub(crate) fix: String,
    /// Another object that the message names.
    pub(crate) other: Option<Id>,
}
