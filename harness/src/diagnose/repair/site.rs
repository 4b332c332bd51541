//! The lines round a problem: those that name its object, and the places where a call could go.

use super::trial::{Birth, Occurrence, Outcome, Problem};
use crate::program::{
    Callback, Id, Keyword, Op, Service, Verb, call_in, deed, introduced, mentioned, with_deed,
};
use crate::source::scenario::{Change, Scenario, Written};

/// How many lines of one kind a proposer looks at.
pub(super) const FEW: usize = 8;

/// A line and its operation, whose operands are names.
pub(super) type Line = (u32, Op);

/// Each is the changes of one attempt.
pub(super) type Proposals = Vec<Vec<Change>>;

pub(super) fn each(changes: impl IntoIterator<Item = Change>) -> Proposals {
    changes.into_iter().map(|change| vec![change]).collect()
}

pub(super) struct Site<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) problem: Problem,
    pub(super) occurrence: &'a Occurrence,
    pub(super) outcome: &'a Outcome,
    lines: Vec<(u32, Written)>,
}

impl<'a> Site<'a> {
    pub(super) fn new(scenario: &'a Scenario, outcome: &'a Outcome, problem: Problem) -> Site<'a> {
        let occurrence = &outcome.problems[&problem];
        Site { scenario, problem, occurrence, outcome, lines: scenario.written().collect() }
    }

    pub(super) fn operations(&self) -> impl DoubleEndedIterator<Item = Line> {
        self.lines.iter().filter_map(|&(line, written)| Some((line, written.op()?)))
    }

    pub(super) fn operation(&self, wanted: u32) -> Option<Line> {
        self.operations().find(|&(line, _)| line == wanted)
    }

    pub(super) fn blamed(&self) -> Option<Line> {
        self.operation(self.occurrence.cause?)
    }

    /// The callback line in which the problem arose, or else the top-level operation.
    pub(super) fn acting(&self) -> Option<Line> {
        self.operation(self.occurrence.callback_line.unwrap_or(self.problem.line))
    }

    /// The line that makes the object, and those that name it before its name goes to another.
    pub(super) fn mentions(&self, birth: Birth) -> Vec<Line> {
        let mut found = Vec::new();
        for (line, op) in self.operations().filter(|&(line, _)| line >= birth.line) {
            let binds = introduced(op) == Some(birth.name);
            if binds && line == birth.line || mentioned(op).any(|name| name == birth.name) {
                found.push((line, op));
            }
            if binds && line > birth.line {
                break;
            }
        }
        found
    }

    /// The lines that make one of these calls on the object, at once or in a callback.
    pub(super) fn calls(&self, birth: Birth, verbs: &[Verb]) -> Vec<Line> {
        let is_wanted = |(verb, name)| verbs.contains(&verb) && name == birth.name;
        let mut lines = self.mentions(birth);
        lines.retain(|&(_, op)| call_in(op).is_some_and(is_wanted));
        lines
    }

    /// The lines that name the object in a callback, other than a destructor, that never ran.
    pub(super) fn idle(&self, birth: Birth) -> Vec<Line> {
        let mut lines = self.mentions(birth);
        lines.retain(|&(line, op)| {
            self.outcome.idle.contains(&line) && deed(op).operands().any(|name| name == birth.name)
        });
        lines
    }

    /// A few of `lines`: the blamed one, then the latest up to the problem, then those after it.
    pub(super) fn likeliest(&self, mut lines: Vec<Line>) -> Vec<Line> {
        let here = self.problem.line;
        lines.sort_by_key(|&(line, _)| {
            (Some(line) != self.occurrence.cause, line > here, line.abs_diff(here))
        });
        lines.truncate(FEW);
        lines
    }

    /// Ways to add `op` once the object is done with, the earliest first.
    pub(super) fn after_last_use(&self, birth: Birth, op: Op) -> Vec<Change> {
        let last = self.mentions(birth).last().map_or(birth.line, |&(line, _)| line);
        let mut places = Vec::new();
        let mut depth = 0;
        for &(line, written) in self.lines.iter().filter(|&&(line, _)| line >= last) {
            let leaves_loop = written == Written::End && depth == 0;
            match written {
                Written::Repeat => depth += 1,
                Written::End if depth > 0 => depth -= 1,
                Written::End | Written::Op(_) | Written::Expect => {}
            }
            if written == Written::Op(Op::Shutdown) && places.len() < 2 * FEW {
                places.push(Change::Before(line, op));
            }
            if depth == 0 && (places.len() < FEW || leaves_loop || line == self.problem.line) {
                places.push(Change::After(line, op));
            }
        }
        places.extend(self.lines.last().map(|&(line, _)| Change::After(line, op)));
        places
    }

    /// Ways to give back a reference to the object once it is done with.
    pub(super) fn releases(&self, birth: Birth) -> Vec<Change> {
        let mut places = Vec::new();
        let mentions = self.mentions(birth);
        // In real code another callback may run many times, so it gives back only what it made.
        let may_release = |(callback, owner, _)| {
            let maker = mentions.first().and_then(|&(_, op)| op.callback());
            callback == Callback::Destroy && owner != birth.name
                || maker.is_some_and(|made| {
                    made.0 != Callback::Destroy && (made.0, made.1) == (callback, owner)
                })
        };
        if let Some(&(line, op)) = mentions.last()
            && op.callback().is_some_and(may_release)
        {
            places.push(Change::After(line, with_call(op, Verb::Release, birth.name)));
        }
        places.extend(self.after_last_use(birth, Op::Call(Verb::Release, birth.name)));
        places
    }

    /// Ways to take a reference while the object is alive: as it is made, or just in time.
    pub(super) fn retains(&self, birth: Birth) -> Vec<Change> {
        let retain = Op::Call(Verb::Retain, birth.name);
        let maker = self.mentions(birth).first().map(|&(_, op)| op);
        let at_birth =
            maker.map(|op| Change::After(birth.line, with_call(op, Verb::Retain, birth.name)));
        let in_time = self.occurrence.cause.into_iter().chain([self.problem.line]);
        at_birth.into_iter().chain(in_time.map(|line| Change::Before(line, retain))).collect()
    }
}

/// A call on `name`, in the same callback as `op` if that is a callback line.
pub(super) fn with_call(op: Op, verb: Verb, name: Id) -> Op {
    with_deed(op, Op::Call(verb, name)).expect("a callback may make any call")
}

/// The call that undoes `op`, if that registers `node` with a service.
pub(super) fn unregistering(op: Op, node: Id) -> Option<Op> {
    let undo = [
        (Keyword::RunAction, Service::StopActions(node)),
        (Keyword::Schedule, Service::Unschedule(node)),
        (Keyword::Listen, Service::Unlisten(node)),
    ];
    let (_, call) = undo.into_iter().find(|&(keyword, _)| keyword == Keyword::of(deed(op)))?;
    (deed(op).operands().next() == Some(node)).then_some(Op::Service(call))
}
