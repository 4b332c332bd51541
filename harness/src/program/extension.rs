//! The operations that a subject is sent only if it asks for them.

use super::operation::deed;
use poolproof_model::{Callback, Op, Part, Rule};
use std::fmt;

/// A group of operations that a subject may [opt in to](crate::Abilities::with).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Extension {
    /// Destructor lines that delete, or change a tree or a container.
    Destructors,
    /// `set`, `put`, `erase-key` and `purge-unused`, as destructor lines too.
    Members,
    /// Scenes, actions, updates, touches, removal without cleanup, and the other callbacks. It
    /// includes the other two.
    Services,
}

impl Extension {
    /// Every extension.
    pub const ALL: &[Extension] =
        &[Extension::Destructors, Extension::Members, Extension::Services];

    /// The extension that `op` belongs to. `None` for an operation that any subject may be sent.
    pub fn of(op: Op) -> Option<Extension> {
        let callback = op.callback().map(|(callback, ..)| callback);
        if callback.is_some_and(|callback| callback != Callback::Destroy) {
            Some(Extension::Services)
        } else if matches!(deed(op), Op::Member(_)) {
            Some(Extension::Members)
        } else if matches!(deed(op), Op::Service(_) | Op::Touch(_) | Op::Quit) {
            Some(Extension::Services)
        } else if callback.is_some() && !matches!(deed(op), Op::Call(..)) {
            Some(Extension::Destructors)
        } else {
            None
        }
    }

    /// The widest extension that any of `ops` belongs to.
    pub fn of_all(ops: &[Op]) -> Option<Extension> {
        ops.iter().filter_map(|&op| Extension::of(op)).max()
    }

    /// Whether its programs may run under a mixture of rule sets. The others have rows of their
    /// own in a second table, which is never mixed.
    pub(crate) fn suits_mixtures(self) -> bool {
        self == Extension::Destructors
    }

    /// The extension without which no program exercises `rule`.
    pub(crate) fn for_rule(rule: Rule) -> Option<Extension> {
        match rule.part() {
            Part::Core | Part::Designs => None,
            Part::Destructors => Some(Extension::Destructors),
            Part::Members => Some(Extension::Members),
            Part::Services => Some(Extension::Services),
        }
    }

    /// Its word in the protocol, such as `"services"`.
    pub fn word(self) -> &'static str {
        match self {
            Extension::Destructors => "destructors",
            Extension::Members => "members",
            Extension::Services => "services",
        }
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}
