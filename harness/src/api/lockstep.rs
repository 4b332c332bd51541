//! Makes each call on the runtime and on the oracle, and compares the outcomes and the states.

use super::driver::{Data, Driver, new_runtime};
use super::oracle::Oracle;
use super::outcome::{Answer, Failure, Note, Outcome, Panic};
use super::program::{Program, Step};
use super::tally::Tally;
use super::verb::{Ending, Spelling, Verb};
use crate::conform::{attempt, quietly};
use poolproof_model::{Holder, Id, Word};
use poolproof_runtime::Runtime;
use std::fmt;

/// A state with up to so many objects and references is inspected after every call.
const SMALL: usize = 64;
/// A larger one is inspected when the calls since the last time have earned its size, which keeps
/// the cost linear. A call earns 1, and a line of the program this much more.
const EARNED_BY_A_LINE: usize = 100;
/// How much of two long outcomes is shown on either side of their first difference.
const SHOWN: usize = 120;

/// A program on which the runtime and the model differ. It prints as that program, with the
/// difference in comments.
#[derive(Clone)]
pub struct Disagreement {
    pub(super) program: Program,
    difference: String,
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.program)?;
        self.difference.lines().try_for_each(|line| writeln!(f, "# {line}"))
    }
}

impl fmt::Debug for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Disagreement {}

/// Runs `program` on the runtime and on the model.
///
/// # Errors
/// The first difference, which may be a panic or a broken invariant of the runtime. Nothing is printed.
pub fn compare(program: &Program) -> Result<Tally, Disagreement> {
    let driver = Driver::new();
    let mut lockstep = Lockstep {
        driver: &driver,
        oracle: Oracle::new(program),
        steps: program.steps().into_iter(),
        latest: None,
        earned: 0,
        tally: Tally::default(),
        difference: None,
    };
    let ending = quietly(|| {
        // It is dropped apart, since its data may panic, and must not do so during another panic.
        let mut runtime = new_runtime(program);
        let ran = attempt(|| lockstep.run(&mut runtime));
        ran.and(attempt(|| lockstep.drop_runtime(runtime)))
    });
    let Some(difference) = ending.err().or(lockstep.difference) else { return Ok(lockstep.tally) };
    let after = lockstep.latest.map(|(_, step)| format!("at `{step}`:\n")).unwrap_or_default();
    Err(Disagreement { program: program.clone(), difference: after + &difference })
}

struct Lockstep<'a> {
    driver: &'a Driver,
    oracle: Oracle,
    steps: std::vec::IntoIter<(usize, Step)>,
    latest: Option<(usize, Step)>,
    earned: usize,
    tally: Tally,
    difference: Option<String>,
}

