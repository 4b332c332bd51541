//! Following references one small step at a time, for histories and timelines.

use crate::program::{Event, Fault, FaultKind, Held, Holder, Id, Model, Op, Verb, involved};
use crate::source::scenario::Names;
use std::collections::HashMap;

/// The line of each destructor action.
#[derive(Default)]
pub(crate) struct ActionLines(HashMap<Id, Vec<u32>>);

impl ActionLines {
    /// Call this with the events of every operation.
    pub(crate) fn record(&mut self, op: Op, line: u32, events: &[Event]) {
        if let (Op::OnDestroy(owner, ..), []) = (op, events) {
            self.0.entry(owner).or_default().push(line);
        }
    }

    pub(crate) fn of(&self, owner: Id, index: usize) -> u32 {
        self.0[&owner][index]
    }
}

/// What one small step of the model did to one object's references.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub(crate) object: Id,
    /// The operation that was running or, for an action, its `on-destroy`.
    pub(crate) line: u32,
    /// The count afterwards.
    pub(crate) count: u32,
    /// Whether it took the caller's balance from 0 to -1.
    pub(crate) overdraft: bool,
    verb: Option<Verb>,
    /// The object whose destructor made the call.
    actor: Option<Id>,
    pub(crate) took: Option<Holder>,
    let_go: Option<Holder>,
    dropped: bool,
    spared: bool,
}

impl Moment {
    /// `None` if the step changed no object's references.
    pub(crate) fn of(
        model: &Model,
        events: &[Event],
        line: u32,
        actions: &ActionLines,
    ) -> Option<Moment> {
        let object = involved(events).next()?;
        let (verb, actor, took, let_go, overdraft, dropped, spared) = Default::default();
        let count = model.count(object);
        let mut moment =
            Moment { object, line, count, overdraft, verb, actor, took, let_go, dropped, spared };
        for event in events {
            match *event {
                Event::Action(owner, index) => {
                    (moment.actor, moment.line) = (Some(owner), actions.of(owner, index));
                }
                Event::Call(Verb::Use, ..) => return None,
                Event::Call(verb, _, balance) => {
                    moment.verb = Some(verb);
                    moment.overdraft =
                        matches!(verb, Verb::Release | Verb::Autorelease) && balance == 0;
                }
                Event::Took(holder, Held::Object(_)) => moment.took = Some(holder),
                Event::LetGo(holder, _) => moment.let_go = Some(holder),
                Event::Dropped(_) => moment.dropped = true,
                Event::Fault(Fault(FaultKind::Held | FaultKind::Busy, _)) => moment.spared = true,
                _ => {}
            }
        }
        Some(moment)
    }

    /// Who took or gave up a reference, as a clause.
    pub(crate) fn describe(&self, names: &Names) -> String {
        let who = match self.actor {
            Some(actor) => format!("the destructor of `{}`", names.of(actor)),
            None => "the caller".to_owned(),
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
            text += if applies { clause } else { "" };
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
