//! Phrases about fields, maps and caches.

use super::core::{give, insert, items};
use super::draft::{Draft, Phrase, any};
use crate::program::{Holder, Id, Member, Op, Word};

/// Each phrase with its weight.
pub(super) const PHRASES: &[(usize, Phrase)] =
    &[(3, set), (3, put), (4, change_member), (1, erase_key), (1, insert), (2, purge)];

/// Few, so that they are often used again.
const WORDS: usize = 3;

fn word(d: &mut Draft) -> Word {
    Word(d.below(WORDS) as u32)
}

fn has_members(d: &Draft, id: Id) -> bool {
    d.model.ledger().members(id).next().is_some()
}

fn owner(d: &mut Draft) -> Option<Id> {
    d.object(has_members).filter(|_| !d.once_in(3)).or_else(|| d.object(any))
}

fn set(d: &mut Draft) -> Option<Vec<Op>> {
    let (owner, field) = (owner(d)?, word(d));
    if d.once_in(6) {
        return Some(vec![Op::Member(Member::Set(owner, field, None))]);
    }
    give(d, owner, |value| Op::Member(Member::Set(owner, field, Some(value))))
}

fn put(d: &mut Draft) -> Option<Vec<Op>> {
    let (map, key) = (owner(d)?, word(d));
    give(d, map, |value| Op::Member(Member::Put(map, key, value)))
}

/// Empties a field or a key that holds something, or gives it the same value or another.
fn change_member(d: &mut Draft) -> Option<Vec<Op>> {
    let owner = d.object(has_members)?;
    let members: Vec<_> = d.model.ledger().members(owner).collect();
    let (holder, old) = d.one_of(&members)?;
    let (Holder::Field(_, name) | Holder::Key(_, name)) = holder else { return None };
    let assign = |value: Option<Id>| {
        Op::Member(match value {
            _ if holder == Holder::Field(owner, name) => Member::Set(owner, name, value),
            Some(value) => Member::Put(owner, name, value),
            None => Member::EraseKey(owner, name),
        })
    };
    match d.below(5) {
        0..2 => Some(vec![assign(None)]),
        2 => Some(vec![assign(Some(old))]),
        _ => give(d, owner, |value| assign(Some(value))),
    }
}

fn erase_key(d: &mut Draft) -> Option<Vec<Op>> {
    Some(vec![Op::Member(Member::EraseKey(owner(d)?, word(d)))])
}

fn purge(d: &mut Draft) -> Option<Vec<Op>> {
    let cache = d.object(|d, id| !items(d, id).is_empty())?;
    Some(vec![Op::Member(Member::PurgeUnused(cache))])
}
