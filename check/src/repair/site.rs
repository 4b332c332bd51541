//! The lines round a problem: those that name its object, and the places where a call could go.

use super::trial::{Birth, Occurrence, Problem, Trial};
use crate::repair::edit::Change;
use poolproof_harness::program::{
    Callback, Id, Keyword, Op, Rule, Service, Verb, call_in, deed, introduced, mentioned, with_deed,
};
use poolproof_harness::scenario::Scenario;
use poolproof_harness::scenario::Written;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// How many lines of one kind a proposer looks at.
pub(super) const FEW: usize = 8;

/// A line and its operation, whose operands are names.
pub(super) type NumberedOp = (u32, Op);

/// Each is the changes of one attempt.
pub(super) type Proposals = Vec<Vec<Change>>;

pub(super) fn each(changes: impl IntoIterator<Item = Change>) -> Proposals {
    changes.into_iter().map(|change| vec![change]).collect()
}

pub(super) struct Site<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) problem: Problem,
    pub(super) occurrence: &'a Occurrence,
    pub(super) outcome: &'a Trial,
    lines: Vec<(u32, Written)>,
}

impl<'a> Site<'a> {
    pub(super) fn new(scenario: &'a Scenario, outcome: &'a Trial, problem: Problem) -> Site<'a> {
        let occurrence = &outcome.problems[&problem];
        Site { scenario, problem, occurrence, outcome, lines: scenario.written().collect() }
    }

    pub(super) fn operations(&self) -> impl DoubleEndedIterator<Item = NumberedOp> {
        self.lines.iter().filter_map(|&(line, written)| Some((line, written.op()?)))
    }

    pub(super) fn operation(&self, wanted: u32) -> Option<NumberedOp> {
        self.operations().find(|&(line, _)| line == wanted)
    }

    pub(super) fn blamed(&self) -> Option<NumberedOp> {
        self.operation(self.occurrence.cause?)
    }

    /// The callback line in which the problem arose, or else the top-level operation.
    pub(super) fn acting(&self) -> Option<NumberedOp> {
        self.operation(self.occurrence.callback_line.unwrap_or(self.problem.line))
    }

    /// The line that makes the object, and those that name it before its name goes to another.
    pub(super) fn mentions(&self, birth: Birth) -> Vec<NumberedOp> {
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
    pub(super) fn calls(&self, birth: Birth, verbs: &[Verb]) -> Vec<NumberedOp> {
        let is_wanted = |(verb, name)| verbs.contains(&verb) && name == birth.name;
        let mut lines = self.mentions(birth);
        lines.retain(|&(_, op)| call_in(op).is_some_and(is_wanted));
        lines
    }

    /// The lines that name the object in a callback, other than a destructor, that never ran.
    pub(super) fn idle(&self, birth: Birth) -> Vec<NumberedOp> {
        let mut lines = self.mentions(birth);
        lines.retain(|&(line, op)| {
            self.outcome.idle.contains(&line) && deed(op).operands().any(|name| name == birth.name)
        });
        lines
    }

    /// The one object whose pointer this evidently is: it was made first, `taken` is a line of the
    /// same function, and afterwards only its callbacks and its actions use the object.
    pub(super) fn owner(&self, birth: Birth, taken: u32) -> Option<Id> {
        let set_up = self.operations().find(|it| it.0 > taken && is_event(it.1));
        let is_later = |line| set_up.is_some_and(|(event, _)| line > event);
        let mut users = BTreeSet::new();
        for (line, op) in self.mentions(birth).into_iter().filter(|it| it.0 > taken) {
            match (op.callback(), op) {
                (Some((Callback::Done, ..)), _) => return None,
                (Some((_, user, _)), _) if user == birth.name => {}
                (Some((_, user, _)), _) => _ = users.insert(user),
                (None, Op::Service(Service::RunAction(node, ..))) if node != birth.name => {
                    users.insert(node);
                }
                (None, _) if is_later(line) => return None,
                (None, _) => {}
            }
        }
        let owner = users.pop_first().filter(|_| users.is_empty())?;
        let (made, _) = self.operations().rfind(|it| introduced(it.1) == Some(owner))?;
        (made < taken && !self.has_event(made..=taken)).then_some(owner)
    }

    /// A few of `lines`: the blamed one, then the latest up to the problem, then those after it.
    pub(super) fn likeliest(&self, mut lines: Vec<NumberedOp>) -> Vec<NumberedOp> {
        let here = self.problem.line;
        lines.sort_by_key(|&(line, _)| {
            (Some(line) != self.occurrence.cause, line > here, line.abs_diff(here))
        });
        lines.truncate(FEW);
        lines
    }

    /// Whether the engine, and so other functions of the game, run on any of these lines.
    pub(super) fn has_event(&self, lines: RangeInclusive<u32>) -> bool {
        self.operations().any(|(line, op)| lines.contains(&line) && is_event(op))
    }

    /// The lines that hand the object to a parent, a container, a field, a map or the Director.
    pub(super) fn handovers(&self, birth: Birth) -> Vec<NumberedOp> {
        use Keyword::{AddChild, Insert, PushScene, Put, ReplaceScene, RunScene, Set};
        let mut lines = self.mentions(birth);
        lines.retain(|&(_, op)| {
            let keyword = Keyword::of(deed(op));
            let is_operand = |position| deed(op).operands().nth(position) == Some(birth.name);
            matches!(keyword, AddChild | Insert | Set | Put) && is_operand(1)
                || matches!(keyword, RunScene | ReplaceScene | PushScene) && is_operand(0)
        });
        lines
    }

    /// The object, if the problem is a use after its death and no line gives up too much of it.
    fn fairly_dead(&self) -> Option<Birth> {
        let birth = self.problem.birth.filter(|_| self.problem.rule == Rule::ObjectDead)?;
        let is_overdrawn = self.givers(birth).len()
            > self.calls(birth, &[Verb::New, Verb::Retain]).len()
            || self.outcome.overdrafts.range((birth, 0)..=(birth, u32::MAX)).next().is_some();
        (!is_overdrawn).then_some(birth)
    }

    /// The lines that give up the object.
    pub(super) fn givers(&self, birth: Birth) -> Vec<NumberedOp> {
        let mut lines = self.mentions(birth);
        lines.retain(|&(_, op)| gives_up(op) && op.operands().last() == Some(birth.name));
        lines
    }

    /// Whether the problem is a `touch` of a dead node, which no game can make.
    pub(super) fn touches_the_dead(&self) -> bool {
        self.fairly_dead().is_some() && matches!(self.acting(), Some((_, Op::Touch(_))))
    }

    /// Whether the problem is a call on a dead object. A callback that outlived its target looks the
    /// same as a member that was never retained, unless the object died in its own running callback.
    pub(super) fn may_be_stale_callback(&self) -> bool {
        let Some((birth, (_, op))) = self.fairly_dead().zip(self.acting()) else { return false };
        let is_own = op.callback().is_some_and(|(_, owner, _)| owner == birth.name);
        let is_argument = self.handovers(birth).iter().any(|it| it.1 == op)
            || matches!(deed(op), Op::Service(Service::RunAction(node, ..)) if node != birth.name);
        !(is_argument || is_own && self.dies_in_function_of_use())
    }

    /// Whether the problem is a use of an object that was let go by the rules, in an earlier function.
    /// That may be a callback which outlived its target, and then no reference is missing: one more
    /// would only carry the call on to whatever else has died.
    pub(super) fn use_outlived_object(&self) -> bool {
        let Some(birth) = self.fairly_dead() else { return false };
        let used = self.problem.line;
        let was_released = self
            .givers(birth)
            .iter()
            .any(|&(line, op)| line < used && !matches!(call_in(op), Some((Verb::Autorelease, _))));
        let acting = self.acting().map_or(used, |(line, _)| line);
        let was_held = self.handovers(birth).iter().any(|it| it.0 < used && it.0 != acting);
        (was_released || was_held) && !self.dies_in_function_of_use()
    }

    fn dies_in_function_of_use(&self) -> bool {
        let Some((death, usage)) = self.blamed().zip(self.acting()) else { return false };
        let (died, used) = (self.top_level_line(death.0), self.problem.line);
        match death.1.callback() {
            Some(_) if died == used && same_callback(death.1, usage.1) => true,
            _ => died <= used && !self.has_event(died..=used),
        }
    }

    /// The operation in which `line` runs, which is itself unless it is a callback's.
    fn top_level_line(&self, line: u32) -> u32 {
        self.outcome.ran_during.get(&line).copied().unwrap_or(line)
    }

    /// Places for the line `moved` once the object is done with, the earliest first. None is past a
    /// frame or a touch, since what runs then may run again, or never.
    pub(super) fn after_last_use(&self, birth: Birth, (moved, op): NumberedOp) -> Vec<Change> {
        let Some(&(last, user)) = self.mentions(birth).last() else { return Vec::new() };
        if op.callback().is_some() {
            // Anywhere else it would be the same line of C++, and only wait for another event.
            let is_same_call = self.top_level_line(last) == self.top_level_line(moved);
            let can_move = is_same_call && same_callback(user, op);
            return Vec::from_iter(can_move.then_some(Change::After(last, op)));
        }
        let later = self.lines.iter().filter(|it| it.0 >= moved);
        let same_function = later.take_while(|it| !it.1.op().is_some_and(is_event));
        let mut places = Vec::new();
        let mut depth = 0;
        for &(line, written) in same_function.filter(|it| it.0 >= last) {
            let leaves_loop = written == Written::End && depth == 0;
            match written {
                Written::Repeat => depth += 1,
                Written::End if depth > 0 => depth -= 1,
                Written::End | Written::Op(_) | Written::Expect => {}
            }
            if depth == 0 && (places.len() < FEW || leaves_loop || line == self.problem.line) {
                places.push(Change::After(line, op));
            }
        }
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

/// Whether the engine, and so other functions of the game, run during `op`.
pub(super) fn is_event(op: Op) -> bool {
    matches!(op, Op::Frame | Op::Touch(_))
}

pub(super) fn gives_up(op: Op) -> bool {
    matches!(deed(op), Op::Delete(_) | Op::Call(Verb::Release | Verb::Autorelease, _))
}

pub(super) fn same_callback(one: Op, other: Op) -> bool {
    let event = |op: Op| op.callback().map(|(callback, owner, _)| (callback, owner));
    event(one) == event(other)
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
