//! Fields, maps and caches.

use super::state::{Lock, Task};
use crate::event::{Activity, Verdict};
use crate::ledger::{Holder, Keeper, Time};
use crate::op::{Id, Word};
use crate::state::{Model, Step};

impl Model {
    /// What a field or a key holds, and since when.
    fn value_of(&self, keeper: Keeper) -> Option<(Time, Id)> {
        self.ledger.since(keeper, 0).next()
    }

    /// `member.set`
    pub(super) fn set(&mut self, owner: Id, name: Word, value: Option<Id>) -> Verdict {
        self.require_usable(&[owner])?;
        self.require_alive(value.as_slice())?;
        self.require_unlocked(Lock::Field(owner, name))?;
        let field = Keeper::Field(owner, name);
        let old = self.value_of(field);
        if old.map(|(_, old)| old) != value {
            if let Some(value) = value {
                self.hold(field, value)?;
            }
            self.release_old(owner, Lock::Field(owner, name), field, old);
        }
        self.services.fields.entry(owner).or_default().push(name);
        Ok(())
    }

    /// `map.put`
    pub(super) fn put(&mut self, map: Id, name: Word, value: Id) -> Verdict {
        self.require_usable(&[map])?;
        self.require_alive(&[value])?;
        self.require_unlocked(Lock::Keys(map))?;
        let key = Keeper::Key(map, name);
        let old = self.value_of(key);
        if self.rules.services.put_releases_first {
            self.require_room(value)?;
            self.keep_busy(map);
            self.keep_busy(value);
            self.schedule([Task::Hold(key, value)]);
        } else if old.is_some_and(|(_, old)| old == value) {
            return Ok(());
        } else {
            self.hold(key, value)?;
        }
        self.release_old(map, Lock::Keys(map), key, old);
        Ok(())
    }

    /// `map.erase`
    pub(super) fn erase_key(&mut self, map: Id, name: Word) -> Verdict {
        self.require_usable(&[map])?;
        self.require_unlocked(Lock::Keys(map))?;
        let key = Keeper::Key(map, name);
        self.release_old(map, Lock::Keys(map), key, self.value_of(key));
        Ok(())
    }

    fn release_old(&mut self, owner: Id, lock: Lock, keeper: Keeper, old: Option<(Time, Id)>) {
        if let Some((time, _)) = old {
            self.keep_busy(owner);
            self.lock(lock);
            self.schedule([Step::LetGo(keeper.into(), time)]);
        }
    }

    /// `cache.purge`
    pub(super) fn purge_unused(&mut self, cache: Id) -> Verdict {
        self.require_usable(&[cache])?;
        self.require_idle(Holder::Items(cache))?;
        self.keep_busy(cache);
        self.lock(Lock::Walk(Holder::Items(cache)));
        self.schedule([Task::PurgeFrom(cache, 0)]);
        Ok(())
    }

    pub(super) fn purge_from(&mut self, cache: Id, from: Time) -> Verdict {
        let Some(time) = self.take_unused(cache, from) else { return Ok(()) };
        self.schedule([Task::PurgeFrom(cache, time + 1)]);
        self.let_go(Holder::Items(cache), time)
    }

    /// `destroy.members`
    pub(super) fn release_fields(&mut self, owner: Id) {
        let names = self.services.fields.remove(&owner).unwrap_or_default();
        let fields = names.iter().rev().map(|name| Keeper::Field(owner, name));
        let release = |field| Some(Step::LetGo(Keeper::into(field), self.value_of(field)?.0));
        let releases: Vec<Step> = fields.filter_map(release).collect();
        self.schedule(releases);
    }

    /// `destroy.members`
    pub(super) fn release_keys(&mut self, map: Id) {
        let all = Keeper::Key(map, Word(0))..=Keeper::Key(map, Word(u32::MAX));
        let mut keys: Vec<_> = self.ledger.kept_by(all).map(|(key, time, _)| (time, key)).collect();
        if !keys.is_empty() {
            keys.sort_unstable();
            self.begin(Activity::Keys(map));
            self.schedule(keys.into_iter().map(|(time, key)| Step::LetGo(key.into(), time)));
        }
    }
}
