//! The run of one scenario.

use crate::finding::{Finding, Level, Report};
use crate::log::Log;
use crate::repair::advise;
use crate::warnings::unrun::Unrun;
use crate::warnings::watcher::Watcher;
use crate::wording::divergence::diverged;
use poolproof_harness::scenario::{Names, Observer, Replay, Scenario, Unmet};
use poolproof_harness::{Engine, Model, Op, Subject};

/// Runs `scenario` on the model and on `subject` in lockstep, under `engine`'s rules.
pub fn check(scenario: &Scenario, engine: &Engine, subject: &mut impl Subject) -> Report {
    let mut report = check_without_repairs(scenario, engine, subject);
    advise(scenario, engine.edition(), &mut report.findings);
    report
}

/// [`check`], less the search for repairs.
pub fn check_without_repairs(
    scenario: &Scenario,
    engine: &Engine,
    subject: &mut impl Subject,
) -> Report {
    let mut run = Run {
        watcher: Watcher::new(engine.rule_set()),
        log: Log::default(),
        report: Report::default(),
        unrun: Unrun::default(),
    };
    let mut replay = Replay::new(scenario, engine.edition());
    let finished = replay.run(subject, &mut run).unwrap_or_else(|divergence| {
        run.log.add_divergence(diverged(&divergence, &replay));
        false
    });
    let findings = run.log.findings(scenario, engine.edition(), finished);
    let Replay { operations, expectations, unsent, .. } = replay;
    Report { findings, operations, expectations, unsent, ..run.report }
}

struct Run {
    watcher: Watcher,
    log: Log,
    report: Report,
    unrun: Unrun,
}

impl Observer for Run {
    fn before(&mut self, op: Op, line: u32, model: &Model, names: &Names) {
        self.watcher.anticipate(op, line, model, |incident| self.log.add(incident, false, names));
    }

    fn after(&mut self, op: Op, line: u32, model: &Model, names: &Names, expected: bool) {
        self.unrun.observe(op, line, model);
        self.watcher.observe(op, line, model, |incident| {
            let is_fault = incident.is_fault();
            self.log.add(incident, expected && is_fault, names);
        });
    }

    fn unmet(&mut self, line: u32, why: impl FnOnce() -> Unmet) {
        self.log.fail(line, || {
            let Unmet { rule, objects, message } = why();
            Finding { objects, ..Finding::new(Level::Expectation, rule, line, message) }
        });
    }

    fn at_end(&mut self, model: &Model, names: &Names) {
        self.report.unrun_lines = self.unrun.lines();
        self.report.leaks_unchecked = self.watcher.has_unchecked_references(model);
        self.watcher.finish(model, |incident| self.log.add(incident, false, names));
    }
}
