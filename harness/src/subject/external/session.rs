//! The conversation with a subject's process.

use super::answer::Answer;
use super::command::Command;
use super::process::{Process, Silence};
use crate::program::{Abilities, Id, Op, Setup, excerpt, introduced, short_name, spell};
use crate::subject::contract::{Failure, Observation, Subject};
use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

impl Command {
    /// Runs the program once, and adds to `lacks` what it declares. The inner error is the failure
    /// of a program that started but did not answer `shutdown` and `reset` properly.
    ///
    /// # Errors
    /// If the program cannot be started.
    pub fn greet(&mut self) -> io::Result<Result<(), Failure>> {
        let mut subject = self.subject();
        subject.process = Some(Process::start(self)?);
        let greeting =
            subject.ask_for_nothing("shutdown").and_then(|_| subject.ask_for_nothing("reset"));
        subject.clean = greeting.is_ok();
        Ok(greeting.map(|answer| self.lacks.extend(answer.lacks)))
    }

    /// A subject that starts the program when it is first needed, and again after each failure.
    pub fn subject(&self) -> External {
        let command = self.clone();
        External {
            command,
            process: None,
            clean: true,
            objects: 0,
            counts: HashMap::new(),
            slowest: [Duration::ZERO; 2],
            has_answered: false,
            has_hung: false,
        }
    }
}

/// A running [`Command`], as a [`Subject`]. Dropping it ends the process and its descendants.
#[derive(Debug)]
pub struct External {
    command: Command,
    process: Option<Process>,
    /// Whether the process is between programs.
    clean: bool,
    /// How many objects the program has introduced.
    objects: u32,
    counts: HashMap<Id, u32>,
    /// The slowest first answer of a process, which includes its start-up, and the slowest other.
    slowest: [Duration; 2],
    has_answered: bool,
    has_hung: bool,
}

impl External {
    /// Shrinking meets a hang again and again, so after the first it waits only many times as long
    /// as any answer has taken. A fresh subject, with the full timeout, confirms the result.
    fn patience(&self) -> Duration {
        let ample =
            (self.slowest[usize::from(self.has_answered)] * 10).max(Duration::from_millis(200));
        if self.has_hung && !self.slowest[0].is_zero() {
            ample.min(self.command.timeout)
        } else {
            self.command.timeout
        }
    }

    fn ask(&mut self, request: &str) -> Result<Answer, Failure> {
        let (patience, asked) = (self.patience(), Instant::now());
        let process = self.process.as_mut().ok_or_else(|| Failure::new("is not running"))?;
        let what = match process.exchange(request, patience, self.objects) {
            Ok(line) => match Answer::parse(&line, self.objects) {
                Ok(answer) => {
                    let slowest = &mut self.slowest[usize::from(self.has_answered)];
                    *slowest = asked.elapsed().max(*slowest);
                    self.has_answered = true;
                    return Ok(answer);
                }
                Err(flaw) => format!("answered `{}`, {flaw}", excerpt(line.trim_end(), 200)),
            },
            Err(Silence::Timeout) => {
                self.has_hung = true;
                format!("gave no answer within {patience:?} (is its output flushed?)")
            }
            Err(Silence::Endless(start)) => {
                format!("answered without end: `{}`", excerpt(&start, 60))
            }
            Err(Silence::Closed) => process.fate(patience),
        };
        Err(self.give_up(what))
    }

    fn ask_for_nothing(&mut self, request: &str) -> Result<Answer, Failure> {
        let answer = self.ask(request)?;
        if answer.destroyed.is_empty() && answer.counts.is_empty() {
            return Ok(answer);
        }
        Err(self.give_up(format!("still listed objects in its answer to `{request}`")))
    }

    fn give_up(&mut self, what: String) -> Failure {
        Failure { what, last_words: self.process.take().map(Process::kill).unwrap_or_default() }
    }
}

impl Subject for External {
    fn start(&mut self, _: Setup) -> Result<(), Failure> {
        self.objects = 0;
        self.counts.clear();
        if !std::mem::replace(&mut self.clean, false) || self.process.is_none() {
            self.process = None;
            self.has_answered = false;
            let started = Process::start(&self.command);
            self.process = Some(
                started.map_err(|error| Failure::new(format!("could not be started: {error}")))?,
            );
        }
        Ok(())
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.objects = self.objects.max(introduced(op).map_or(0, |id| id.0 + 1));
        let answer = self.ask(&spell(op, short_name).to_string())?;
        seen.destroyed = answer.destroyed;
        self.counts = answer.counts;
        Ok(())
    }

    fn count(&self, id: Id) -> u32 {
        self.counts.get(&id).copied().unwrap_or(0)
    }

    fn abilities(&self) -> Abilities {
        Abilities::default().without(self.command.lacks.iter().copied())
    }

    fn finish(&mut self) -> Result<(), Failure> {
        self.ask_for_nothing("reset")?;
        self.clean = true;
        Ok(())
    }
}

impl Drop for External {
    fn drop(&mut self) {
        if let Some(failure) = self.process.take().filter(|_| self.clean).and_then(Process::close) {
            self.command.bad_exit.get_or_init(|| failure);
        }
    }
}
