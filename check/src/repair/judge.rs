//! Whether an edited scenario is better than the one that was written.

use super::trial::{Birth, Problem, Trial};
use crate::incident::TOO_FEW_REFERENCES;
use poolproof_harness::program::{Rule, RuleKind};

/// Faults of the tree, which no change of a count can cause, but which a dead operand hides.
const HIDDEN_BY_DEATH: [Rule; 2] = [Rule::TreeReparent, Rule::TreeCycle];

/// Whether `problem` is `target`, or the same mistake in another place or form.
fn is_same_mistake(problem: &Problem, target: &Problem) -> bool {
    let lacks_reference = |problem: &Problem| TOO_FEW_REFERENCES.contains(&problem.rule);
    let same_kind =
        problem.rule == target.rule || lacks_reference(problem) && lacks_reference(target);
    let same_place = match target.birth {
        Some(_) => problem.birth == target.birth,
        None => problem.line == target.line,
    };
    same_kind && same_place && !problem.expected
}

fn is_new(problem: &Problem, before: &Trial, after: &Trial) -> bool {
    let on_its_line = Problem { rule: Rule::ObjectDead, expected: false, ..*problem };
    if HIDDEN_BY_DEATH.contains(&problem.rule) && before.problems.contains_key(&on_its_line) {
        return false;
    }
    before.problems.get(problem).is_none_or(|old| old.count < after.problems[problem].count)
}

/// The problems of `after` that stand in the way of offering it as a repair of `target`.
pub(super) fn objections<'a>(
    target: &'a Problem,
    before: &'a Trial,
    after: &'a Trial,
) -> impl Iterator<Item = &'a Problem> {
    let objects =
        |problem: &&Problem| is_same_mistake(problem, target) || is_new(problem, before, after);
    after.problems.keys().filter(objects)
}

pub(super) fn breaks_expectation(before: &Trial, after: &Trial) -> bool {
    let is_worse = |(line, count)| before.failures.get(line).is_none_or(|old| old < count);
    after.failures.iter().any(is_worse)
}

/// Whether `after` has a fault, a warning, an overdraft or a failed expectation that `before` lacks,
/// would leave more cycles, or has another callback line that never runs.
pub(super) fn does_harm(before: &Trial, after: &Trial) -> bool {
    breaks_expectation(before, after)
        || !after.idle.is_subset(&before.idle)
        || after.final_cycles > before.final_cycles
        || after.postponed > before.postponed
        || after.overdrafts.len() > before.overdrafts.len()
        || after.problems.keys().any(|problem| is_new(problem, before, after))
}

/// Whether `after` leaves a reference open that `before` does not.
pub(super) fn opens_reference(before: &Trial, after: &Trial) -> bool {
    after.open.iter().any(|(birth, open)| before.open.get(birth).is_none_or(|old| old < open))
}

/// Whether `after` only keeps a destructor from running: the one in which `target` arose, or any, by
/// leaving open a reference that the user did not mean to keep.
pub(super) fn silences_destructor(
    target: &Problem,
    before: &Trial,
    after: &Trial,
    meant: bool,
) -> bool {
    let arose_in = before.problems.get(target).and_then(|it| it.callback_line);
    let leaks = !meant && opens_reference(before, after);
    let mut silenced =
        after.idle_destructors.iter().filter(|it| before.ran_during.contains_key(it));
    silenced.any(|&line| leaks || Some(line) == arose_in)
}

/// The references that `after` never gives back: any more than `before` left open and, unless the
/// user meant to keep them, all of those to the target's object.
pub(super) fn left_open(target: &Problem, before: &Trial, after: &Trial, meant: bool) -> i64 {
    let count = |(&birth, &open): (&Birth, &i64)| match Some(birth) == target.birth {
        true if meant => 0,
        true => open,
        false => (open - before.open.get(&birth).unwrap_or(&0)).max(0),
    };
    after.open.iter().map(count).sum()
}

/// What is still wrong after a repair. Less is better, and earlier fields count for more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Remainder {
    pub(super) harms_another_engine: bool,
    /// Faults and failed expectations.
    pub(super) errors: usize,
    pub(super) warnings: usize,
    /// See [`left_open`].
    pub(super) open: i64,
}

impl Remainder {
    /// `expected` are the warnings that the scenario asks for.
    pub(super) fn add(&mut self, outcome: &Trial, expected: &[Rule]) {
        self.errors += outcome.failures.len();
        for problem in outcome.problems.keys().filter(|problem| !problem.expected) {
            if problem.rule.kind() == RuleKind::Fault {
                self.errors += 1;
            } else if !expected.contains(&problem.rule) {
                self.warnings += 1;
            }
        }
    }
}
