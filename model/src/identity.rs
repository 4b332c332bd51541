//! When two states are the same.
//!
//! Each struct is taken apart in full, so a new field does not compile until it has a place here.

use crate::ledger::{AnyHeld, AnyHolder};
use crate::rules::Rules;
use crate::services::state::Services;
use crate::state::{Model, Object};

#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    rules: Rules,
    /// `None` for a dead object, of which nothing else matters.
    objects: Vec<Option<&'a Object>>,
    /// Without their times, of which only the order within a holder matters.
    references: Vec<(AnyHolder, AnyHeld)>,
    pool: u32,
    services: &'a Services,
}

impl Model {
    /// All that the future of this state can depend on, between operations. Two models with equal
    /// identities answer every further program with the same events.
    pub fn identity(&self) -> impl Eq + std::hash::Hash {
        let Model {
            rules,
            objects,
            ledger,
            pool,
            services,
            shortcuts: _,
            unused: _,
            agenda,
            drains,
            busy,
            releasing,
            releasing_parents: _,
            lines_run: _,
            dying_caller: _,
            events: _,
            journal: _,
        } = self;
        debug_assert!(agenda.is_empty() && drains.is_empty());
        debug_assert!(busy.is_empty() && releasing.is_empty());
        let is_dead = |object: &Object| object.made && object.count == 0;
        Identity {
            rules: *rules,
            objects: objects.iter().map(|object| (!is_dead(object)).then_some(object)).collect(),
            references: ledger.in_order(),
            pool: *pool,
            services,
        }
    }
}
