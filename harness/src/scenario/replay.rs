//! The run of one scenario on the model and a subject, with its `expect` lines.

use super::expand::{Cursor, Names};
use super::expect::{Census, Observed, Unmet};
use super::syntax::{Expectation, Scenario};
use crate::lockstep::{Divergence, Lockstep};
use crate::program::{Edition, Extension, Keyword, Model, Op, Unspecified};
use crate::subject::Subject;

/// What follows a [`Replay`] as it runs.
pub trait Observer {
    /// `op` is about to run.
    fn before(&mut self, _op: Op, _line: u32, _model: &Model, _names: &Names) {}

    /// `op` has run. `expected` is false if it had a fault that no `expect` line asks for, which
    /// ends the run.
    fn after(&mut self, op: Op, line: u32, model: &Model, names: &Names, expected: bool);

    /// The `expect` on `line` does not hold. In a `repeat`, that can happen many times.
    fn unmet(&mut self, line: u32, why: impl FnOnce() -> Unmet);

    /// The scenario has reached its end.
    fn at_end(&mut self, _model: &Model, _names: &Names) {}
}

/// The end of a scenario that the subject was not sent, and that only the model ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unsent {
    /// The line of its first operation.
    pub line: u32,
    /// How many operations came before it.
    pub sent: u64,
    /// How many operations it has.
    pub operations: u64,
    /// The keyword of the first, if the subject lacks it.
    pub missing: Option<Keyword>,
    /// What the first depends on, if engines leave that unspecified.
    pub unspecified: Option<Unspecified>,
}

impl Unsent {
    /// How much was sent, as a sentence.
    pub fn message(&self) -> String {
        let (sent, all) = (self.sent, self.sent + self.operations);
        format!("the subject was sent {sent} of {all} operations; from here on only the model ran")
    }

    /// Why the rest was not.
    pub fn reason(&self) -> String {
        match self.unspecified {
            Some(what) => format!("engines leave this unspecified: {}", what.description()),
            None => "this is beyond what the subject can be sent".to_owned(),
        }
    }
}

/// One run of a scenario. It passes over `expect warning`, as the warnings are the checker's.
pub struct Replay<'a> {
    /// The line of the latest operation.
    pub line: u32,
    /// How many operations have run.
    pub operations: u64,
    /// How many `expect` lines were reached.
    pub expectations: u64,
    /// What the subject was not sent.
    pub unsent: Option<Unsent>,
    scenario: &'a Scenario,
    edition: Edition,
    cursor: Cursor<'a>,
    census: Census,
}

impl<'a> Replay<'a> {
    /// A run that has yet to start.
    pub fn new(scenario: &'a Scenario, edition: Edition) -> Replay<'a> {
        let (cursor, census) = (Cursor::new(scenario), Census::default());
        Replay {
            line: 1,
            operations: 0,
            expectations: 0,
            unsent: None,
            scenario,
            edition,
            cursor,
            census,
        }
    }

    /// What the objects are called.
    pub fn names(&self) -> &Names<'a> {
        &self.cursor.names
    }

    /// Runs up to the first fault that is not expected. Returns whether it reached the end, which
    /// in a design it never does: it stops at the first [`Control`](super::Control).
    ///
    /// # Errors
    /// The first disagreement between the model and `subject`.
    pub fn run(
        &mut self,
        subject: &mut dyn Subject,
        observer: &mut impl Observer,
    ) -> Result<bool, Divergence> {
        let abilities = subject.abilities();
        let mut lockstep = Lockstep::start(self.scenario.setup(self.edition), subject)?;
        if abilities.has(Extension::Services) {
            lockstep.start_services(self.scenario.program(self.edition).ops.into_iter())?;
        }
        let mut going = true;
        let mut latest = None;
        while going {
            self.expectations(&lockstep.model, observer, |_| true);
            let Some((line, op)) = self.cursor.next_op() else { break };
            self.line = line;
            latest = Some(op);
            let sent = self.operations;
            self.operations += 1;
            let was_following = lockstep.following;
            observer.before(op, line, &lockstep.model, self.names());
            lockstep.step(op)?;
            if !lockstep.following {
                let missing = abilities.missing(op).filter(|_| was_following);
                let unspecified = lockstep.unspecified;
                let first = Unsent { line, sent, operations: 0, missing, unspecified };
                self.unsent.get_or_insert(first).operations += 1;
            }
            self.census.observe(lockstep.model.events());
            going = self.census.is_expected(&self.cursor);
            observer.after(op, line, &lockstep.model, self.names(), going);
        }
        if going {
            observer.at_end(&lockstep.model, self.names());
        } else {
            self.expectations(&lockstep.model, observer, |it| matches!(it, Expectation::Fault(_)));
        }
        // The protocol promises such a subject that every program ends with `shutdown`.
        if !abilities.reports_faults && latest != Some(Op::Shutdown) {
            lockstep.step(Op::Shutdown)?;
        }
        lockstep.finish()?;
        Ok(going && !self.scenario.is_design())
    }

    /// The `divergence` that ended the run, as a sentence about [`line`](Self::line).
    pub fn describe(&self, divergence: &Divergence) -> String {
        let when = match divergence.op {
            _ if divergence.sent == 0 => "at start-up, ",
            Some(_) if divergence.sent as u64 <= self.operations => "",
            Some(_) => "in the `shutdown` that is sent after this line, ",
            None => "after this line, ",
        };
        when.to_owned() + &divergence.mismatch.describe(|id| self.names().numbered(id))
    }

    fn expectations(
        &mut self,
        model: &Model,
        observer: &mut impl Observer,
        wanted: impl Fn(&Expectation) -> bool,
    ) {
        while let Some((line, expectation)) = self.cursor.next_expectation() {
            let mut state = Observed { model, names: &self.cursor.names, census: &mut self.census };
            if wanted(expectation) {
                self.expectations += 1;
                if !state.meets(expectation) {
                    observer.unmet(line, || state.failure(expectation));
                }
            }
        }
    }
}
