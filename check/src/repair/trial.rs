//! Replaying a scenario on the model alone, to its end, whatever goes wrong on the way.

use crate::incident::Incident;
use crate::playback::operations;
use crate::watcher::Watcher;
use poolproof_harness::program::{
    Callback, Edition, Event, Id, LONG_LIST, Model, Op, Rule, faults, has_scene, introduced,
};
use poolproof_harness::scenario::{Census, Observed};
use poolproof_harness::scenario::{Cursor, Scenario};
use std::collections::{BTreeMap, BTreeSet};

/// The work that one run's search may do: statements copied or run, and steps of the model.
const BUDGET: u64 = 1_000_000;

pub(super) struct Budget(u64);

/// The budget is spent.
pub(super) struct CutShort;

impl Budget {
    pub(super) fn new() -> Budget {
        Budget(BUDGET)
    }

    pub(super) fn spend(&mut self, work: u64) -> Result<(), CutShort> {
        self.0 = self.0.saturating_sub(work);
        self.affords(1)
    }

    pub(super) fn affords(&self, work: u64) -> Result<(), CutShort> {
        if work <= self.0 { Ok(()) } else { Err(CutShort) }
    }
}

/// The objects that one line makes. An edit renumbers objects, but leaves this alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Birth {
    pub(super) line: u32,
    pub(super) name: Id,
}

/// A fault or a warning, in terms that are the same before and after an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Problem {
    pub(super) line: u32,
    pub(super) rule: Rule,
    pub(super) birth: Option<Birth>,
    /// Whether an `expect fault` asks for it.
    pub(super) expected: bool,
}

/// How often a problem arose, and how it first did.
#[derive(Clone)]
pub(super) struct Occurrence {
    pub(super) count: u64,
    pub(super) step: usize,
    pub(super) cause: Option<u32>,
    /// The callback line in which it happened.
    pub(super) callback_line: Option<u32>,
    /// The first objects of a cycle.
    pub(super) members: Vec<Birth>,
    /// Whether the Director had ended.
    pub(super) after_quit: bool,
}

#[derive(Default)]
pub(super) struct Trial {
    pub(super) problems: BTreeMap<Problem, Occurrence>,
    /// How often each `expect` line failed.
    pub(super) failures: BTreeMap<u32, u64>,
    /// The lines that gave away a reference that the caller did not own, even if it was repaid.
    pub(super) overdrafts: BTreeSet<(Birth, u32)>,
    /// The references that the caller would still have once the Director has ended and the pools are drained.
    pub(super) open: BTreeMap<Birth, i64>,
    /// For each callback line that ran, the operation in which it first did.
    pub(super) ran_during: BTreeMap<u32, u32>,
    /// The lines of callbacks other than destructors that never ran.
    pub(super) idle: BTreeSet<u32>,
    /// The destructor lines that never ran.
    pub(super) idle_destructors: BTreeSet<u32>,
    /// The faults that ending the Director and draining the pools would bring after the last line.
    pub(super) postponed: usize,
    /// The cycles that would then be left.
    pub(super) final_cycles: usize,
    /// The operation in which the first object of each birth died.
    pub(super) deaths: BTreeMap<Birth, u32>,
    /// For each object.
    pub(super) births: Vec<Birth>,
}

impl Trial {
    fn add(&mut self, incident: &Incident, expected: bool, model: &Model) {
        let birth = |id: &Id| self.births[id.0 as usize];
        let problem = Problem {
            line: incident.line,
            rule: incident.rule(),
            birth: incident.objects.first().map(birth),
            expected: expected && incident.is_fault(),
        };
        let first = || Occurrence {
            count: 0,
            step: incident.step,
            cause: incident.cause.map(|(_, line)| line),
            callback_line: incident.callback_line.map(|(_, line)| line),
            members: incident.objects.iter().take(LONG_LIST).map(birth).collect(),
            after_quit: model.services().has_quit(),
        };
        self.problems.entry(problem).or_insert_with(first).count += 1;
    }
}

/// A frame visits every update and action, and most of those steps leave no event. Returns the work.
fn apply(op: Op, model: &mut Model, budget: &mut Budget) -> Result<u64, CutShort> {
    let mut steps = 0;
    model.apply_watched(op, |_, _| steps += 1);
    let work = model.events().len().max(steps) as u64;
    budget.spend(work).map(|()| work)
}

