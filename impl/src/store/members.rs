//! An object's fields, or its keys: values by name, in order, found in amortized O(1).

use super::hashing::Spread;
use super::key::Key;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::iter::successors;

/// Up to this length, a search is quicker than a hash.
const SHORT: usize = 8;

pub(crate) struct Member {
    key: Key<'static>,
    /// `None` in a null field, and in a key that is gone.
    pub(crate) value: Option<u32>,
    /// Whether this field's old value is being released.
    pub(crate) is_locked: bool,
    is_gone: bool,
}

#[derive(Default)]
pub(crate) struct MemberList {
    order: Vec<Member>,
    /// Kept once `order` is long.
    index: Option<Box<Index>>,
    /// How many keys are gone but still take a place.
    gone: usize,
}

/// Finds keys by their hashes, so that each is kept once, and hashed once for a call.
#[derive(Default)]
struct Index {
    hasher: RandomState,
    /// The last position that has each hash.
    latest: HashMap<u64, u32, Spread>,
    /// By position, its hash and an earlier position that has the same.
    chains: Vec<(u64, Option<u32>)>,
}

/// Where a key is, or would go.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub(crate) position: Option<usize>,
    hash: Option<u64>,
}

impl Index {
    fn add(&mut self, hash: u64, order: &[Member]) {
        let earlier = self.latest.insert(hash, self.chains.len() as u32);
        // A key that comes and goes must not make its chain long.
        let mut chain = successors(earlier, |&at| self.chains[at as usize].1);
        let earlier = chain.find(|&at| !order[at as usize].is_gone);
        self.chains.push((hash, earlier));
    }
}

impl Member {
    #[inline(always)]
    fn has(&self, key: &Key<'_>) -> bool {
        self.key.is(key) && !self.is_gone
    }
}

impl MemberList {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// How many positions there are.
    pub(crate) fn length(&self) -> usize {
        self.order.len()
    }

    #[inline(always)]
    pub(crate) fn find(&self, key: &Key<'_>) -> Found {
        match &self.index {
            None => Found { position: self.order.iter().position(|it| it.has(key)), hash: None },
            Some(index) => self.find_by_hash(index, key),
        }
    }

    fn find_by_hash(&self, index: &Index, key: &Key<'_>) -> Found {
        let hash = match key {
            Key::Text(text) => index.hasher.hash_one(text),
            Key::Number(number) => index.hasher.hash_one(number),
        };
        let chain = successors(index.latest.get(&hash).copied(), |&at| index.chains[at as usize].1);
        let position = chain.map(|at| at as usize).find(|&at| self.order[at].has(key));
        Found { position, hash: Some(hash) }
    }

    #[inline(always)]
    pub(crate) fn value(&self, key: &Key<'_>) -> Option<u32> {
        self.order[self.find(key).position?].value
    }

    #[inline]
    pub(crate) fn at(&mut self, position: usize) -> &mut Member {
        &mut self.order[position]
    }

    /// For an object's inline field, which a second one may be about to join.
    #[inline]
    pub(crate) fn begin_with(&mut self, key: Key<'static>, value: Option<u32>) {
        self.order.reserve_exact(2);
        self.order.push(Member { key, value, is_locked: false, is_gone: false });
    }

    /// Adds a key that is not there. `found` is from its search, since when no key has been added.
    #[inline]
    pub(crate) fn push(&mut self, key: Key<'static>, found: Found, value: Option<u32>) {
        if self.order.capacity() == 0 {
            // Most objects have one member, and a vector would begin with room for four.
            self.order.reserve_exact(1);
        }
        self.order.push(Member { key, value, is_locked: false, is_gone: false });
        match (&mut self.index, found.hash) {
            (Some(index), Some(hash)) => index.add(hash, &self.order),
            _ if self.order.len() > SHORT => self.make_index(),
            _ => {}
        }
    }

    #[cold]
    fn make_index(&mut self) {
        let mut index = Box::<Index>::default();
        for member in &self.order {
            let hash = self.find_by_hash(&index, &member.key).hash;
            index.add(hash.expect("the index hashes"), &self.order);
        }
        self.index = Some(index);
    }

    /// Takes a key and its value out, and leaves its place until [`close_up`](Self::close_up).
    #[inline]
    pub(crate) fn take(&mut self, position: usize) -> (Key<'static>, u32) {
        let member = &mut self.order[position];
        (member.is_gone, self.gone) = (true, self.gone + 1);
        let value = member.value.take().expect("a key has a value");
        (std::mem::replace(&mut member.key, Key::Number(0)), value)
    }

    /// Removes the places of keys that are gone, if they are most. Positions may change.
    #[inline]
    pub(crate) fn close_up(&mut self) {
        if self.gone > self.order.len() / 2 {
            self.remove_gone();
        }
    }

    fn remove_gone(&mut self) {
        let hashes = self.index.as_mut().map(|index| std::mem::take(&mut index.chains));
        let hashes = hashes.iter().flatten().zip(&self.order).filter(|(_, member)| !member.is_gone);
        let hashes: Vec<u64> = hashes.map(|(&(hash, _), _)| hash).collect();
        self.order.retain(|member| !member.is_gone);
        self.gone = 0;
        self.index.take_if(|_| self.order.len() <= SHORT);
        if let Some(index) = &mut self.index {
            // Clearing costs the table's capacity, which must not stay at its peak.
            index.latest.clear();
            index.latest.shrink_to(2 * hashes.len());
            hashes.into_iter().for_each(|hash| index.add(hash, &self.order));
        }
    }

    /// The members that have a value, oldest first.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (&Key<'static>, u32)> {
        self.order.iter().filter_map(|member| Some((&member.key, member.value?)))
    }

    /// The plain list, for a dying owner to empty.
    #[inline]
    pub(crate) fn dissolve(&mut self) -> &mut Vec<Member> {
        (self.index, self.gone) = (None, 0);
        &mut self.order
    }

    pub(crate) fn check(&self) {
        assert!(self.order.iter().all(|member| !member.is_locked), "a field is still locked");
        assert_eq!(self.gone, self.order.iter().filter(|it| it.is_gone).count(), "the keys gone");
        assert!(self.gone <= self.order.len() / 2, "keys that are gone pile up");
        let indexed = self.index.as_ref().map(|index| index.chains.len());
        assert_eq!(indexed, Some(self.order.len()).filter(|&it| it > SHORT), "the members indexed");
        for (position, member) in self.order.iter().enumerate().filter(|(_, it)| !it.is_gone) {
            assert_eq!(self.find(&member.key).position, Some(position), "the place of a member");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_are_gone_do_not_pile_up() {
        let mut keys = MemberList::default();
        for number in 0..10_000 {
            keys.push(number.into(), keys.find(&number.into()), Some(number));
            if let Some(old) = number.checked_sub(100) {
                assert_eq!(keys.take(keys.find(&old.into()).position.unwrap()).1, old);
                keys.close_up();
                assert_eq!(keys.find(&old.into()).position, None);
            }
            assert!(keys.order.len() <= 202);
        }
        assert!(keys.iter().map(|(_, value)| value).eq(9_900..10_000));
    }

    #[test]
    fn a_chain_has_each_key_that_shares_a_hash_and_none_that_is_gone() {
        let member = |is_gone| Member { key: 0.into(), value: None, is_locked: false, is_gone };
        let (order, mut index) = ([false, true, false].map(member), Index::default());
        (0..3).for_each(|_| index.add(7, &order));
        assert_eq!((index.latest[&7], index.chains[2]), (2, (7, Some(0))));
    }
}
