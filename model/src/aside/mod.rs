//! What the model has beside its rules: the rules' ids, views for its users, and ways to save time.

mod ancestry;
pub(crate) mod copy;
pub(crate) mod facts;
pub(crate) mod forest;
mod identity;
pub(crate) mod locks;
mod operands;
pub(crate) mod pause;
pub(crate) mod queue;
pub(crate) mod rule;
mod unused;
mod views;

use crate::{Id, Time};
use std::collections::{BTreeMap, BTreeSet};

/// What only saves time. No result depends on it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shortcuts {
    /// From a node to one of its ancestors.
    ancestors: BTreeMap<Id, Id>,
    /// The live nodes whose child lists are releasing, innermost last.
    releasing_parents: Vec<Id>,
    /// The containers that have ever been purged.
    caches: BTreeSet<Id>,
    /// By cache and time, all of their items that have count 1, and perhaps others.
    maybe_unused: BTreeSet<(Id, Time)>,
}
