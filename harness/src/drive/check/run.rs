//! The run of one scenario.

use crate::diagnose::{Finding, Level, Log, Observed, Report, Watcher, narrate};
use crate::lockstep::{Divergence, Lockstep};
use crate::program::{
    Engine, Event, Id, Model, Op, Rule, Verb, destroyed, faults, list, short_name,
};
use crate::source::scenario::{Cursor, Expectation, Names, Scenario};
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

    report.findings = narrate(scenario, engine.rule_set(), &log.incidents);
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
            let is_fault = Rule::FAULTS.contains(&incident.rule);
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
