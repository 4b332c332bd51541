//! The run of one scenario.

use crate::diagnose::{Census, Log, Observed, Report, Unrun, Watcher, advise, diverged, withheld};
use crate::lockstep::{Divergence, Lockstep};
use crate::program::{Engine, Extension, Model, Op, Unspecified};
use crate::source::scenario::{Cursor, Expectation, Scenario};
use crate::subject::Subject;

/// Runs `scenario` on the model and on `subject` in lockstep, under `engine`'s rules.
pub fn check(scenario: &Scenario, engine: &Engine, subject: &mut impl Subject) -> Report {
    let mut report = check_without_repairs(scenario, engine, subject);
    advise(scenario, engine.edition(), &mut report.findings);
    report
}

/// [`check`], less the search for repairs.
pub(crate) fn check_without_repairs(
    scenario: &Scenario,
    engine: &Engine,
    subject: &mut impl Subject,
) -> Report {
    let mut run = Run {
        cursor: Cursor::new(scenario),
        watcher: Watcher::new(engine.rule_set()),
        log: Log::default(),
        report: Report::default(),
        census: Census::default(),
        unrun: Unrun::default(),
        first_withheld: None,
        unspecified: None,
        line: 1,
    };
    let finished = run.statements(scenario, engine, subject).unwrap_or_else(|divergence| {
        let Run { cursor, report, line, .. } = &run;
        run.log.add_divergence(diverged(&divergence, *line, report.operations, &cursor.names));
        false
    });
    let Report { operations, withheld: unsent, .. } = run.report;
    run.report.note =
        run.first_withheld.map(|line| withheld(line, operations - unsent, operations));
    if let (Some(note), Some(what)) = (&mut run.report.note, run.unspecified) {
        note.label = format!("engines leave this unspecified: {}", what.description());
    }
    Report { findings: run.log.findings(scenario, engine.edition(), finished), ..run.report }
}

struct Run<'a> {
    cursor: Cursor<'a>,
    watcher: Watcher,
    log: Log,
    report: Report,
    census: Census,
    unrun: Unrun,
    /// The line of the first operation that the subject was not sent.
    first_withheld: Option<u32>,
    /// What that one depends on, if that is the reason.
    unspecified: Option<Unspecified>,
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
        let mut lockstep = Lockstep::start(scenario.setup(engine.edition()), subject)?;
        if abilities.has(Extension::Services) {
            lockstep.start_services(scenario.program_under(engine.edition()).ops.into_iter())?;
        }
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
            let (log, names) = (&mut self.log, &self.cursor.names);
            self.watcher.anticipate(op, line, &lockstep.model, |it| log.add(it, false, names));
            lockstep.step(op)?;
            if !lockstep.following {
                self.report.withheld += 1;
                self.first_withheld.get_or_insert(line);
                self.unspecified = lockstep.unspecified;
            }
            going = self.observe(op, &lockstep.model);
        }
        if going {
            self.report.unrun_lines = self.unrun.lines();
            self.report.leaks_unchecked = self.watcher.has_unchecked_references(&lockstep.model);
            let (log, names) = (&mut self.log, &self.cursor.names);
            self.watcher.finish(&lockstep.model, |incident| log.add(incident, false, names));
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
        self.census.observe(model.events());
        self.unrun.observe(op, self.line, model);
        let expected = self.census.is_expected(&self.cursor);
        let (log, names) = (&mut self.log, &self.cursor.names);
        self.watcher.observe(op, self.line, model, |incident| {
            let is_fault = incident.is_fault();
            log.add(incident, expected && is_fault, names);
        });
        expected
    }

    fn expectations(&mut self, model: &Model, wanted: impl Fn(&Expectation) -> bool) {
        while let Some((line, expectation)) = self.cursor.next_expectation() {
            let mut state = Observed { model, names: &self.cursor.names, census: &mut self.census };
            if wanted(expectation) {
                self.report.expectations += 1;
                if !state.meets(expectation) {
                    self.log.fail(line, || state.failure(expectation, line));
                }
            }
        }
    }
}
