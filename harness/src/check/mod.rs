//! Running a scenario: its faults, warnings and expectations, and any divergence of the subject.
//!
//! One pass finds what went wrong, keeping a few line numbers for each object. Only if something
//! did, a second pass on the model alone collects the histories of the objects concerned.
//!
//! ```
//! use poolproof_harness::scenario::{Source, parse};
//! use poolproof_harness::{Engine, Rule, RuntimeSubject, check::check};
//!
//! let scenarios = parse(&Source::decode(b"create x\nautorelease x\nframe")).unwrap();
//! let report = check(&scenarios[0], &Engine::default(), &mut RuntimeSubject::default());
//! let finding = &report.findings[0];
//! assert_eq!((finding.rule, finding.line), (Some(Rule::DestroyHeld), 3));
//! assert_eq!(finding.cause.as_ref().unwrap().line, 2);
//! ```

mod advice;
mod expect;
mod finding;
mod history;
mod leaks;
mod watcher;

pub use finding::{Finding, HistoryLine, Level, Remark, Report};
pub(crate) use watcher::{Incident, Watcher};

use crate::lockstep::{Lockstep, destroyed, faults};
use crate::operation::short_name;
use crate::scenario::{Cursor, Expectation, Names, Scenario};
use crate::text::list;
use crate::{Divergence, Engine, Event, Id, Op, Rule, Subject, Verb};
use std::collections::HashMap;
use std::collections::hash_map::Entry;

/// Runs `scenario` on the model and on `subject` in lockstep, under `engine`'s rules.
pub fn check(scenario: &Scenario, engine: &Engine, subject: &mut impl Subject) -> Report {
    let mut run = Run {
        cursor: Cursor::new(scenario),
        watcher: Watcher::new(engine.rule_set()),
        log: Log::default(),
        report: Report::default(),
        alive: 0,
        line: 1,
    };
    let finished = run.statements(scenario, engine, subject).unwrap_or_else(|divergence| {
        let names = &run.cursor.names;
        let when = match divergence.op {
            _ if divergence.sent == 0 => "at start-up, ",
            Some(_) if divergence.sent as u64 <= run.report.operations => "",
            Some(_) => "in the `shutdown` that is sent after this line, ",
            None => "after this line, ",
        };
        let message = when.to_owned() + &divergence.mismatch.describe(|id| names.numbered(id));
        let mut finding = Finding::new(Level::Divergence, None, run.line, message);
        divergence.mismatch.last_words().clone_into(&mut finding.last_words);
        finding.last_words += &aliases(names, &finding.last_words);
        run.log.others.push(finding);
        false
    });
    let Run { log, mut report, .. } = run;

    report.findings = history::narrate(scenario, engine.rule_set(), &log.incidents);
    for (line, rule) in scenario.expected_warnings() {
        let earned = report.findings.iter_mut().filter(|finding| finding.rule == Some(rule));
        if earned.map(|finding| finding.expected = true).count() == 0 && finished {
            let message =
                format!("expected the warning `{rule}`, but the scenario did not earn it");
            report.findings.push(Finding::new(Level::Expectation, Some(rule), line, message));
        }
    }
    report.findings.extend(log.others);
    report.findings.sort_by_key(|finding| finding.line);
    report
}

/// A subject's own words use the names that it was sent.
fn aliases(names: &Names, last_words: &str) -> String {
    let pairs = (0..names.objects() as u32).map(|id| (short_name(Id(id)), names.numbered(Id(id))));
    match list(
        pairs.filter(|(sent, own)| sent != own).map(|(sent, own)| format!("{sent}={own}")),
        "",
    ) {
        pairs if pairs.is_empty() || last_words.is_empty() => String::new(),
        pairs => format!("\n(the subject knows the objects by other names: {pairs})"),
    }
}

/// An incident, with how often it happened on the same lines to objects of the same name.
struct Tallied {
    incident: Incident,
    expected: bool,
    count: u64,
}

/// The rule, the line, the line of the cause or action, the name, and whether it is expected.
type Likeness = (Rule, u32, Option<u32>, Option<Id>, bool);

