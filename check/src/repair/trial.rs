//! Replaying a plain scenario on the model alone, to its end, whatever goes wrong on the way.

use super::budget::{Budget, CutShort};
use super::detour::{Callbacks, Detour};
use super::picture::{Key, Picture};
use crate::incident::Incident;
use crate::playback::operations;
use crate::watcher::Watcher;
use poolproof_harness::program::{
    Callback, Edition, Event, Id, LONG_LIST, Line, Model, Op, Rule, Verb, faults, has_scene,
    introduced,
};
use poolproof_harness::scenario::{Census, Cursor, Observed, Scenario};
use std::collections::{BTreeMap, BTreeSet};

/// How many moments of one replay are compared with those of another.
const MOST_PICTURES: usize = 32;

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
}

#[derive(Default)]
pub(super) struct Trial {
    pub(super) problems: BTreeMap<Problem, Occurrence>,
    pub(super) first_fault: Option<Problem>,
    /// How often each `expect` line failed.
    pub(super) failures: BTreeMap<u32, u64>,
    /// The lines that gave away a reference that the caller did not own, even if it was repaid.
    pub(super) overdrafts: BTreeSet<(Birth, u32)>,
    /// The references that the caller would still have once the Director has ended and the pools are
    /// drained, less those that a destructor has yet to give back.
    pub(super) open: BTreeMap<Birth, i64>,
    /// For each callback line that ran, the operation in which it first did.
    pub(super) ran_during: BTreeMap<u32, u32>,
    /// The callback lines that had run more than once by the first fault.
    pub(super) ran_again: BTreeSet<u32>,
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
    pub(super) births: BTreeMap<Id, Birth>,
    /// After each frame and touch and before the end, up to the first fault.
    pub(super) pictures: Vec<Picture>,
    /// Whether a detour pushed and popped a scene.
    pub(super) has_paused: bool,
}

impl Trial {
    fn add(&mut self, incident: &Incident, expected: bool) {
        let birth = |id: &Id| self.births[id];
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
        };
        self.problems.entry(problem).or_insert_with(first).count += 1;
        self.first_fault = self.first_fault.or(incident.is_fault().then_some(problem));
    }
}

/// A replay that is under way.
pub(super) struct Replay<'a> {
    pub(super) model: Model,
    pub(super) trial: Trial,
    pub(super) budget: &'a mut Budget,
    pub(super) callbacks: Callbacks,
    watcher: Watcher,
    census: Census,
    /// By object: its name, and how many had that name before.
    keys: Vec<Key>,
    namesakes: BTreeMap<Id, u32>,
    used: Vec<Id>,
    steps: u64,
}

/// Going on after a fault shows the mistakes that it hides, which a repair is not to blame for.
pub(super) fn replay(
    scenario: &Scenario,
    edition: Edition,
    detour: Option<Detour>,
    budget: &mut Budget,
) -> Result<Trial, CutShort> {
    budget.spend(scenario.length() + scenario.steps())?;
    let mut replay = Replay {
        model: scenario.setup(edition).model(),
        trial: Trial::default(),
        budget,
        callbacks: detour.map(|detour| Callbacks::for_taking(detour, scenario)).unwrap_or_default(),
        watcher: Watcher::new(edition.rule_set()),
        census: Census::default(),
        keys: Vec::new(),
        namesakes: BTreeMap::new(),
        used: Vec::new(),
        steps: 0,
    };
    let mut cursor = Cursor::new(scenario);
    let mut frames_left = operations(scenario).filter(|&(_, op)| op == Op::Frame).count() as u64;
    let (mut last_frame, mut last_line) = (0, 1);
    loop {
        replay.check_expectations(&mut cursor);
        let next = cursor.next_op();
        let is_left_out = replay.take_detour_before(next.map(|(_, op)| op), last_line)?;
        if next.is_none_or(|(_, op)| matches!(op, Op::Quit | Op::Shutdown)) {
            replay.take_picture()?;
        }
        let Some((line, op)) = next else { break };
        last_line = line;
        if is_left_out {
            continue;
        }
        if let Some(object) = introduced(op) {
            replay.note_birth(object, Birth { line, name: cursor.names.origin(object) });
        }
        let work = replay.step(op, line, Some(&cursor))?;
        if op == Op::Frame {
            // A search needs two replays. One costly frame, such as a scene's first, sets no pace.
            frames_left -= 1;
            replay.budget.affords(2 * frames_left * work.min(last_frame))?;
            last_frame = work;
        }
        replay.take_detour_after(op, line)?;
    }
    replay.finish(scenario, last_line)
}

