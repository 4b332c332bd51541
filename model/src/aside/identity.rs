//! When two states are the same.
//!
//! The model is taken apart in full, so a new field does not compile until it has a place here.

use crate::{Id, Model};
use std::hash::Hash;

impl Model {
    /// All that the future of this state can depend on, between operations. Two models with equal
    /// identities answer every further program with the same events.
    pub fn identity(&self) -> impl Eq + Hash {
        let Model {
            rules,
            books,
            objects: _,
            pool,
            fields,
            services,
            shortcuts: _,
            pauses: _,
            agenda,
            drain,
            locks,
            releasing,
            caller: _,
            lines_run: _,
            cited: _,
        } = self;
        debug_assert!(agenda.is_empty() && drain.is_none());
        debug_assert!(locks.is_empty() && releasing.is_empty());
        // Of a dead object nothing else matters.
        let unless_dead = |id: Id| {
            let account = books.account(id);
            (!account.made || account.count > 0).then(|| (account, self.object(id)))
        };
        let objects: Vec<_> = self.ids().map(unless_dead).collect();
        (*rules, objects, books.ledger().in_order(), *pool, fields, services)
    }
}
