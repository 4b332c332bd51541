//! Trying the proposals for each finding, and keeping the best.

use super::caution::Edited;
use super::describe::{Best, Remedy, keeps_alive};
use super::judge::{
    Remainder, breaks_expectation, does_harm, left_open, objections, opens_reference,
    silences_destructor,
};
use super::leak::idle_giver;
use super::propose::{PROPOSERS, Proposer};
use super::recurring::for_every_copy;
use super::site::Site;
use super::trial::{Budget, CutShort, Problem, Trial, replay};

use crate::incident::{Incident, Repeated, TOO_FEW_REFERENCES};
use crate::repair::edit::Change;
use crate::repair::edit::Editable;
use poolproof_harness::program::{Edition, Engine, Rule, RuleKind};
use poolproof_harness::scenario::Scenario;
use std::collections::{BTreeSet, HashSet};

/// How many proposals one repair may join, for an object with several mistakes.
const DEPTH: usize = 4;
/// How many near misses of one round are built on in the next.
const BREADTH: usize = 2;
/// How many other objects are suspected of being behind a finding.
const SUSPECTS: usize = 4;
/// About what two replays cost for each step. A search that cannot afford them is not begun.
const LEAST_WORK_PER_STEP: u64 = 20;

/// Gives each unexpected fault and warning a repair that was replayed, or says that there is none.
pub(crate) fn advise(scenario: &Scenario, edition: Edition, incidents: &mut [Repeated]) {
    let mut wanting: Vec<_> = incidents.iter_mut().filter(|it| !it.expected).collect();
    if wanting.is_empty() {
        return;
    }
    wanting.sort_by_key(|it| (!it.incident.is_fault(), it.incident.line));
    let mut budget = Budget::new();
    let written = AsWritten::replay(scenario, edition, &mut budget);
    for Repeated { incident, remedy, .. } in wanting {
        *remedy = match &written {
            // The line has to go, as the finding will say anyway.
            Ok(written) if written.touches_the_dead(incident) => None,
            Ok(written) => Some(match written.mend(incident, &mut budget) {
                Ok(Some(best)) => Remedy::Found(best),
                Ok(None) => Remedy::NoneKnown { idle_release: written.idle_release(incident) },
                Err(CutShort) => Remedy::CutShort,
            }),
            Err(CutShort) => Some(Remedy::CutShort),
        };
    }
}

/// The scenario as it was written, and how it fares.
struct AsWritten<'a> {
    scenario: &'a Scenario,
    edition: Edition,
    outcome: Trial,
    /// Under the other rule sets that the scenario names.
    elsewhere: Vec<(Edition, Trial)>,
    expected_warnings: Vec<Rule>,
}

/// Changes that are no repair yet, and the first problem that is in their way.
struct NearMiss {
    changes: Vec<Change>,
    edited: Scenario,
    outcome: Trial,
    problem: Problem,
    /// How often a problem is in their way.
    distance: u64,
}

impl<'a> AsWritten<'a> {
    fn replay(
        scenario: &'a Scenario,
        edition: Edition,
        budget: &mut Budget,
    ) -> Result<AsWritten<'a>, CutShort> {
        budget.affords(scenario.steps() * LEAST_WORK_PER_STEP)?;
        let outcome = replay(scenario, edition, budget)?;
        let mut elsewhere: Vec<(Edition, Trial)> = Vec::new();
        for other in scenario.named_engines().iter().map(Engine::edition) {
            if other != edition && elsewhere.iter().all(|(known, _)| *known != other) {
                elsewhere.push((other, replay(scenario, other, budget)?));
            }
        }
        let is_expected = |rule: &Rule| scenario.expected_warnings().any(|(_, it)| it == *rule);
        let expected_warnings = Rule::of_kind(RuleKind::Warning).filter(is_expected).collect();
        Ok(AsWritten { scenario, edition, outcome, elsewhere, expected_warnings })
    }

    fn problem(&self, incident: &Incident) -> Problem {
        let birth = incident.object().map(|object| self.outcome.births[object.0 as usize]);
        Problem { line: incident.line, rule: incident.rule(), birth, expected: false }
    }

    /// A callback line that would have released the finding's leaked object.
    fn idle_release(&self, incident: &Incident) -> Option<u32> {
        let leak = Some(self.problem(incident)).filter(|it| it.rule == Rule::LeakUnreleased)?;
        idle_giver(&Site::new(self.scenario, &self.outcome, leak))
    }

    fn touches_the_dead(&self, incident: &Incident) -> bool {
        let problem = Some(self.problem(incident)).filter(|it| it.rule == Rule::ObjectDead);
        problem.is_some_and(|it| Site::new(self.scenario, &self.outcome, it).touches_the_dead())
    }

    fn mend(&self, incident: &Incident, budget: &mut Budget) -> Result<Option<Best>, CutShort> {
        let target = self.problem(incident);
        let mut search = Search {
            written: self,
            target,
            budget,
            tried: HashSet::new(),
            best: None,
            near: Vec::new(),
        };
        let ended = search.run();
        match search.best {
            Some(best) => Ok(Some(best)),
            None => ended.map(|()| None),
        }
    }
}

