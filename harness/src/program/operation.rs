//! What each operation is called, what its operands are, and which rule defines it.
//!
//! `Op` may grow, so outside the model a match on it needs a wildcard. Ours only ever panic, and
//! clippy refuses one that hides a known variant. A match on [`Keyword`] needs none.

use super::rule::Rule;
use poolproof_model::{Id, Op, Verb};
use std::fmt::{self, Display};

macro_rules! operations {
    ($($name:ident: $spelling:literal, $operands:literal, $rule:ident;)*) => {
        /// The kind of an [`Op`], without its operands. Each is the statement of the same name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Keyword {
            $(#[doc = concat!("`", $spelling, " ", $operands, "`")] $name,)*
        }

        const TABLE: &[Description] = &[$(Description {
            keyword: Keyword::$name,
            spelling: $spelling,
            operands: $operands,
            rule: Rule::$rule,
        },)*];
    };
}

struct Description {
    keyword: Keyword,
    spelling: &'static str,
    operands: &'static str,
    rule: Rule,
}

// The keyword, its spelling, its operands as a message shows them, and the rule that defines it.
operations! {
    New: "new", "NAME", CountNew;
    Create: "create", "NAME", PoolCreate;
    Retain: "retain", "NAME", CountRetain;
    Release: "release", "NAME", CountRelease;
    Autorelease: "autorelease", "NAME", PoolAutorelease;
    Use: "use", "NAME", ObjectUse;
    Delete: "delete", "NAME", ObjectDelete;
    AddChild: "add-child", "PARENT CHILD", TreeAdd;
    RemoveChild: "remove-child", "PARENT CHILD", TreeRemove;
    RemoveChildren: "remove-children", "NAME", TreeClear;
    RemoveFromParent: "remove-from-parent", "NAME", TreeDetach;
    Insert: "insert", "CONTAINER ITEM", ContainerInsert;
    Erase: "erase", "CONTAINER ITEM", ContainerErase;
    Push: "push", "", PoolPush;
    Pop: "pop", "", PoolPop;
    Drain: "drain", "", PoolDrain;
    Frame: "frame", "", FrameEnd;
    Shutdown: "shutdown", "", ShutdownDrain;
    OnDestroy: "on-destroy", "NAME CALL NAME", DestroyActions;
}

pub(crate) const VERBS: [Verb; 6] =
    [Verb::New, Verb::Create, Verb::Retain, Verb::Release, Verb::Autorelease, Verb::Use];

impl Keyword {
    /// The four operations of the node tree.
    pub const TREE: [Keyword; 4] =
        [Self::AddChild, Self::RemoveChild, Self::RemoveChildren, Self::RemoveFromParent];

    /// Every keyword.
    pub fn all() -> impl Iterator<Item = Keyword> {
        TABLE.iter().map(|description| description.keyword)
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
            _ => unreachable!("the harness does not know {op:?}"),
        }
    }

    pub(crate) fn of_verb(verb: Verb) -> Keyword {
        match verb {
            Verb::New => Keyword::New,
            Verb::Create => Keyword::Create,
            Verb::Retain => Keyword::Retain,
            Verb::Release => Keyword::Release,
            Verb::Autorelease => Keyword::Autorelease,
            Verb::Use => Keyword::Use,
        }
    }

    /// An operation of this kind, whose operands are numbered from the left.
    pub(crate) fn template(self) -> Op {
        let (first, second) = (Id(0), Id(1));
        match self {
            Keyword::New => Op::Call(Verb::New, first),
            Keyword::Create => Op::Call(Verb::Create, first),
            Keyword::Retain => Op::Call(Verb::Retain, first),
            Keyword::Release => Op::Call(Verb::Release, first),
            Keyword::Autorelease => Op::Call(Verb::Autorelease, first),
            Keyword::Use => Op::Call(Verb::Use, first),
            Keyword::Delete => Op::Delete(first),
            Keyword::AddChild => Op::AddChild(first, second),
            Keyword::RemoveChild => Op::RemoveChild(first, second),
            Keyword::RemoveChildren => Op::RemoveChildren(first),
            Keyword::RemoveFromParent => Op::RemoveFromParent(first),
            Keyword::Insert => Op::Insert(first, second),
            Keyword::Erase => Op::Erase(first, second),
            Keyword::Push => Op::Push,
            Keyword::Pop => Op::Pop,
            Keyword::Drain => Op::Drain,
            Keyword::Frame => Op::Frame,
            Keyword::Shutdown => Op::Shutdown,
            Keyword::OnDestroy => Op::OnDestroy(first, Verb::Use, second),
        }
    }

    /// Reads a keyword, ignoring case, `-` and `_`.
    pub fn parse(word: &str) -> Option<Keyword> {
        Keyword::all().find(|keyword| same_keyword(word, keyword.spelling()))
    }

    /// The canonical spelling, such as `"add-child"`.
    pub fn spelling(self) -> &'static str {
        TABLE[self as usize].spelling
    }

    /// How its operands are written, such as `"PARENT CHILD"`.
    pub fn operand_form(self) -> &'static str {
        TABLE[self as usize].operands
    }

    /// The rule that says what it does.
    pub fn rule(self) -> Rule {
        TABLE[self as usize].rule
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
pub fn rename(op: Op, new: impl FnMut(Id) -> Id) -> Op {
    op.rename(new)
}

/// The call that `op` makes, now or in a destructor.
pub(crate) fn call_in(op: Op) -> Option<(Verb, Id)> {
    match op {
        Op::Call(verb, id) | Op::OnDestroy(_, verb, id) => Some((verb, id)),
        Op::Delete(_)
        | Op::AddChild(..)
        | Op::RemoveChild(..)
        | Op::RemoveChildren(_)
        | Op::RemoveFromParent(_)
        | Op::Insert(..)
        | Op::Erase(..)
        | Op::Push
        | Op::Pop
        | Op::Drain
        | Op::Frame
        | Op::Shutdown => None,
        _ => unreachable!("the harness does not know {op:?}"),
    }
}

/// The object that `op` introduces: it makes it, or a destructor will. Always the last operand.
pub(crate) fn introduced(op: Op) -> Option<Id> {
    let (verb, id) = call_in(op)?;
    matches!(verb, Verb::New | Verb::Create).then_some(id)
}

/// The operands that must have been introduced before `op`.
pub(crate) fn mentioned(op: Op) -> impl Iterator<Item = Id> {
    op.operands().take(op.operands().count() - usize::from(introduced(op).is_some()))
}

/// `op` as a statement, in the canonical spelling.
pub(crate) fn spell<N: Display>(op: Op, name: impl Fn(Id) -> N) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str(Keyword::of(op).spelling())?;
        if let Op::OnDestroy(owner, verb, operand) = op {
            return write!(f, " {} {} {}", name(owner), Keyword::of_verb(verb), name(operand));
        }
        op.operands().try_for_each(|id| write!(f, " {}", name(id)))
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
    let round: u32 = match round.bytes().next() {
        None => 0,
        Some(b'1'..=b'9') => round.parse().ok()?,
        Some(_) => return None,
    };
    let letter = letter.as_bytes()[0].checked_sub(b'a').filter(|&letter| letter < 26)?;
    Some(Id(round.checked_mul(26)?.checked_add(letter.into())?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_description_fits_its_operation() {
        for keyword in Keyword::all() {
            let op = keyword.template();
            assert_eq!(Keyword::of(op), keyword);
            let written = spell(op, short_name).to_string();
            let words = 1 + keyword.operand_form().split_whitespace().count();
            assert_eq!(written.split(' ').count(), words, "{written}");
        }
    }
}