impl Lockstep<'_> {
    fn run(&mut self, runtime: &mut Runtime<Data>) {
        self.block(runtime);
        if !self.has_stopped() {
            self.inspect(runtime);
        }
        self.tally.asked = self.oracle.asked().clone();
    }

    fn has_stopped(&self) -> bool {
        self.difference.is_some()
    }

    /// Runs steps up to the next `end` that is not of a block inside, and leaves that to the caller.
    fn block(&mut self, runtime: &mut Runtime<Data>) -> Ending {
        while !self.has_stopped()
            && let Some((line, step)) = self.steps.next()
        {
            let previous = self.latest.replace((line, step.clone()));
            self.earned +=
                1 + EARNED_BY_A_LINE * usize::from(previous.is_none_or(|it| it.0 != line));
            match step.verb {
                Verb::End => return step.ending(),
                Verb::Scope | Verb::CreateWith => self.nest(runtime, &step),
                verb => self.judge(verb, &step, self.driver.call(runtime, &step)),
            }
            let model = self.oracle.model();
            let size = self.oracle.objects().len() + model.ledger().references();
            if !self.has_stopped() && size <= SMALL.max(self.earned) {
                self.inspect(runtime);
            }
        }
        Ending::Ok
    }

    fn nest(&mut self, runtime: &mut Runtime<Data>, opening: &Step) {
        self.oracle.call(opening);
        let (driver, mut ending) = (self.driver, Ending::Ok);
        let actual = if opening.verb == Verb::Scope {
            let mut scope = runtime.scope();
            ending = self.block(&mut scope);
            driver.end_scope(scope, ending)
        } else {
            driver.create_with(runtime, opening.operands[0], |runtime| {
                ending = self.block(runtime);
                ending
            })
        };
        if !self.has_stopped() {
            self.judge(opening.verb, &Step::new(Verb::End, &[ending as u32]), actual);
        }
    }

    /// `verb` is the call that `step` ends.
    fn judge(&mut self, verb: Verb, step: &Step, mut actual: Outcome) {
        let mut expected = self.oracle.call(step);
        self.oracle.merge_overflows(&mut expected);
        self.oracle.merge_overflows(&mut actual);
        self.tally.calls += 1;
        if actual.result.is_ok() {
            self.tally.succeeded.extend([verb, step.verb]);
        }
        self.expect(step, &expected, &actual);
    }

    fn expect(&mut self, step: &Step, expected: &Outcome, actual: &Outcome) {
        if expected != actual {
            self.difference.get_or_insert_with(|| describe(&format!("`{step}`"), expected, actual));
        }
    }

    /// Asks both sides all about every object. It leaves out walks, which a runtime may remember.
    fn inspect(&mut self, runtime: &mut Runtime<Data>) {
        self.earned = 0;
        self.tally.inspections += 1;
        let mut questions =
            [Verb::NestedPools, Verb::Iter, Verb::Census].map(|it| Step::new(it, &[])).to_vec();
        for id in self.oracle.objects() {
            self.questions_about(id, &mut questions);
        }
        for question in &questions {
            let expected = self.oracle.call(question);
            self.expect(question, &expected, &self.driver.call(runtime, question));
        }
        if self.difference.is_none() {
            runtime.check_invariants();
        }
    }

    fn questions_about(&self, id: Id, questions: &mut Vec<Step>) {
        use Verb::{ChildCount, Children, Counts, Entries, Items, Parent};
        let model = self.oracle.model();
        questions.push(Step::new(Counts, &[id.0]));
        if model.count(id) == 0 {
            return;
        }
        let lists = [Parent, Children, ChildCount, Items, Entries];
        questions.extend(lists.map(|verb| Step::new(verb, &[id.0])));
        questions.extend(model.ledger().members(id).filter_map(|(holder, _)| {
            let (verb, Word(word)) = match holder {
                Holder::Field(_, word) => (Verb::Field, word),
                Holder::Key(_, word) => (Verb::Value, word),
                _ => return None,
            };
            // The texts take turns, so each is read in every spelling.
            let texts = &Spelling::ALL[1..];
            let text = texts[self.tally.inspections as usize % texts.len()];
            let spelling = if word % 2 == 0 { Spelling::Number } else { text };
            Some(Step::new(verb, &[id.0, spelling as u32, word / 2]))
        }));
    }

    /// All data that is left is dropped once, in any order, and no destructor runs.
    fn drop_runtime(&mut self, runtime: Runtime<Data>) {
        let mut actual = self.driver.drop_runtime(runtime);
        if self.has_stopped() {
            return;
        }
        let (survivors, armed) = self.oracle.survivors();
        let dropped = |note: &Note| if let Note::Dropped(id) = note { Some(*id) } else { None };
        let first = actual.log.iter().filter_map(dropped).find(|id| armed.contains(id));
        let result = first.map_or(Ok(Answer::Nothing), |id| Err(Failure::Panic(Panic::Data(id))));
        let expected = Outcome { result, log: survivors.into_iter().map(Note::Dropped).collect() };
        actual.log.sort_by_key(dropped);
        if expected != actual {
            self.difference = Some(describe("dropping the runtime", &expected, &actual));
        }
    }
}

fn describe(what: &str, expected: &Outcome, actual: &Outcome) -> String {
    let texts = [expected, actual].map(|it| format!("{:?}, after {:?}", it.result, it.log));
    let same =
        texts[0].bytes().zip(texts[1].bytes()).take_while(|(one, other)| one == other).count();
    let [expected, actual] = texts.map(|text| {
        let (start, end) = (same.saturating_sub(SHOWN), text.len().min(same + SHOWN));
        let dots = |is_cut| if is_cut { "..." } else { "" };
        format!("{}{}{}", dots(start > 0), &text[start..end], dots(end < text.len()))
    });
    format!("{what} gives\n  in the model:   {expected}\n  in the runtime: {actual}")
}
