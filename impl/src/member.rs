//! Fields, maps and caches. Any object can have fields and keys, and be a cache.

use crate::context::{Destructor, MemberCall, MemberTask, Task};
use crate::error::{Error, FaultKind};
use crate::runtime::Runtime;
use crate::store::{Extra, Id, InlineField, Key, Owner, Release, Slab};
use std::borrow::Cow;

impl<T> Runtime<T> {
    /// Assigns to a `RefPtr` member: retains `value`, and then releases the field's old value at once.
    /// `None` only releases. The field holds its value until it is set again or `owner` dies.
    /// Name it by a [`Field`](crate::Field); text and numbers work too.
    ///
    /// ```
    /// # use poolproof_runtime::Field;
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// const WEAPON: Field = Field::new("weapon");
    ///
    /// let hero = game.alloc("hero");
    /// let sword = game.create("sword");
    /// game.set(hero, WEAPON, sword)?;
    /// game.frame()?;
    /// assert_eq!(game.field(hero, WEAPON)?, Some(sword));
    ///
    /// game.set(hero, WEAPON, None)?;
    /// assert_eq!(game.count(sword), 0);
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// `object.dead`, `count.overflow`; `destroy.held`, `destroy.busy` or any other fault of the cascade.
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn set(
        &mut self,
        owner: Id,
        field: impl Into<Key<'static>>,
        value: impl Into<Option<Id>>,
    ) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.book_clones();
        let (field, value) = (field.into(), value.into());
        if let Key::Text(Cow::Borrowed(name)) = field
            && self.set_quietly(owner, name, value).is_some()
        {
            self.unwind.resume();
            return Ok(());
        }
        self.set_any(owner, field, value)
    }

    /// The usual `set`, which starts no cascade: of an object's first field, or of one that it has.
    /// In any other case this returns `None`, and has changed nothing.
    #[inline(always)]
    fn set_quietly(&mut self, owner: Id, name: &'static str, value: Option<Id>) -> Option<()> {
        self.slab.get(owner)?;
        let retained = match value {
            Some(value) => {
                Some((value.index(), self.slab.get(value)?.counts.joined(self.max_count)?))
            }
            None => None,
        };
        let (owner, new) = (owner.index() as usize, value.map(Id::index));
        let attachments = self.slab.slots[owner].attachments;
        if let Some(row) = attachments.extra() {
            let fields = &mut self.extras.row(row).fields;
            let member = fields.at(fields.find(&name.into()).position?);
            self.slab.exchange(member.value, retained, &mut self.unwind)?;
            member.value = new;
        } else {
            let name = self.extras.inline_name(attachments, name)?;
            let changed = attachments.with_inline_field(InlineField { name, value: new })?;
            self.slab.exchange(
                attachments.inline_field().and_then(|it| it.value),
                retained,
                &mut self.unwind,
            )?;
            self.slab.slots[owner].attachments = changed;
        }
        Some(())
    }

    #[inline(never)]
    fn set_any(&mut self, owner: Id, field: Key<'static>, value: Option<Id>) -> Result<(), Error> {
        self.begin_setting(owner, field, value)?;
        self.run_tasks();
        self.finish()
    }

    /// The value of a field. A field that was never set has none.
    ///
    /// # Errors
    /// `object.dead`
    #[inline]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn field<'k>(&self, owner: Id, field: impl Into<Key<'k>>) -> Result<Option<Id>, Error> {
        self.slab.call_sites.enter();
        self.slab.find(owner)?;
        let value =
            self.extras.field(self.slab.slots[owner.index() as usize].attachments, &field.into());
        Ok(value.map(|value| self.slab.id(value)))
    }

    /// Gives a key of `map` a value: retains it, and then releases the key's old value.
    /// Old versions [release first](Self::release_first_in_put) (`map.put` in SPEC.md).
    ///
    /// # Errors
    /// Those of [`set`](Self::set).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn put<'k>(&mut self, map: Id, key: impl Into<Key<'k>>, value: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.book_clones();
        self.begin_putting(map, key.into(), value)?;
        self.run_tasks();
        self.finish()
    }

    /// Removes a key and releases its value, if `map` has it.
    ///
    /// # Errors
    /// `object.dead`; `destroy.held`, `destroy.busy` or any other fault of the cascade.
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn erase_key<'k>(&mut self, map: Id, key: impl Into<Key<'k>>) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.book_clones();
        self.begin_erasing_key(map, &key.into())?;
        self.run_tasks();
        self.finish()
    }

    /// The value of a key, if `map` has it.
    ///
    /// # Errors
    /// `object.dead`
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn value<'k>(&self, map: Id, key: impl Into<Key<'k>>) -> Result<Option<Id>, Error> {
        self.slab.call_sites.enter();
        let value = self.extra_of(map)?.and_then(|extra| extra.keys.value(&key.into()));
        Ok(value.map(|value| self.slab.id(value)))
    }

    /// The keys of `map` with their values, in the order of their latest change.
    ///
    /// # Errors
    /// `object.dead`
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn entries(&self, map: Id) -> Result<impl Iterator<Item = (&Key<'static>, Id)>, Error> {
        self.slab.call_sites.enter();
        let keys = self.extra_of(map)?.into_iter().flat_map(|extra| extra.keys.iter());
        Ok(keys.map(|(key, value)| (key, self.slab.id(value))))
    }

    /// `removeUnusedTextures`: goes through the [items](Self::insert) of `cache`, first to last, and
    /// erases each whose count is 1 when its turn comes. For a cache that is a map, use
    /// [`purge_unused_keys`](Self::purge_unused_keys).
    ///
    /// # Errors
    /// Those of [`erase_key`](Self::erase_key).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn purge_unused(&mut self, cache: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.book_clones();
        self.begin_purging(cache)?;
        self.run_tasks();
        self.finish()
    }

    /// The same for a map: [`erase_key`](Self::erase_key) for each of its [`entries`](Self::entries)
    /// whose count is 1 when its turn comes.
    ///
    /// ```
    /// # let mut game = poolproof_runtime::Runtime::default();
    /// let [cache, sprite] = ["cache", "sprite"].map(|name| game.alloc(name));
    /// let texture = game.create("texture");
    /// game.put(cache, "hero.png", texture)?;
    /// game.set(sprite, "texture", texture)?;
    /// game.frame()?;
    ///
    /// game.purge_unused_keys(cache)?;
    /// assert_eq!(game.value(cache, "hero.png")?, Some(texture));
    /// game.release(sprite)?;
    /// game.purge_unused_keys(cache)?;
    /// assert_eq!(game.value(cache, "hero.png")?, None);
    /// # Ok::<(), poolproof_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`erase_key`](Self::erase_key).
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub fn purge_unused_keys(&mut self, map: Id) -> Result<(), Error> {
        self.slab.call_sites.enter();
        self.book_clones();
        let length = self.extra_of(map)?.map_or(0, |extra| extra.keys.length());
        let map = map.index();
        // The map is busy and locked during each cascade, so it is alive and as it was.
        for position in 0..length {
            let value = self.extra(map).keys.at(position).value;
            if value.is_some_and(|value| self.count(self.slab.id(value)) == 1) {
                let (_, old) = self.extra(map).keys.take(position);
                self.release_old_key_value(map, old);
                self.run_tasks();
            }
        }
        if length > 0 {
            self.extra(map).keys.close_up();
        }
        self.finish()
    }

    /// Makes a destructor's call, and leaves any cascade on the task stack.
    pub(crate) fn begin_member_call(&mut self, call: MemberCall) -> Result<(), Error> {
        match call {
            MemberCall::Set(owner, field, value) => self.begin_setting(owner, field, value),
            MemberCall::Put(map, key, value) => self.begin_putting(map, key, value),
            MemberCall::EraseKey(map, key) => self.begin_erasing_key(map, &key),
            MemberCall::PurgeUnused(cache) => self.begin_purging(cache),
        }
    }

    pub(crate) fn resume_member_call(&mut self, task: MemberTask) {
        match task {
            MemberTask::Unpin(index) => self.removals.unpin(index),
            MemberTask::UnlockField { owner, position } => {
                self.extra(owner).fields.at(position).is_locked = false;
            }
            MemberTask::UnlockKeys(map) => self.extra(map).keys_are_locked = false,
            MemberTask::Put(map, key, value) => match self.raise_count(value) {
                Ok(live) => {
                    live.add_hold();
                    let keys = &mut self.extra(map).keys;
                    let found = keys.find(&key);
                    keys.push(key, found, Some(value.index()));
                }
                Err(refusal) => self.faults.extend(refusal.faults()),
            },
            MemberTask::Purge { cache, from } => self.purge_from(cache, from),
        }
    }

    #[inline]
    fn begin_setting(
        &mut self,
        owner: Id,
        field: Key<'static>,
        value: Option<Id>,
    ) -> Result<(), Error> {
        self.check_usable(owner)?;
        if let Some(value) = value {
            self.slab.find(value)?;
        }
        let (owner, new) = (owner.index(), value.map(Id::index));
        let fields = &mut self.extra(owner).fields;
        let found = fields.find(&field);
        let position = found.position;
        if let Some(member) = position.map(|position| fields.at(position)) {
            if member.is_locked {
                return Err(self.holder_busy(owner));
            } else if member.value == new {
                return Ok(());
            }
        }
        if let Some(value) = value {
            self.raise_count(value)?.add_hold();
        }
        let fields = &mut self.extra(owner).fields;
        let Some(position) = position else {
            fields.push(field, found, new);
            return Ok(());
        };
        if let Some(old) = std::mem::replace(&mut fields.at(position).value, new)
            && self.release_one(old, Owner::Holder) == Release::MustDestroy
        {
            self.extra(owner).fields.at(position).is_locked = true;
            self.destroy_old_value(owner, MemberTask::UnlockField { owner, position }, old);
        }
        Ok(())
    }

    fn begin_putting(&mut self, map: Id, key: Key<'_>, value: Id) -> Result<(), Error> {
        self.check_usable(map)?;
        self.slab.find(value)?;
        let map = map.index();
        self.check_keys_unlocked(map)?;
        if self.put_releases_first {
            return self.begin_putting_late(map, key, value);
        }
        let keys = &mut self.extra(map).keys;
        let found = keys.find(&key);
        if found.position.is_some_and(|at| keys.at(at).value == Some(value.index())) {
            return Ok(());
        }
        self.raise_count(value)?.add_hold();
        let keys = &mut self.extra(map).keys;
        let (old_key, old) = found.position.map(|position| keys.take(position)).unzip();
        keys.push(old_key.unwrap_or_else(|| key.into_owned()), found, Some(value.index()));
        keys.close_up();
        if let Some(old) = old {
            self.release_old_key_value(map, old);
        }
        Ok(())
    }

    /// The order of 3.0 to 3.8: the value is retained only when the old one's cascade is over.
    fn begin_putting_late(&mut self, map: u32, key: Key<'_>, value: Id) -> Result<(), Error> {
        if self.count(value) >= self.max_count.get() {
            return Err(self.slab.refusal(FaultKind::Overflow, value));
        }
        let old = self.remove_key(map, &key);
        self.pin(map);
        self.pin(value.index());
        self.tasks.push(Task::Member(MemberTask::Put(map, key.into_owned(), value)));
        if let Some(old) = old {
            self.release_old_key_value(map, old);
        }
        Ok(())
    }

    fn begin_erasing_key(&mut self, map: Id, key: &Key<'_>) -> Result<(), Error> {
        self.check_usable(map)?;
        self.check_keys_unlocked(map.index())?;
        if let Some(old) = self.remove_key(map.index(), key) {
            self.release_old_key_value(map.index(), old);
        }
        Ok(())
    }

    /// Gives the value that the key had.
    fn remove_key(&mut self, map: u32, key: &Key<'_>) -> Option<u32> {
        let keys = &mut self.extra(map).keys;
        let (_, old) = keys.take(keys.find(key).position?);
        keys.close_up();
        Some(old)
    }

    fn release_old_key_value(&mut self, map: u32, old: u32) {
        if self.release_one(old, Owner::Holder) == Release::MustDestroy {
            self.extra(map).keys_are_locked = true;
            self.destroy_old_value(map, MemberTask::UnlockKeys(map), old);
        }
    }

    fn destroy_old_value(&mut self, owner: u32, unlock: MemberTask, old: u32) {
        self.pin(owner);
        self.tasks.push(Task::Member(unlock));
        self.destroy_or_spare(old);
    }

    fn begin_purging(&mut self, cache: Id) -> Result<(), Error> {
        self.check_usable(cache)?;
        let cache = cache.index();
        if self.removals.is_erasing(cache) {
            return Err(self.holder_busy(cache));
        }
        self.removals.set_erasing(cache, true);
        self.tasks.push(Task::EndErasing(cache));
        self.purge_from(cache, 0);
        Ok(())
    }

    /// Stops at the first item whose death has a cascade, and resumes after that cascade.
    fn purge_from(&mut self, cache: u32, mut from: usize) {
        let items = &mut self.extras.claim(&mut self.slab.slots[cache as usize].attachments).items;
        loop {
            let Slab { slots, releases, .. } = &mut self.slab;
            let is_unused = |item: u32| {
                slots[item as usize].live.as_ref().is_some_and(|live| live.counts.count() == 1)
            };
            let Some((position, item)) = items.purge_next(from, releases, is_unused) else {
                return;
            };
            from = position + 1;
            if self.slab.release(item, Owner::Holder, &mut self.unwind) == Release::MustDestroy {
                self.tasks.push(Task::Member(MemberTask::Purge { cache, from }));
                return self.destroy_or_spare(item);
            }
        }
    }

    fn check_keys_unlocked(&mut self, map: u32) -> Result<(), Error> {
        if self.extra(map).keys_are_locked { Err(self.holder_busy(map)) } else { Ok(()) }
    }

    /// `destroy.busy`, until every later task is done. With a row in the side table, the object
    /// cannot die by the short path, which does not check.
    fn pin(&mut self, index: u32) {
        self.extra(index);
        self.removals.pin(index);
        self.tasks.push(Task::Member(MemberTask::Unpin(index)));
    }

    #[inline]
    fn extra(&mut self, index: u32) -> &mut Extra<Destructor<T>> {
        self.extras.claim(&mut self.slab.slots[index as usize].attachments)
    }

    #[inline]
    pub(crate) fn extra_of(&self, id: Id) -> Result<Option<&Extra<Destructor<T>>>, Error> {
        self.slab.find(id)?;
        Ok(self.extras.of(self.slab.slots[id.index() as usize].attachments))
    }
}
