//! What one small step of the model did to one object's references.

use super::lines::DestructorLines;
use crate::program::{Cause, Causes, Event, Held, Holder, Id, Model, Verb, involved, is_overdraft};
use crate::source::scenario::Names;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub(crate) object: Id,
    /// The operation that was running or, for a destructor's call, its `on-destroy`.
    pub(crate) line: u32,
    /// The count afterwards.
    pub(crate) count: u32,
    /// Whether it took the caller's balance from 0 to -1.
    pub(crate) overdraft: bool,
    cause: Cause,
    verb: Option<Verb>,
    pub(crate) took: Option<Holder>,
    let_go: Option<Holder>,
    dropped: bool,
    spared: bool,
}

impl Moment {
    /// Reads one step's part of the journal. `None` if it changed no object's references.
    pub(crate) fn read(
        model: &Model,
        journal: &[Event],
        causes: &mut Causes,
        line: u32,
        destructor_lines: &DestructorLines,
    ) -> Option<Moment> {
        let mut first = None;
        for &event in journal {
            let cause = causes.read(event);
            first = first.or(involved(&[event]).next().map(|object| (object, cause)));
        }
        let (object, cause) = first?;
        let mut moment = Moment {
            object,
            line: destructor_lines.of(cause).unwrap_or(line),
            count: model.count(object),
            overdraft: false,
            cause,
            verb: None,
            took: None,
            let_go: None,
            dropped: journal.contains(&Event::Dropped(object)),
            spared: journal.contains(&Event::Spared(object)),
        };
        for event in journal {
            if let Event::Call(verb, _, balance) = *event {
                moment.verb = Some(verb);
                moment.overdraft = is_overdraft(event) && balance == 0;
            } else if let Event::Took(holder, Held::Object(_)) = *event {
                moment.took = Some(holder);
            } else if let Event::LetGo(holder, _) = *event {
                moment.let_go = Some(holder);
            }
        }
        (moment.verb != Some(Verb::Use)).then_some(moment)
    }

    pub(super) fn is_deletion(&self) -> bool {
        self.count == 0 && self.verb.is_none() && self.let_go.is_none()
    }

    /// The pool entries that it made, less those that it released.
    pub(super) fn entries(&self) -> i64 {
        let is_pool = |holder| i64::from(matches!(holder, Some(Holder::Pool(_))));
        is_pool(self.took) - is_pool(self.let_go)
    }

    /// Who took or gave up a reference, as a clause.
    pub(crate) fn describe(&self, names: &Names) -> String {
        let who = match self.cause {
            Cause::Line(actor, _) => format!("the destructor of `{}`", names.of(actor)),
            Cause::Operation | Cause::Drain(_) | Cause::Destruction(_) => "the caller".to_owned(),
        };
        let taker = self.took.map(|holder| holder_name(holder, names));
        let mut text = match (self.verb, taker, self.let_go) {
            (Some(Verb::New), ..) => format!("{who} makes it and owns the reference"),
            (Some(Verb::Create), Some(pool), _) => {
                format!("{who} creates it; {pool} owns the reference")
            }
            (Some(Verb::Create), None, _) => {
                format!("{who} creates it; the pool loses the reference")
            }
            (Some(Verb::Retain), ..) => format!("{who} takes a reference"),
            (Some(Verb::Autorelease), Some(pool), _) => format!("{who} gives {pool} a reference"),
            (Some(Verb::Autorelease), None, _) => format!("the pool loses a reference from {who}"),
            (Some(_), ..) => format!("{who} releases a reference"),
            (None, Some(holder), _) => format!("{holder} takes a reference"),
            (None, None, Some(holder)) => {
                format!("{} releases its reference", holder_name(holder, names))
            }
            (None, None, None) => format!("{who} deletes it"),
        };
        for (applies, clause) in [
            (self.overdraft, " that it does not own"),
            (self.count == 0, "; destroyed"),
            (self.dropped, ", and its pool entries dropped"),
            (self.spared, "; that was the last"),
        ] {
            if applies {
                text += clause;
            }
        }
        text
    }
}

pub(crate) fn holder_name(holder: Holder, names: &Names) -> String {
    match holder {
        Holder::Pool(0) => "the base pool".to_owned(),
        Holder::Pool(depth) => format!("nested pool {depth}"),
        Holder::Children(parent) => format!("parent `{}`", names.of(parent)),
        Holder::Items(container) => format!("container `{}`", names.of(container)),
    }
}
