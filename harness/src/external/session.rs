//! The conversation with a subject's process.

use super::answer::{Answer, Declaration};
use super::command::Command;
use super::lines::Silence;
use super::offer::Offer;
use super::picture::{Described, Picture};
use super::process::Process;
use crate::program::{
    Abilities, Extension, Id, Kind, Op, Setup, column_name, excerpt, introduced, short_name, spell,
};
use crate::subject::{Failure, Observation, Subject};
use std::io;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

/// Requests that are written ahead go out in pieces of about this size, so that work starts early.
const PIECE_BYTES: usize = 4096;

impl Command {
    /// Runs the program once, adds to `lacks` what it declares, and sets `offers`. The inner error
    /// is the failure of a program that started but did not answer `shutdown` and `reset` properly.
    /// For one that answers them only when they come one at a time, it clears `writes_ahead`.
    ///
    /// # Errors
    /// If the program cannot be started.
    pub fn greet(&mut self) -> io::Result<Result<(), Failure>> {
        self.offers.clear();
        let mut subject = self.subject();
        let mut greeting = subject.greet()?;
        if greeting.is_err() && self.writes_ahead && subject.has_answered {
            subject.command.writes_ahead = false;
            greeting = subject.greet()?;
            self.writes_ahead = greeting.is_err();
        }
        Ok(greeting.map(|declaration| {
            self.lacks.extend(declaration.lacks);
            self.offers = declaration.offers;
            self.start_up = subject.slowest[0];
        }))
    }