/// Going on after a fault shows the mistakes that it hides, which a repair is not to blame for.
pub(super) fn replay(
    scenario: &Scenario,
    edition: Edition,
    budget: &mut Budget,
) -> Result<Trial, CutShort> {
    budget.spend(scenario.length() + scenario.steps())?;
    let mut outcome = Trial::default();
    let mut cursor = Cursor::new(scenario);
    let mut model = scenario.setup(edition).model();
    let mut watcher = Watcher::new(edition.rule_set());
    let mut census = Census::default();
    let mut last_line = 1;
    let mut frames_left = operations(scenario).filter(|&(_, op)| op == Op::Frame).count() as u64;
    let mut last_frame = 0;
    for done in 0.. {
        while let Some((line, expectation)) = cursor.next_expectation() {
            let state = Observed { model: &model, names: &cursor.names, census: &mut census };
            if !state.meets(expectation) {
                *outcome.failures.entry(line).or_default() += 1;
            }
        }
        let Some((line, op)) = cursor.next_op() else { break };
        if let Some(object) = introduced(op) {
            outcome.births.push(Birth { line, name: cursor.names.origin(object) });
        }
        watcher.anticipate(op, line, &model, |incident| outcome.add(&incident, false, &model));
        let work = apply(op, &mut model, budget)?;
        if op == Op::Frame {
            // A search needs two replays. One costly frame, such as a scene's first, sets no pace.
            frames_left -= 1;
            budget.affords(2 * frames_left * work.min(last_frame))?;
            last_frame = work;
        }
        if op == Op::Shutdown {
            // The search for leaks may follow every link that has been made.
            budget.spend(done)?;
        }
        last_line = line;
        for &event in model.events() {
            if let Event::Destroyed(Id(object)) = event {
                outcome.deaths.entry(outcome.births[object as usize]).or_insert(line);
            }
        }
        census.observe(model.events());
        let expected = census.is_expected(&cursor);
        watcher.observe(op, line, &model, |incident| outcome.add(&incident, expected, &model));
        if op.callback().is_some_and(|(callback, ..)| callback != Callback::Destroy) {
            outcome.idle.insert(line);
        } else if op.callback().is_some() {
            outcome.idle_destructors.insert(line);
        }
        for &ran in watcher.lines_run() {
            outcome.ran_during.entry(ran).or_insert(line);
        }
        for &(Id(object), line) in watcher.overdrafts() {
            outcome.overdrafts.insert((outcome.births[object as usize], line));
        }
    }
    watcher.finish(&model, |incident| outcome.add(&incident, false, &model));

    outcome.idle.retain(|line| !outcome.ran_during.contains_key(line));
    outcome.idle_destructors.retain(|line| !outcome.ran_during.contains_key(line));
    let earned: BTreeSet<Rule> = outcome.problems.keys().map(|problem| problem.rule).collect();
    let unearned = scenario.expected_warnings().filter(|(_, rule)| !earned.contains(rule));
    outcome.failures.extend(unearned.map(|(line, _)| (line, 1)));
    let quit = (has_scene(&model) && !model.services().has_quit()).then_some(Op::Quit);
    for op in quit.into_iter().chain([Op::Shutdown]) {
        apply(op, &mut model, budget)?;
        outcome.postponed += faults(model.events()).count();
        budget.spend(scenario.steps())?;
        watcher.observe(op, last_line, &model, |incident| {
            outcome.final_cycles += usize::from(incident.rule() == Rule::LeakCycle);
        });
    }
    for (object, &birth) in model.accounts().zip(&outcome.births) {
        if object.count > 0 && object.balance > 0 {
            *outcome.open.entry(birth).or_default() += object.balance;
        }
    }
    Ok(outcome)
}

#[test]
fn a_replay_that_the_budget_cannot_finish_is_given_up_at_once() {
    use poolproof_harness::scenario::{Source, parse};
    let text = "create s;run-scene s;repeat 1000;create e;add-child s e;schedule e;end;repeat 3600;frame;end";
    let scenario = &parse(&Source::decode(text.replace(';', "\n").as_bytes())).unwrap()[0];
    let mut budget = Budget::new();
    assert!(replay(scenario, scenario.engines()[0].edition(), &mut budget).is_err());
    assert!(BUDGET - budget.0 < BUDGET / 20, "{} is left", budget.0);
}
