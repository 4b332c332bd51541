//! Phrases about fields, maps and caches.

use super::Table;
use super::core::{container, give, insert};
use crate::generate::builder::Builder;
use crate::generate::pick::any;
use crate::program::{Holder, Id, Member, Op, Word};

pub(super) const PHRASES: Table =
    &[(3, set), (3, put), (4, change_member), (1, erase_key), (1, insert), (2, purge)];

/// Few, so that they are often used again.
const WORDS: usize = 3;

fn word(b: &mut Builder) -> Word {
    Word(b.tape.below(WORDS) as u32)
}

fn has_members(b: &Builder, id: Id) -> bool {
    b.model.ledger().members(id).next().is_some()
}

fn owner(b: &mut Builder) -> Option<Id> {
    b.object(has_members).filter(|_| !b.tape.once_in(3)).or_else(|| b.object(any))
}

fn set(b: &mut Builder) -> Option<Vec<Op>> {
    let (owner, field) = (owner(b)?, word(b));
    if b.tape.once_in(6) {
        return Some(vec![Op::Member(Member::Set(owner, field, None))]);
    }
    give(b, owner, |value| Op::Member(Member::Set(owner, field, Some(value))))
}

fn put(b: &mut Builder) -> Option<Vec<Op>> {
    let (map, key) = (owner(b)?, word(b));
    give(b, map, |value| Op::Member(Member::Put(map, key, value)))
}

/// Empties a field or a key that holds something, or gives it the same value or another.
fn change_member(b: &mut Builder) -> Option<Vec<Op>> {
    let owner = b.object(has_members)?;
    let members: Vec<_> = b.model.ledger().members(owner).collect();
    let (holder, old) = b.tape.one_of(&members)?;
    let (Holder::Field(_, name) | Holder::Key(_, name)) = holder else { return None };
    let assign = |value: Option<Id>| {
        Op::Member(match value {
            _ if holder == Holder::Field(owner, name) => Member::Set(owner, name, value),
            Some(value) => Member::Put(owner, name, value),
            None => Member::EraseKey(owner, name),
        })
    };
    match b.tape.below(5) {
        0..2 => Some(vec![assign(None)]),
        2 => Some(vec![assign(Some(old))]),
        _ => give(b, owner, |value| assign(Some(value))),
    }
}

fn erase_key(b: &mut Builder) -> Option<Vec<Op>> {
    Some(vec![Op::Member(Member::EraseKey(owner(b)?, word(b)))])
}

fn purge(b: &mut Builder) -> Option<Vec<Op>> {
    let cache = container(b)?;
    Some(vec![Op::Member(Member::PurgeUnused(cache))])
}
