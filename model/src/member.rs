//! Fields, maps and caches.

use crate::busy::Lock;
use crate::event::Verdict;
use crate::step::Step;
use crate::{Activity, Holder, Id, Model, Rule, Time, Word};

/// A call on a field, a map or a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    /// Owner, field, and the new value or null.
    Set(Id, Word, Option<Id>),
    /// Map, key, value.
    Put(Id, Word, Id),
    /// Map, key.
    EraseKey(Id, Word),
    /// Erase each item of this container that nothing else keeps.
    PurgeUnused(Id),
}

impl Model {
    pub(crate) fn member(&mut self, call: Member) -> Verdict {
        match call {
            Member::Set(owner, field, value) => self.set(owner, field, value),
            Member::Put(map, key, value) => self.put(map, key, value),
            Member::EraseKey(map, key) => self.erase_key(map, key),
            Member::PurgeUnused(cache) => self.purge_unused(cache),
        }
    }

    /// What a field or a key holds, and since when.
    fn value_of(&self, holder: Holder) -> Option<(Time, Id)> {
        self.ledger().since(holder, 0).next()
    }

    fn set(&mut self, owner: Id, name: Word, value: Option<Id>) -> Verdict {
        let field = Holder::Field(owner, name);
        self.require_usable(owner)?;
        value.map_or(Ok(()), |value| self.require_alive(value))?;
        self.require_unlocked(Lock::Holder(field))?;
        let old = self.value_of(field);
        if old.map(|(_, old)| old) != value {
            value.map_or(Ok(()), |value| self.hold(field, value))?;
            self.release_old(owner, Lock::Holder(field), field, old);
        }
        self.cite(Rule::MemberSet);
        self.fields.entry(owner).or_default().push(name);
        Ok(())
    }

    fn put(&mut self, map: Id, name: Word, value: Id) -> Verdict {
        let key = Holder::Key(map, name);
        self.require_usable(map)?;
        self.require_alive(value)?;
        self.require_unlocked(Lock::Keys(map))?;
        let old = self.value_of(key);
        if self.rules.services.put_releases_first {
            self.require_room(value)?;
            self.lock(Lock::Object(map));
            self.lock(Lock::Object(value));
            self.schedule([Step::Hold(key, value)]);
            self.release_old(map, Lock::Keys(map), key, old);
        } else if old.is_none_or(|(_, old)| old != value) {
            self.hold(key, value)?;
            self.release_old(map, Lock::Keys(map), key, old);
        }
        self.cite(Rule::MapPut);
        Ok(())
    }

    fn erase_key(&mut self, map: Id, name: Word) -> Verdict {
        let key = Holder::Key(map, name);
        self.require_usable(map)?;
        self.require_unlocked(Lock::Keys(map))?;
        let old = self.value_of(key);
        self.cite_if(old.is_some(), Rule::MapErase);
        self.release_old(map, Lock::Keys(map), key, old);
        Ok(())
    }

    fn release_old(&mut self, owner: Id, lock: Lock, holder: Holder, old: Option<(Time, Id)>) {
        if let Some((time, _)) = old {
            self.lock(Lock::Object(owner));
            self.lock(lock);
            self.schedule([Step::LetGo(holder, time)]);
        }
    }

    fn purge_unused(&mut self, cache: Id) -> Verdict {
        self.require_usable(cache)?;
        self.require_idle(Holder::Items(cache))?;
        self.lock(Lock::Object(cache));
        self.lock(Lock::Holder(Holder::Items(cache)));
        self.schedule([Step::Purge(cache, 0)]);
        Ok(())
    }

    pub(crate) fn purge_from(&mut self, cache: Id, from: Time) {
        let Some(time) = self.take_unused(cache, from) else { return };
        self.cite(Rule::CachePurge);
        self.schedule([Step::Purge(cache, time + 1)]);
        self.let_go(Holder::Items(cache), time);
    }

    pub(crate) fn release_fields(&mut self, owner: Id) {
        let Some(names) = self.fields.remove(&owner) else { return };
        let fields = names.iter().rev().map(|name| Holder::Field(owner, name));
        let release = |field| Some(Step::LetGo(field, self.value_of(field)?.0));
        let releases: Vec<Step> = fields.filter_map(release).collect();
        self.cite_if(!releases.is_empty(), Rule::DestroyMembers);
        self.schedule(releases);
    }

    pub(crate) fn release_keys(&mut self, map: Id) {
        let mut keys: Vec<_> = self.ledger().keys(map).map(|(key, time, _)| (time, key)).collect();
        if !keys.is_empty() {
            keys.sort_unstable();
            self.cite(Rule::DestroyMembers);
            self.begin(Activity::Keys(map));
            self.schedule(keys.into_iter().map(|(time, key)| Step::LetGo(key, time)));
        }
    }
}
