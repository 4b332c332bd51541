//! Trying the edits for one finding, and keeping the best that its judge accepts.

use super::budget::{Budget, CutShort};
use super::describe::{Best, Remedy};
use super::edit::Change;
use super::focus::{Focus, Scope};
use super::grammar::{Candidate, Kind, enumerate};
use super::layout::Layout;
use poolproof_harness::program::{Rule, RuleKind};

/// How many near misses of one round are built on in the next.
const BREADTH: usize = 3;
/// Enumerating the edits reads each line about this often.
const READINGS: u64 = 8;

/// What is still wrong after an edit. Less is better, and earlier fields count for more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Left {
    /// Faults and failed expectations.
    pub(super) errors: usize,
    pub(super) warnings: usize,
}

/// What a first look at an edit shows.
pub(super) enum Verdict {
    Refused,
    /// Another problem is in its way, and so many in all.
    Near(Focus, u64),
    Promising(Left),
}

/// How far an edit that does no harm was searched.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Proof {
    /// Unless it covered orders of any length: the length up to which it covered them.
    pub(super) longest: Option<u32>,
}

pub(super) trait Judge {
    /// How many edits one repair may join, for an object with several mistakes.
    const ROUNDS: usize;

    /// Replays the failing order, and makes the other checks that are cheap.
    fn screen(&mut self, edit: &Candidate, budget: &mut Budget) -> Result<Verdict, CutShort>;

    /// Searches the other orders. `None` if the edit does harm in one, or the finding is still there.
    fn prove(&mut self, edit: &Candidate, budget: &mut Budget) -> Result<Option<Proof>, CutShort>;
}

/// `focuses` are the finding's, and then those of any problems that may be behind it.
pub(super) fn mend<J: Judge>(
    layout: &Layout,
    focuses: &[Focus],
    judge: &mut J,
    budget: &mut Budget,
) -> Remedy {
    let rule = focuses[0].rule;
    let mut search =
        Search { layout, rule, judge, budget, tried: Vec::new(), best: None, near: Vec::new() };
    let ended = search.run(focuses);
    match (search.best, ended) {
        (Some((changes, left, proof)), _) => {
            let may_be_singleton = Scope::new(layout, &focuses[0]).may_be_singleton();
            Remedy::Found(Best { changes, left, proof, may_be_singleton })
        }
        (None, Ok(())) => Remedy::NoneKnown { idle_release: None },
        (None, Err(CutShort)) => Remedy::CutShort,
    }
}

struct Search<'a, J> {
    layout: &'a Layout<'a>,
    rule: Rule,
    judge: &'a mut J,
    budget: &'a mut Budget,
    tried: Vec<Vec<Change>>,
    best: Option<(Vec<Change>, Left, Proof)>,
    /// The nearest misses of this round, the nearest first.
    near: Vec<(Candidate, Focus, u64)>,
}

impl<J: Judge> Search<'_, J> {
    fn run(&mut self, focuses: &[Focus]) -> Result<(), CutShort> {
        for focus in focuses {
            self.extend(None, focus)?;
        }
        // An edit that turns a leak into a fault has guessed wrong who owns the object.
        let rounds = if self.rule == Rule::LeakUnreleased { 1 } else { J::ROUNDS };
        for _ in 1..rounds {
            if self.best.is_some() {
                break;
            }
            for (miss, focus, _) in std::mem::take(&mut self.near) {
                self.extend(Some(&miss), &focus)?;
            }
        }
        Ok(())
    }

    /// Tries each edit for `focus`, on top of an `earlier` one.
    fn extend(&mut self, earlier: Option<&Candidate>, focus: &Focus) -> Result<(), CutShort> {
        if self.is_settled() {
            return Ok(());
        }
        self.budget.spend(READINGS * self.layout.scenario.length())?;
        for edit in enumerate(&Scope::new(self.layout, focus)) {
            let Some(edit) = joined(earlier, edit).filter(|it| !self.tried.contains(&it.changes))
            else {
                continue;
            };
            self.tried.push(edit.changes.clone());
            self.attempt(edit)?;
            if self.is_settled() {
                break;
            }
        }
        Ok(())
    }

    fn attempt(&mut self, edit: Candidate) -> Result<(), CutShort> {
        match self.judge.screen(&edit, self.budget)? {
            Verdict::Near(focus, distance) if !matches!(edit.kind, Kind::Move | Kind::Guard) => {
                self.near.push((edit, focus, distance));
                self.near.sort_by_key(|&(.., distance)| distance);
                self.near.truncate(BREADTH);
            }
            Verdict::Promising(left) if self.best.as_ref().is_none_or(|best| left < best.1) => {
                if let Some(proof) = self.judge.prove(&edit, self.budget)? {
                    self.best = Some((edit.changes, left, proof));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A fault has consequences, so the best repair is that which leaves the least. Warnings may be
    /// many and have none, so the first repair will do.
    fn is_settled(&self) -> bool {
        let is_warning = self.rule.kind() == RuleKind::Warning;
        self.best.as_ref().is_some_and(|best| is_warning || best.1 == Left::default())
    }
}

/// `None` if both would change one line's own statement.
fn joined(earlier: Option<&Candidate>, edit: Candidate) -> Option<Candidate> {
    let Some(earlier) = earlier else { return Some(edit) };
    let own_lines = |changes: &[Change]| -> Vec<u32> {
        changes.iter().filter(|it| it.added().is_none()).map(|it| it.line()).collect()
    };
    let taken = own_lines(&earlier.changes);
    let is_apart = own_lines(&edit.changes).iter().all(|line| !taken.contains(line));
    // Two edits are as far-reaching as the wider of them.
    let kind = if edit.kind.is_local() { earlier.kind } else { edit.kind };
    is_apart.then(|| Candidate { kind, changes: [&earlier.changes[..], &edit.changes].concat() })
}
