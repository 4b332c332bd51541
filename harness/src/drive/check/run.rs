//! The run of one scenario.

use crate::diagnose::{Log, Observed, Report, Watcher, diverged};
use crate::lockstep::{Divergence, Lockstep};
use crate::program::{Engine, Event, Model, Op, Rule, Verb, destroyed, faults};
use crate::source::scenario::{Cursor, Expectation, Scenario};
use crate::subject::Subject;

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
        let Run { cursor, report, line, .. } = &run;
        run.log.add_divergence(diverged(&divergence, *line, report.operations, &cursor.names));
        false
    });
    Report { findings: run.log.findings(scenario, engine.rule_set(), finished), ..run.report }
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
        let mut going = true;
        let mut latest = None;
        while going {
            self.expectations(&lockstep.model, |_| true);
            let Some((line, op)) = self.cursor.next_op() else { break };
            self.line = line;
            latest = Some(op);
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
    fn observe(&mut self, op: Op, model: &Model) -> bool {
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
            let is_fault = incident.is_fault();
            log.add(incident, expected && is_fault, names);
        });
        expected
    }

    fn expectations(&mut self, model: &Model, wanted: impl Fn(&Expectation) -> bool) {
        while let Some((line, expectation)) = self.cursor.next_expectation() {
            let state = Observed { model, names: &self.cursor.names, alive: self.alive };
            if wanted(expectation) {
                self.report.expectations += 1;
                if !state.meets(expectation) {
                    self.log.fail(line, || state.failure(expectation, line));
                }
            }
        }
    }
}
