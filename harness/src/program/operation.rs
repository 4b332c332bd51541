//! The parts of an operation: its keyword and its operands.

use poolproof_model::{Id, Op, Verb};
use std::fmt::{self, Display};

/// The kind of an [`Op`], without its operands. Each is the statement of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants are the keywords")]
pub enum Keyword {
    New,
    Create,
    Retain,
    Release,
    Autorelease,
    Use,
    Delete,
    AddChild,
    RemoveChild,
    RemoveChildren,
    RemoveFromParent,
    Insert,
    Erase,
    Push,
    Pop,
    Drain,
    Frame,
    Shutdown,
    OnDestroy,
}

const A: Id = Id(0);
const B: Id = Id(1);

/// Each keyword in the order of the enum, its spelling, and an operation of its kind.
const TABLE: [(Keyword, &str, Op); 19] = [
    (Keyword::New, "new", Op::Call(Verb::New, A)),
    (Keyword::Create, "create", Op::Call(Verb::Create, A)),
    (Keyword::Retain, "retain", Op::Call(Verb::Retain, A)),
    (Keyword::Release, "release", Op::Call(Verb::Release, A)),
    (Keyword::Autorelease, "autorelease", Op::Call(Verb::Autorelease, A)),
    (Keyword::Use, "use", Op::Call(Verb::Use, A)),
    (Keyword::Delete, "delete", Op::Delete(A)),
    (Keyword::AddChild, "add-child", Op::AddChild(A, B)),
    (Keyword::RemoveChild, "remove-child", Op::RemoveChild(A, B)),
    (Keyword::RemoveChildren, "remove-children", Op::RemoveChildren(A)),
    (Keyword::RemoveFromParent, "remove-from-parent", Op::RemoveFromParent(A)),
    (Keyword::Insert, "insert", Op::Insert(A, B)),
    (Keyword::Erase, "erase", Op::Erase(A, B)),
    (Keyword::Push, "push", Op::Push),
    (Keyword::Pop, "pop", Op::Pop),
    (Keyword::Drain, "drain", Op::Drain),
    (Keyword::Frame, "frame", Op::Frame),
    (Keyword::Shutdown, "shutdown", Op::Shutdown),
    (Keyword::OnDestroy, "on-destroy", Op::OnDestroy(A, Verb::Use, B)),
];

pub(crate) const VERBS: [Verb; 6] =
    [Verb::New, Verb::Create, Verb::Retain, Verb::Release, Verb::Autorelease, Verb::Use];

impl Keyword {
    /// The four operations of the node tree.
    pub const TREE: [Keyword; 4] =
        [Self::AddChild, Self::RemoveChild, Self::RemoveChildren, Self::RemoveFromParent];

    /// Every keyword.
    pub fn all() -> impl Iterator<Item = Keyword> {
        TABLE.iter().map(|row| row.0)
    }

    /// The kind of `op`.
    pub fn of(op: Op) -> Keyword {
        match op {
            Op::Call(verb, _) => Keyword::of_verb(verb),
            Op::Delete(_) => Keyword::Delete,
            Op::AddChild(..) => Keyword::AddChild,
            Op::RemoveChild(..) => Keyword::RemoveChild,
            Op::RemoveChildren(_) => Keyword::RemoveChildren,
            Op::RemoveFromParent(_) => Keyword::RemoveFromParent,
            Op::Insert(..) => Keyword::Insert,
            Op::Erase(..) => Keyword::Erase,
            Op::Push => Keyword::Push,
            Op::Pop => Keyword::Pop,
            Op::Drain => Keyword::Drain,
            Op::Frame => Keyword::Frame,
            Op::Shutdown => Keyword::Shutdown,
            Op::OnDestroy(..) => Keyword::OnDestroy,
            _ => unreachable!("the model has an operation that the harness lacks: {op:?}"),
        }
    }

    pub(crate) fn of_verb(verb: Verb) -> Keyword {
        TABLE[verb as usize].0
    }

