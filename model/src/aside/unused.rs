//! Which items of a cache have count 1. No rule is here, only a way to answer without a scan.

use crate::{Held, Holder, Id, Model, Time};

impl Model {
    /// An item's count is above 1 when it is inserted, so only a release can make it unused.
    pub(crate) fn note_lower_count(&mut self, id: Id) {
        if self.count(id) > 1 || self.shortcuts.caches.is_empty() {
            return;
        }
        for (holder, time) in self.books.ledger().holders(Held::Object(id)) {
            if let Holder::Items(cache) = holder
                && self.shortcuts.caches.contains(&cache)
            {
                self.shortcuts.maybe_unused.insert((cache, time));
            }
        }
    }

    /// When `cache` took the first item with count 1 of those that it took at `from` or later.
    /// The caller erases that item.
    pub(crate) fn take_unused(&mut self, cache: Id, from: Time) -> Option<Time> {
        let items = Holder::Items(cache);
        if self.shortcuts.caches.insert(cache) {
            let all = self.books.ledger().since(items, 0).map(|(time, _)| (cache, time));
            self.shortcuts.maybe_unused.extend(all);
        }
        loop {
            let &(_, time) =
                self.shortcuts.maybe_unused.range((cache, from)..(cache, Time::MAX)).next()?;
            self.shortcuts.maybe_unused.remove(&(cache, time));
            let listed = self.books.ledger().since(items, time).next();
            if listed.is_some_and(|(taken, item)| taken == time && self.count(item) == 1) {
                return Some(time);
            }
        }
    }
}