/// The search for one finding's repair.
struct Search<'a> {
    written: &'a AsWritten<'a>,
    target: Problem,
    budget: &'a mut Budget,
    tried: HashSet<Vec<Change>>,
    best: Option<Best>,
    /// The nearest misses of this round, the nearest first.
    near: Vec<NearMiss>,
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), CutShort> {
        self.extend(&[], self.written.scenario, &self.written.outcome, self.target)?;
        // An object may die because its holder does, whose own mistake shows only later.
        let near = std::mem::take(&mut self.near);
        for suspect in self.suspects()? {
            self.extend(&[], self.written.scenario, &self.written.outcome, suspect)?;
        }
        self.near = near;
        for _ in 1..DEPTH {
            if self.best.as_ref().is_some_and(|best| best.broken.is_empty()) {
                break;
            }
            for miss in std::mem::take(&mut self.near) {
                self.extend(&miss.changes, &miss.edited, &miss.outcome, miss.problem)?;
            }
        }
        Ok(())
    }

    /// The first problem of each of the next few objects that lack a reference too.
    fn suspects(&mut self) -> Result<Vec<Problem>, CutShort> {
        if self.is_settled() || !TOO_FEW_REFERENCES.contains(&self.target.rule) {
            return Ok(Vec::new());
        }
        let problems = &self.written.outcome.problems;
        self.budget.spend(problems.len() as u64)?;
        let mut suspects: Vec<Problem> = problems.keys().copied().collect();
        suspects.retain(|it| TOO_FEW_REFERENCES.contains(&it.rule) && !it.expected);
        suspects.sort_by_key(|it| problems[it].step);
        let mut seen = BTreeSet::from([self.target.birth]);
        suspects.retain(|it| seen.insert(it.birth));
        suspects.truncate(SUSPECTS);
        Ok(suspects)
    }

    /// Tries each proposal for `problem` on top of `changes`, which gave `edited` and `outcome`.
    fn extend(
        &mut self,
        changes: &[Change],
        edited: &Scenario,
        outcome: &Trial,
        problem: Problem,
    ) -> Result<(), CutShort> {
        self.budget.spend(edited.length())?;
        let site = Site::new(edited, outcome, problem);
        let is_late_use = site.use_outlived_object();
        let is_stale = site.may_be_stale_callback();
        let suits = |it: &&Proposer| {
            it.mends.contains(&problem.rule) && (it.suits_late_use || !is_late_use)
        };
        for proposer in PROPOSERS.iter().filter(suits) {
            let proposals = (proposer.propose)(&site).unwrap_or_default().into_iter();
            let proposals =
                proposals.filter(|it| !(is_stale && it.iter().copied().any(keeps_alive)));
            for proposal in proposals.filter_map(|it| for_every_copy(&site, it)) {
                if self.is_settled() {
                    return Ok(());
                }
                if proposal.iter().all(|&change| !clashes(change, changes)) {
                    self.attempt([changes, &proposal].concat(), proposer.may_leave_open)?;
                }
            }
        }
        Ok(())
    }

    /// A fault has consequences, so the best repair is that which leaves the least. Warnings may be
    /// many and have none, so the first repair will do.
    fn is_settled(&self) -> bool {
        self.best.as_ref().is_some_and(|Best { remainder, .. }| {
            let is_alone = self.target.rule.kind() == RuleKind::Warning && remainder.open == 0;
            *remainder == Remainder::default() || is_alone && !remainder.harms_another_engine
        })
    }

    fn attempt(&mut self, changes: Vec<Change>, may_leave_open: bool) -> Result<(), CutShort> {
        let written = self.written;
        if !self.tried.insert(changes.clone()) {
            return Ok(());
        }
        self.budget.spend(written.scenario.length())?;
        let Some(edited) = written.scenario.edited(&changes) else { return Ok(()) };
        let outcome = replay(&edited, written.edition, self.budget)?;
        let in_the_way = || objections(&self.target, &written.outcome, &outcome);
        if let Some(&problem) = in_the_way().min_by_key(|it| outcome.problems[it].step) {
            // An edit that turns a leak into a fault has guessed wrong who owns the object.
            let is_leak = self.target.rule == Rule::LeakUnreleased;
            if !is_leak && !breaks_expectation(&written.outcome, &outcome) {
                let distance = in_the_way().map(|it| outcome.problems[it].count).sum();
                self.near.push(NearMiss { changes, edited, outcome, problem, distance });
                self.near.sort_by_key(|miss| miss.distance);
                self.near.truncate(BREADTH);
            }
            return Ok(());
        }
        if does_harm(&written.outcome, &outcome)
            || silences_destructor(&self.target, &written.outcome, &outcome, may_leave_open)
        {
            return Ok(());
        }

        let mut remainder = Remainder::default();
        remainder.add(&outcome, &written.expected_warnings);
        remainder.open = left_open(&self.target, &written.outcome, &outcome, may_leave_open);
        let repair = Edited {
            rule: self.target.rule,
            written: written.scenario,
            changes: &changes,
            edited: &edited,
            leaves_open: !may_leave_open && opens_reference(&written.outcome, &outcome),
        };
        if repair.suits_one_path() {
            return Ok(());
        }
        let mut broken = Vec::new();
        for (edition, before) in &written.elsewhere {
            let after = replay(&edited, *edition, self.budget)?;
            if does_harm(before, &after) {
                remainder.harms_another_engine = true;
                broken.push(*edition);
            }
            remainder.add(&after, &written.expected_warnings);
        }
        if self.best.as_ref().is_none_or(|best| remainder < best.remainder) {
            let caution = repair.caution();
            self.best = Some(Best { changes, remainder, broken, caution });
        }
        Ok(())
    }
}

/// On a line that is already changed, a proposal may mean an added statement and not the user's.
fn clashes(change: Change, earlier: &[Change]) -> bool {
    matches!(change, Change::Remove(_) | Change::Replace(..))
        && earlier.iter().any(|other| other.line() == change.line())
}