    /// Reads a keyword, ignoring case, `-` and `_`.
    pub fn parse(word: &str) -> Option<Keyword> {
        Keyword::all().find(|keyword| same_keyword(word, keyword.spelling()))
    }

    /// The canonical spelling, such as `"add-child"`.
    pub fn spelling(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// An operation of this kind on `Id(0)` and, if it takes two, `Id(1)`.
    pub(crate) fn template(self) -> Op {
        TABLE[self as usize].2
    }
}

impl Display for Keyword {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.spelling())
    }
}

pub(crate) fn same_keyword(word: &str, spelling: &str) -> bool {
    let letters = |text| str::bytes(text).filter(|byte| !matches!(byte, b'-' | b'_'));
    letters(word).map(|byte| byte.to_ascii_lowercase()).eq(letters(spelling))
}

/// `op` with each operand replaced, from left to right.
pub fn rename(op: Op, mut new: impl FnMut(Id) -> Id) -> Op {
    match op {
        Op::Call(verb, a) => Op::Call(verb, new(a)),
        Op::Delete(a) => Op::Delete(new(a)),
        Op::AddChild(a, b) => Op::AddChild(new(a), new(b)),
        Op::RemoveChild(a, b) => Op::RemoveChild(new(a), new(b)),
        Op::RemoveChildren(a) => Op::RemoveChildren(new(a)),
        Op::RemoveFromParent(a) => Op::RemoveFromParent(new(a)),
        Op::Insert(a, b) => Op::Insert(new(a), new(b)),
        Op::Erase(a, b) => Op::Erase(new(a), new(b)),
        Op::OnDestroy(a, verb, b) => Op::OnDestroy(new(a), verb, new(b)),
        _ => op,
    }
}

/// The objects that `op` names, from left to right.
pub(crate) fn operands(op: Op) -> impl Iterator<Item = Id> {
    let (mut found, mut count) = ([A; 2], 0);
    rename(op, |id| {
        (found[count], count) = (id, count + 1);
        id
    });
    found.into_iter().take(count)
}

/// The object that `op` introduces: it makes it, or its action will. Always the last operand.
pub(crate) fn introduced(op: Op) -> Option<Id> {
    match op {
        Op::Call(Verb::New | Verb::Create, id) | Op::OnDestroy(_, Verb::New | Verb::Create, id) => {
            Some(id)
        }
        _ => None,
    }
}

/// The operands that must have been introduced before `op`.
pub(crate) fn mentioned(op: Op) -> impl Iterator<Item = Id> {
    operands(op).take(operands(op).count() - usize::from(introduced(op).is_some()))
}

/// `op` as a statement, in the canonical spelling.
pub(crate) fn spell<N: Display>(op: Op, name: impl Fn(Id) -> N) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str(Keyword::of(op).spelling())?;
        match op {
            Op::OnDestroy(owner, verb, operand) => {
                write!(f, " {} {} {}", name(owner), Keyword::of_verb(verb), name(operand))
            }
            _ => operands(op).try_for_each(|id| write!(f, " {}", name(id))),
        }
    })
}

/// The name of an object in a generated program: `a` to `z`, then `a1` to `z1`, and so on.
pub(crate) fn short_name(Id(id): Id) -> String {
    let letter = char::from(b'a' + (id % 26) as u8);
    if id < 26 { letter.to_string() } else { format!("{letter}{}", id / 26) }
}

/// The inverse of [`short_name`].
pub(crate) fn short_name_id(name: &str) -> Option<Id> {
    let (letter, round) = name.split_at_checked(1)?;
    let round: u32 = if round.is_empty() { 0 } else { round.parse().ok()? };
    let letter = letter.as_bytes()[0].checked_sub(b'a')?;
    Some(Id(round.checked_mul(26)?.checked_add(letter.into())?))
        .filter(|&id| short_name(id) == name)
}
