//! An object's fields, or its keys: values by name, in order, found in amortized O(1).

use super::key::Key;
use std::collections::HashMap;

/// Up to this length, a search is quicker than a hash.
const SHORT: usize = 8;

pub(crate) struct Member {
    pub(crate) key: Key<'static>,
    /// `None` in a null field, and in a key that is gone.
    pub(crate) value: Option<u32>,
    /// Whether this field's old value is being released.
    pub(crate) is_locked: bool,
}

#[derive(Default)]
pub(crate) struct MemberList {
    order: Vec<Member>,
    /// The last position of every key, once `order` is long.
    #[expect(clippy::box_collection, reason = "most lists have none, and rows should be small")]
    positions: Option<Box<HashMap<Key<'static>, usize>>>,
    /// How many keys are gone but still take a place.
    gone: usize,
}

impl MemberList {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// The last position that has this key.
    #[inline]
    pub(crate) fn position(&self, key: &Key<'_>) -> Option<usize> {
        match self.positions.as_deref() {
            None => self.order.iter().rposition(|member| member.key == *key),
            Some(positions) => positions.get(key).copied(),
        }
    }

    #[inline]
    pub(crate) fn value(&self, key: &Key<'_>) -> Option<u32> {
        self.order[self.position(key)?].value
    }

    #[inline]
    pub(crate) fn at(&mut self, position: usize) -> &mut Member {
        &mut self.order[position]
    }

    #[inline]
    pub(crate) fn push(&mut self, key: Key<'static>, value: Option<u32>) {
        if self.order.capacity() == 0 {
            // Most objects have one member, and a vector would begin with room for four.
            self.order.reserve_exact(1);
        }
        self.order.push(Member { key, value, is_locked: false });
        if self.order.len() > SHORT {
            self.index_last();
        }
    }

    fn index_last(&mut self) {
        let unindexed = if self.positions.is_some() { self.order.len() - 1 } else { 0 };
        let members = self.order.iter().enumerate().skip(unindexed);
        let positions = self.positions.get_or_insert_default();
        positions.extend(members.map(|(position, member)| (member.key.clone(), position)));
    }

    /// Removes a key, and returns its value. Positions may change, so it is not for fields.
    pub(crate) fn remove(&mut self, key: &Key<'_>) -> Option<u32> {
        let position = self.position(key)?;
        let value = self.order[position].value.take()?;
        self.gone += 1;
        if self.gone > self.order.len() / 2 {
            self.order.retain(|member| member.value.is_some());
            (self.positions, self.gone) = (None, 0);
            if self.order.len() > SHORT {
                self.index_last();
            }
        }
        Some(value)
    }

    /// The members that have a value, oldest first.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (&Key<'static>, u32)> {
        self.order.iter().filter_map(|member| Some((&member.key, member.value?)))
    }

    /// The plain list, for a dying owner to empty.
    #[inline]
    pub(crate) fn dissolve(&mut self) -> &mut Vec<Member> {
        (self.positions, self.gone) = (None, 0);
        &mut self.order
    }

    pub(crate) fn check(&self) {
        assert!(self.order.iter().all(|member| !member.is_locked), "a field is still locked");
        assert!(self.gone <= self.order.len() / 2, "keys that are gone pile up");
        let members = self.order.iter().enumerate();
        let index = members.map(|(position, member)| (member.key.clone(), position));
        let index = (self.order.len() > SHORT).then(|| Box::new(index.collect()));
        assert!(self.positions == index, "the index of the members is wrong");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_are_gone_do_not_pile_up() {
        let mut keys = MemberList::default();
        for number in 0..10_000 {
            keys.push(number.into(), Some(number));
            if let Some(old) = number.checked_sub(100) {
                assert_eq!(keys.remove(&old.into()), Some(old));
                assert_eq!(keys.remove(&old.into()), None);
            }
            assert!(keys.order.len() <= 202);
        }
        assert!(keys.iter().map(|(_, value)| value).eq(9_900..10_000));
    }
}