    /// A subject that starts the program when it is first needed, and again after each failure.
    pub fn subject(&self) -> External {
        External {
            command: self.clone(),
            process: None,
            clean: true,
            picture: Picture::default(),
            setup: None,
            kinds: None,
            foreseen: Vec::new(),
            applied: 0,
            slowest: [self.start_up, Duration::ZERO],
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
    picture: Picture,
    /// That of the latest program.
    setup: Option<Setup>,
    /// The class of each object, in a program that uses the services.
    kinds: Option<Vec<Kind>>,
    /// The start of the program, which has been written ahead.
    foreseen: Vec<Op>,
    /// How many of the program's operations `apply` has been given.
    applied: usize,
    /// The slowest first answer of a process, which includes its start-up, and the slowest other.
    slowest: [Duration; 2],
    has_answered: bool,
    has_hung: bool,
}

impl External {
    fn greet(&mut self) -> io::Result<Result<Declaration, Failure>> {
        self.launch()?;
        self.has_hung = false;
        let ahead = self.command.writes_ahead;
        self.send(if ahead { "shutdown\nreset\n" } else { "shutdown\n" }.to_owned());
        let greeting = self.expect_nothing("shutdown").and_then(|_| {
            if !ahead {
                self.send("reset\n".to_owned());
            }
            self.expect_nothing("reset")
        });
        self.clean = greeting.is_ok();
        Ok(greeting)
    }

    fn launch(&mut self) -> io::Result<()> {
        self.process = None;
        self.has_answered = false;
        self.process = Some(Process::start(&self.command)?);
        Ok(())
    }

    fn restart(&mut self) -> Result<(), Failure> {
        self.launch().map_err(|error| Failure::new(format!("could not be started: {error}")))?;
        if !self.command.offers.is_empty() {
            let words: Vec<_> = self.command.offers.iter().map(|offer| offer.word()).collect();
            self.send(format!("enable {}\n", words.join(" ")));
            self.expect_nothing("enable")?;
        }
        Ok(())
    }

    /// Tells the process as much of the program's setup as it has offered to obey.
    fn send_setup(&mut self, setup: Setup) -> Result<(), Failure> {
        if self.has(Offer::Rules) {
            let cell = |(row, column)| format!(" {row}={}", column_name(column));
            self.send(format!("rules{}\n", setup.rows().map(cell).collect::<String>()));
            self.expect_nothing("rules")?;
        }
        if self.has(Offer::Faults) && setup.max_count != NonZeroU32::MAX {
            self.send(format!("max-count {}\n", setup.max_count));
            self.expect_nothing("max-count")?;
        }
        Ok(())
    }

    fn has(&self, offer: Offer) -> bool {
        self.command.offers.contains(&offer)
    }

    fn described(&self, id: Id, offer: Offer) -> Option<&Described> {
        self.picture.object(id).filter(|_| self.has(offer))
    }

    /// Shrinking meets a hang again and again, so after the first it waits only many times as long
    /// as any answer has taken. A fresh subject, with the full timeout, confirms the result.
    fn patience(&self) -> Duration {
        if !self.has_hung || self.slowest[0].is_zero() {
            return self.command.timeout;
        }
        let ample = self.slowest[usize::from(self.has_answered)] * 10;
        ample.max(Duration::from_millis(200)).min(self.command.timeout)
    }

    fn send(&self, lines: String) {
        if let Some(process) = &self.process {
            process.send(lines);
        }
    }

    /// The answer to the oldest request that has none. Its time runs from now, however long ago the
    /// request was written.
    fn receive(&mut self) -> Result<String, Failure> {
        let (patience, asked) = (self.patience(), Instant::now());
        // Any earlier operation may have left a line or a reference that faults in this one.
        let items = self.picture.objects() + if self.has(Offer::Faults) { self.applied } else { 0 };
        let process = self.process.as_mut().ok_or_else(|| Failure::new("is not running"))?;
        let failure = match process.receive(patience, items) {
            Ok(line) => {
                let slowest = &mut self.slowest[usize::from(self.has_answered)];
                *slowest = asked.elapsed().max(*slowest);
                self.has_answered = true;
                return Ok(line);
            }
            Err(Silence::Timeout) => {
                self.has_hung = true;
                format!("gave no answer within {patience:?} (is its output flushed?)")
            }
            Err(Silence::Endless(start)) => {
                format!("answered without end: `{}`", excerpt(&start, 60))
            }
            Err(Silence::Closed) => process.fate(patience),
        };
        Err(self.give_up(failure))
    }

    fn expect_nothing(&mut self, request: &str) -> Result<Declaration, Failure> {
        let line = self.receive()?;
        let answer = Answer::parse(&line, &self.command.offers);
        let answer = answer.map_err(|flaw| self.reject(&line, &flaw))?;
        if !answer.destroyed.is_empty() || !answer.counts.is_empty() {
            return Err(self.give_up(format!("still listed objects in its answer to `{request}`")));
        }
        if !answer.faults.is_empty() {
            return Err(self.reject(&line, &format!("but `{request}` cannot fault here")));
        }
        answer.declaration().map_err(|flaw| self.reject(&line, &flaw))
    }

    fn reject(&mut self, line: &str, flaw: &str) -> Failure {
        let mut failure =
            self.give_up(format!("answered `{}`, {flaw}", excerpt(line.trim_end(), 200)));
        // Unlike a process that hangs or dies, this one went on, and may have spoken of later requests.
        if self.applied < self.foreseen.len() && !failure.last_words.is_empty() {
            failure.last_words = self.words_up_to(line).unwrap_or_else(|| {
                format!("{}\n(some of this may be about later requests)", failure.last_words)
            });
        }
        failure
    }

    /// The last words of a fresh process that is sent only the operations applied so far, if it too
    /// ends by answering `line`.
    fn words_up_to(&mut self, line: &str) -> Option<String> {
        self.foreseen.truncate(self.applied);
        self.restart().ok()?;
        self.send_setup(self.setup?).ok()?;
        if self.kinds.is_some() {
            self.start_director().ok()?;
        }
        self.send(self.foreseen.iter().map(|&op| self.request(op)).collect());
        let mut latest = String::new();
        for _ in 0..self.applied {
            latest = self.receive().ok()?;
        }
        let last_words = self.process.take()?.kill();
        (latest == line).then_some(last_words)
    }

    fn give_up(&mut self, what: String) -> Failure {
        Failure { what, last_words: self.process.take().map(Process::kill).unwrap_or_default() }
    }

    fn start_director(&mut self) -> Result<(), Failure> {
        self.send("director\n".to_owned());
        self.expect_nothing("director").map(drop)
    }

    fn request(&self, op: Op) -> String {
        let kind = introduced(op).and_then(|made| self.kinds.as_ref()?.get(made.0 as usize));
        let class = match kind {
            Some(Kind::Scene) => " scene",
            Some(Kind::Action) => " action",
            Some(Kind::Node) | None => "",
        };
        format!("{}{class}\n", spell(op, short_name))
    }
}

impl Subject for External {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.setup = Some(setup);
        self.picture = Picture::default();
        self.kinds = None;
        self.foreseen.clear();
        self.applied = 0;
        if !std::mem::replace(&mut self.clean, false) || self.process.is_none() {
            self.restart()?;
        }
        self.send_setup(setup)
    }

    fn start_services(&mut self, kinds: &[Kind]) -> Result<(), Failure> {
        self.kinds = Some(kinds.to_vec());
        self.start_director()
    }

    fn foresee(&mut self, ops: &mut dyn Iterator<Item = Op>) {
        if !self.command.writes_ahead || self.applied > 0 || !self.foreseen.is_empty() {
            return;
        }
        let mut piece = String::new();
        for op in ops {
            self.foreseen.push(op);
            piece += &self.request(op);
            if piece.len() >= PIECE_BYTES {
                self.send(std::mem::take(&mut piece));
            }
        }
        self.send(piece);
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        match self.foreseen.get(self.applied) {
            Some(&foreseen) => assert_eq!(op, foreseen, "another operation was written ahead"),
            None => self.send(self.request(op)),
        }
        self.applied += 1;
        if let Some(id) = introduced(op) {
            self.picture.introduce(id);
        }
        let line = self.receive()?;
        let only_changes = self.has(Offer::Changes);
        Answer::parse(&line, &self.command.offers)
            .and_then(|answer| self.picture.update(&answer, only_changes, seen))
            .map_err(|flaw| self.reject(&line, &flaw))
    }

    fn count(&self, id: Id) -> u32 {
        self.picture.object(id).map_or(0, |object| object.count)
    }

    fn abilities(&self) -> Abilities {
        let offered = Extension::ALL.iter().copied().filter(|&it| self.has(Offer::Extension(it)));
        let (reports_faults, takes_rules) = (self.has(Offer::Faults), self.has(Offer::Rules));
        let abilities = Abilities { reports_faults, takes_rules, ..Abilities::default() };
        abilities.without(self.command.lacks.iter().copied()).with(offered)
    }

    fn holder_count(&self, id: Id) -> Option<u32> {
        Some(self.described(id, Offer::Holders)?.holders)
    }

    fn parent_of(&self, id: Id) -> Option<Option<Id>> {
        Some(self.described(id, Offer::Parents)?.parent)
    }

    fn children_of(&self, id: Id) -> Option<Vec<Id>> {
        let node = self.described(id, Offer::Children).filter(|node| !node.children_put_off)?;
        Some(node.children.clone())
    }

    fn pool_depth(&self) -> Option<u32> {
        self.has(Offer::Depth).then_some(self.picture.depth)
    }

    fn finish(&mut self) -> Result<(), Failure> {
        self.send("reset\n".to_owned());
        self.expect_nothing("reset")?;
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
