//! The naive engine's fields, maps and caches, for programs without faults.

use super::{Naive, Verdict};
use crate::subjects::defect::Defect::*;
use poolproof_harness::{Id, Member, Word};
use std::mem::{replace, take};

impl Naive {
    pub(super) fn member(&mut self, call: Member) -> Verdict {
        match call {
            Member::Set(owner, name, value) => self.set(owner, name, value)?,
            Member::Put(map, name, value) => self.put(map, name, value)?,
            Member::EraseKey(map, name) => {
                let old = self.take_key(map, name).filter(|_| !self.has(ErasedKeyLeaks));
                old.into_iter().for_each(|old| self.release(old));
            }
            Member::PurgeUnused(cache) => self.purge(cache)?,
        }
        Ok(())
    }

    fn set(&mut self, owner: Id, name: Word, value: Option<Id>) -> Verdict {
        let fields = &mut self.at(owner).fields;
        let at = fields.iter().position(|field| field.0 == name).unwrap_or_else(|| {
            fields.push((name, None));
            fields.len() - 1
        });
        let mut old = replace(&mut fields[at].1, value);
        if self.has(SetReleasesFirst) {
            old.take().into_iter().for_each(|old| self.release(old));
        }
        value.map_or(Ok(()), |value| self.retain(value))?;
        old.into_iter().for_each(|old| self.release(old));
        Ok(())
    }

    fn put(&mut self, map: Id, name: Word, value: Id) -> Verdict {
        let releases_first = self.setup.unwrap().rules().services.put_releases_first;
        if !releases_first && self.at(map).keys.contains(&(name, value)) {
            return Ok(());
        }
        let mut old = self.take_key(map, name).filter(|_| !self.has(ReplacedKeyLeaks));
        if releases_first {
            old.take().into_iter().for_each(|old| self.release(old));
        }
        self.retain(value)?;
        self.at(map).keys.push((name, value));
        old.into_iter().for_each(|old| self.release(old));
        Ok(())
    }

    fn take_key(&mut self, map: Id, name: Word) -> Option<Id> {
        let keys = &mut self.at(map).keys;
        Some(keys.remove(keys.iter().position(|key| key.0 == name)?).1)
    }

    fn purge(&mut self, cache: Id) -> Verdict {
        let mut at = 0;
        while let Some(&item) = self.at(cache).items.get(at) {
            let is_unused = self.at(item).count == 1;
            if is_unused {
                self.erase(cache, item)?;
            }
            at += usize::from(!is_unused || self.has(PurgeSkipsNext));
        }
        Ok(())
    }

    pub(super) fn release_fields(&mut self, owner: Id) {
        let mut fields = take(&mut self.at(owner).fields);
        if !self.has(FieldsInOrder) {
            fields.reverse();
        }
        fields.into_iter().filter_map(|field| field.1).for_each(|value| self.release(value));
    }

    pub(super) fn release_keys(&mut self, map: Id) {
        take(&mut self.at(map).keys).into_iter().for_each(|key| self.release(key.1));
    }
}
