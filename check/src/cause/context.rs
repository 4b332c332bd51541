//! How things stood when an incident happened.

use crate::cause::call_stack::CallStack;
use poolproof_harness::program::{Callback, Edition, Holder, Model};
use poolproof_harness::scenario::Names;

/// How things stood when an incident happened.
pub(crate) struct Context<'a> {
    pub(crate) model: &'a Model,
    pub(crate) names: &'a Names<'a>,
    pub(crate) edition: Edition,
    pub(crate) stack: &'a CallStack,
}

/// What an object's history tells that the model does not.
#[derive(Clone, Copy, Default)]
pub(crate) struct Past {
    /// How many pool entries it has.
    pub(crate) entries: i64,
    /// Whether `delete` destroyed it, which leaves the engine's count above 0.
    pub(crate) deleted: bool,
    /// The service, field or key whose release destroyed it.
    pub(crate) last_holder: Option<Holder>,
    /// The callback that makes it.
    pub(crate) maker: Option<Callback>,
}
