//! How a subject and the model can disagree, and the words for it.

use crate::program::{Fault, Id, LONG_LIST, Op, Rule, list, short_name, spell};
use crate::subject::Failure;
use std::fmt;

/// The first point at which a subject and the model disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// How many operations had been sent, the last of which showed the difference.
    pub sent: usize,
    /// That operation. `None` if the subject failed before the first or after the last.
    pub op: Option<Op>,
    /// How they disagree.
    pub mismatch: Mismatch,
}

/// How a subject and the model disagree. In each pair the model's answer comes first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// The operation's faults.
    Faults(Vec<Fault>, Vec<Fault>),
    /// What it destroyed, in order.
    Destroyed(Vec<Id>, Vec<Id>),
    /// This object's count.
    Count(Id, u32, u32),
    /// How many hold this object.
    Holders(Id, u32, u32),
    /// This node's parent.
    Parent(Id, Option<Id>, Option<Id>),
    /// This node's children, in order.
    Children(Id, Vec<Id>, Vec<Id>),
    /// How many nested pools are open.
    PoolDepth(u32, u32),
    /// The subject gave no answer.
    Failure(Failure),
}

impl Mismatch {
    /// "the model ..., but the subject ...", with objects called by `name`.
    pub(crate) fn describe(&self, name: impl Fn(Id) -> String) -> String {
        let names = |ids: &[Id]| list(ids.iter().map(|&id| name(id)), "nothing");
        let parent = |id: &Option<Id>| {
            id.map_or("no parent".to_owned(), |id| format!("parent {}", name(id)))
        };
        let faults = |faults: &[Fault]| {
            let each = faults.iter().map(|&Fault(kind, object)| match object {
                Some(id) => format!("{} on {}", Rule::of_fault(kind), name(id)),
                None => Rule::of_fault(kind).to_string(),
            });
            list(each, "no fault")
        };
        let (model, subject) = match self {
            Mismatch::Faults(model, subject) => {
                (format!("reports {}", faults(model)), format!("reported {}", faults(subject)))
            }
            Mismatch::Destroyed(model, subject) => {
                let (same, after) = common_start(model, subject);
                (
                    format!("destroys {}{after}", names(&model[same..])),
                    format!("destroyed {}", names(&subject[same..])),
                )
            }
            Mismatch::Count(id, model, subject) => {
                (format!("gives {} count {model}", name(*id)), format!("gave it count {subject}"))
            }
            Mismatch::Holders(id, model, subject) => {
                (format!("has {model} holders of {}", name(*id)), format!("counted {subject}"))
            }
            Mismatch::Parent(id, model, subject) => (
                format!("gives {} {}", name(*id), parent(model)),
                format!("gave it {}", parent(subject)),
            ),
            Mismatch::Children(id, model, subject) => {
                let (same, after) = common_start(model, subject);
                (
                    format!(
                        "lists {} as the children of {}{after}",
                        names(&model[same..]),
                        name(*id)
                    ),
                    format!("listed {}", names(&subject[same..])),
                )
            }
            Mismatch::PoolDepth(model, subject) => {
                (format!("is at pool depth {model}"), format!("was at depth {subject}"))
            }
            Mismatch::Failure(failure) => ("expects an answer".to_owned(), failure.what.clone()),
        };
        format!("the model {model}, but the subject {subject}")
    }

    /// The end of what a failed subject wrote to standard error. Otherwise empty.
    pub fn last_words(&self) -> &str {
        if let Mismatch::Failure(failure) = self { &failure.last_words } else { "" }
    }
}

/// How much of two lists to skip so that a message reaches their difference, and words that say so.
fn common_start(model: &[Id], subject: &[Id]) -> (usize, String) {
    match model.iter().zip(subject).take_while(|(ours, theirs)| ours == theirs).count() {
        same if same < LONG_LIST / 2 => (0, String::new()),
        same => (same, format!(" after {same} on which both agree")),
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op {
            Some(op) => write!(f, "at operation {} (`{}`)", self.sent, spell(op, short_name))?,
            None if self.sent == 0 => f.write_str("at start-up")?,
            None => f.write_str("after the last operation")?,
        }
        write!(f, ", {}", self.mismatch.describe(short_name))
    }
}

impl std::error::Error for Divergence {}
