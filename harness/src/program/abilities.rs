//! Which programs a subject can take.

use super::events::is_overdraft;
use super::operation::{Keyword, call_in};
use poolproof_model::{Event, Op};

/// What a subject can be sent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abilities {
    /// Whether it reports faults and goes on, and obeys [`Setup::max_count`](crate::Setup::max_count).
    pub reports_faults: bool,
    /// Whether it can give away only references that the program owns, as `Rc` can.
    pub needs_discipline: bool,
    /// The operations that it does not have.
    pub lacks: Vec<Keyword>,
}

impl Abilities {
    /// Every operation, in any program.
    pub fn full() -> Abilities {
        Abilities { reports_faults: true, ..Abilities::default() }
    }

    /// Every operation, in programs that neither fault nor overdraw.
    pub fn disciplined() -> Abilities {
        Abilities { needs_discipline: true, ..Abilities::default() }
    }

    /// Whether the subject can be sent an operation in which this happens.
    pub(crate) fn bears(&self, event: &Event) -> bool {
        let is_fault = matches!(event, Event::Fault(_));
        (self.reports_faults || !is_fault) && !(self.needs_discipline && is_overdraft(event))
    }

    /// Whether the subject can be sent `op`, in which `events` happen.
    pub(crate) fn admits(&self, op: Op, events: &[Event]) -> bool {
        self.missing(op).is_none() && events.iter().all(|event| self.bears(event))
    }

    /// The same abilities less these operations.
    #[must_use]
    pub fn without(mut self, keywords: impl IntoIterator<Item = Keyword>) -> Abilities {
        self.lacks.extend(keywords);
        self.lacks.sort();
        self.lacks.dedup();
        self
    }

    /// The keyword in `op`, or in the destructor line that it adds, that the subject lacks.
    pub fn missing(&self, op: Op) -> Option<Keyword> {
        let call = call_in(op).map(|(verb, _)| Keyword::of_verb(verb));
        let needed = |keyword| keyword == Keyword::of(op) || Some(keyword) == call;
        self.lacks.iter().copied().find(|&keyword| needed(keyword))
    }
}