impl Replay<'_> {
    pub(super) fn note_birth(&mut self, object: Id, birth: Birth) {
        self.trial.births.insert(object, birth);
        let earlier = self.namesakes.entry(birth.name).and_modify(|it| *it += 1).or_default();
        self.keys.resize(self.keys.len().max(object.0 as usize + 1), Key::default());
        self.keys[object.0 as usize] = (birth.name.0, *earlier, 0);
    }

    fn check_expectations(&mut self, cursor: &mut Cursor) {
        while let Some((line, expectation)) = cursor.next_expectation() {
            let state =
                Observed { model: &self.model, names: &cursor.names, census: &mut self.census };
            // They say nothing of a path that the user did not write.
            if !self.callbacks.is_on_detour() && !state.meets(expectation) {
                *self.trial.failures.entry(line).or_default() += 1;
            }
        }
    }

    /// A frame visits every update and action, and most of those steps leave no event. Returns the work.
    fn apply(&mut self, op: Op) -> Result<u64, CutShort> {
        let mut steps = 0;
        self.model.apply_watched(op, |_, _| steps += 1);
        let work = self.model.events().len().max(steps) as u64;
        self.steps += 1;
        // The search for leaks may follow every link that has been made.
        let leaks = if op == Op::Shutdown { self.steps } else { 0 };
        self.budget.spend(work + leaks).map(|()| work)
    }

    /// `cursor` stands after `op`, if the scenario has that operation. Returns the work.
    pub(super) fn step(
        &mut self,
        op: Op,
        line: u32,
        cursor: Option<&Cursor>,
    ) -> Result<u64, CutShort> {
        let was_sound = self.trial.first_fault.is_none();
        self.watcher.anticipate(op, line, &self.model, |it| self.trial.add(&it, false));
        let work = self.apply(op)?;
        let trial = &mut self.trial;
        for &event in self.model.events() {
            match event {
                Event::Destroyed(object) => {
                    _ = trial.deaths.entry(trial.births[&object]).or_insert(line)
                }
                Event::Call(Verb::Use, object, _) => self.used.push(object),
                _ => {}
            }
        }
        self.callbacks.observe(op, line, &self.model);
        self.census.observe(self.model.events());
        let expected = cursor.is_some_and(|cursor| self.census.is_expected(cursor));
        self.watcher.observe(op, line, &self.model, |incident| trial.add(&incident, expected));
        match op.callback() {
            Some((Callback::Destroy, ..)) => _ = trial.idle_destructors.insert(line),
            Some(_) => _ = trial.idle.insert(line),
            None => {}
        }
        for &ran in self.watcher.lines_run() {
            trial
                .ran_again
                .extend((was_sound && trial.ran_during.contains_key(&ran)).then_some(ran));
            trial.ran_during.entry(ran).or_insert(line);
        }
        for &(object, line) in self.watcher.overdrafts() {
            trial.overdrafts.insert((trial.births[&object], line));
        }
        if matches!(op, Op::Frame | Op::Touch(_)) {
            self.take_picture()?;
        }
        Ok(work)
    }

    fn take_picture(&mut self) -> Result<(), CutShort> {
        if self.trial.first_fault.is_some() || self.trial.pictures.len() == MOST_PICTURES {
            return Ok(());
        }
        let picture = Picture::of(&self.model, &self.keys, self.used.drain(..));
        self.budget.spend(picture.size())?;
        self.trial.pictures.push(picture);
        Ok(())
    }

    fn finish(mut self, scenario: &Scenario, line: u32) -> Result<Trial, CutShort> {
        let trial = &mut self.trial;
        self.watcher.finish(&self.model, |incident| trial.add(&incident, false));
        trial.idle.retain(|line| !trial.ran_during.contains_key(line));
        trial.idle_destructors.retain(|line| !trial.ran_during.contains_key(line));
        let earned: BTreeSet<Rule> = trial.problems.keys().map(|problem| problem.rule).collect();
        let unearned = scenario.expected_warnings().filter(|(_, rule)| !earned.contains(rule));
        trial.failures.extend(unearned.map(|(line, _)| (line, 1)));

        let is_running = has_scene(&self.model) && !self.model.services().has_quit();
        for op in is_running.then_some(Op::Quit).into_iter().chain([Op::Shutdown]) {
            self.apply(op)?;
            self.trial.postponed += faults(self.model.events()).count();
            self.watcher.observe(op, line, &self.model, |incident| {
                self.trial.final_cycles += usize::from(incident.rule() == Rule::LeakCycle);
            });
        }
        let Replay { model, mut trial, .. } = self;
        let alive = || model.ids().filter(|&id| model.count(id) > 0);
        let mut open: BTreeMap<Id, i64> =
            alive().map(|id| (id, model.account(id).balance)).collect();
        for &(callback, line) in alive().flat_map(|id| model.object(id).lines.iter()) {
            if let (Callback::Destroy, Line::Call(Verb::Release | Verb::Autorelease, id)) =
                (callback, line)
            {
                open.entry(id).and_modify(|balance| *balance -= 1);
            }
        }
        for (id, balance) in open.into_iter().filter(|&(_, balance)| balance > 0) {
            *trial.open.entry(trial.births[&id]).or_default() += balance;
        }
        Ok(trial)
    }
}

#[test]
fn a_replay_that_the_budget_cannot_finish_is_given_up_at_once() {
    use super::budget::STEPS;
    use poolproof_harness::scenario::{Source, parse};
    let text = "create s;run-scene s;repeat 1000;create e;add-child s e;schedule e;end;repeat 3600;frame;end";
    let scenario = &parse(&Source::decode(text.replace(';', "\n").as_bytes())).unwrap()[0];
    let mut budget = Budget(STEPS);
    assert!(replay(scenario, scenario.engines()[0].edition(), None, &mut budget).is_err());
    assert!(STEPS - budget.0 < STEPS / 20, "{} is left", budget.0);
}