#[derive(Default)]
struct Log {
    incidents: Vec<Tallied>,
    positions: HashMap<Likeness, usize>,
    others: Vec<Finding>,
    /// The position in `others` of each `expect` line that has failed.
    failed: HashMap<u32, usize>,
}

impl Log {
    fn add(&mut self, incident: Incident, expected: bool, names: &Names) {
        let name = incident.objects.first().map(|&object| names.origin(object));
        let origin = incident.cause.map(|cause| cause.1).or(incident.action_line);
        match self.positions.entry((incident.rule, incident.line, origin, name, expected)) {
            Entry::Occupied(seen) => self.incidents[*seen.get()].count += 1,
            Entry::Vacant(first) => {
                first.insert(self.incidents.len());
                self.incidents.push(Tallied { incident, expected, count: 1 });
            }
        }
    }

    fn fail(&mut self, line: u32, finding: impl FnOnce() -> Finding) {
        match self.failed.entry(line) {
            Entry::Occupied(seen) => self.others[*seen.get()].count += 1,
            Entry::Vacant(first) => {
                first.insert(self.others.len());
                self.others.push(finding());
            }
        }
    }
}

struct Run<'a> {
    cursor: Cursor<'a>,
    watcher: Watcher,
    log: Log,
    report: Report,
    alive: usize,
    /// The line of the latest operation.
    line: u32,
}

impl Run<'_> {
    /// Returns whether the scenario reached its end.
    fn statements(
        &mut self,
        scenario: &Scenario,
        engine: &Engine,
        subject: &mut impl Subject,
    ) -> Result<bool, Divergence> {
        let abilities = subject.abilities();
        let mut lockstep = Lockstep::start(scenario.setup(engine.rule_set()), subject)?;
        let (mut going, mut latest) = (true, None);
        while going {
            self.expectations(&lockstep.model, |_| true);
            let Some((line, op)) = self.cursor.next_op() else { break };
            (self.line, latest) = (line, Some(op));
            if let Some(keyword) = abilities.missing(op).filter(|_| lockstep.following) {
                self.report.unsent = Some((line, keyword));
            }
            self.report.operations += 1;
            lockstep.step(op)?;
            self.report.withheld += u64::from(!lockstep.following);
            going = self.observe(op, &lockstep.model);
        }
        if going {
            let (log, names) = (&mut self.log, &self.cursor.names);
            self.watcher.finish(|incident| log.add(incident, false, names));
        } else {
            self.expectations(&lockstep.model, |what| matches!(what, Expectation::Fault(_)));
        }
        // The protocol promises such a subject that every program ends with `shutdown`.
        if !abilities.reports_faults && latest != Some(Op::Shutdown) {
            lockstep.step(Op::Shutdown)?;
        }
        lockstep.finish()?;
        Ok(going)
    }

    /// Returns false after a fault that the scenario does not expect.
    fn observe(&mut self, op: Op, model: &crate::Model) -> bool {
        let events = model.events();
        let is_birth = |event: &&Event| matches!(event, Event::Call(Verb::New | Verb::Create, ..));
        self.alive += events.iter().filter(is_birth).count();
        self.alive -= destroyed(events).count();

        let expected = faults(events).next().is_none_or(|fault| {
            let wanted = Expectation::Fault(Rule::of_fault(fault.0));
            self.cursor.expectations_ahead().any(|(_, expectation)| *expectation == wanted)
        });
        let (log, names) = (&mut self.log, &self.cursor.names);
        self.watcher.observe(op, self.line, model, |incident| {
            let is_fault = Rule::FAULTS.contains(&incident.rule);
            log.add(incident, expected && is_fault, names);
        });
        expected
    }

    fn expectations(&mut self, model: &crate::Model, wanted: impl Fn(&Expectation) -> bool) {
        while let Some((line, expectation)) = self.cursor.next_expectation() {
            let state = expect::State { model, names: &self.cursor.names, alive: self.alive };
            if wanted(expectation) {
                self.report.expectations += 1;
                if !state.meets(expectation) {
                    self.log.fail(line, || state.failure(expectation, line));
                }
            }
        }
    }
}
