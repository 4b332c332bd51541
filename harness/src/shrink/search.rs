//! Making a failing program small.
//!
//! A defect that needs a size leaves a long program however it is shrunk, and trying to delete each
//! of its operations would take quadratic time. So a long program is shrunk as it is printed, by
//! lowering the number of each `repeat`, and all the work on it has a budget.

use super::pieces::Pieces;
use super::simpler::{LONG, MANY_PIECES, plainer_rules, simpler, without};
use super::weight::{FEW_LINES, printed_lines, weight};
use crate::program::{Op, Program};
use crate::scenario::{Stretch, fold, unfold, with_few_names};

/// The most long programs that are tried.
const MOST_RUNS: usize = 1500;
/// The most operations in them, unless that allows fewer than [`FEWEST_RUNS`].
const MOST_OPERATIONS: usize = 1_500_000;
const FEWEST_RUNS: usize = 120;

/// A program for which `fails` still holds. Unless it is long, no single step of `simpler` leads
/// from it to another. `fails` must hold for `program`.
pub(crate) fn shrink(program: Program, fails: impl FnMut(&Program) -> bool) -> Program {
    let mut search = Search { best: program, fails, runs: 0, operations: 0 };
    if search.is_long() {
        search.shrink_as_printed();
    }
    if !search.is_long() || printed_lines(&search.best) > FEW_LINES {
        search.delete_operations();
        if search.best.ops.len() > FEW_LINES {
            search.shrink_as_printed();
        }
    }
    while let Some(plainer) = plainer_rules(&search.best).into_iter().find(&mut search.fails) {
        search.best = plainer;
    }
    while !search.is_long()
        && let Some(smaller) = simpler(search.best.clone()).find(&mut search.fails)
    {
        search.best = smaller;
    }
    search.best
}

struct Search<F> {
    best: Program,
    fails: F,
    /// What has been spent on long programs.
    runs: usize,
    operations: usize,
}

impl<F: FnMut(&Program) -> bool> Search<F> {
    fn is_long(&self) -> bool {
        self.best.ops.len() > LONG
    }

    fn is_spent(&self) -> bool {
        let too_much = self.runs >= FEWEST_RUNS && self.operations >= MOST_OPERATIONS;
        self.is_long() && (too_much || self.runs >= MOST_RUNS)
    }

    /// Goes on from `candidate` if it fails.
    fn accepts(&mut self, candidate: Program) -> bool {
        if candidate.ops.len() > LONG {
            self.runs += 1;
            self.operations += candidate.ops.len();
        }
        let fails = (self.fails)(&candidate);
        if fails {
            self.best = candidate;
        }
        fails
    }

    /// The same for an edit of `stretches`, which stand for the best program.
    fn accepts_edit(
        &mut self,
        stretches: &mut Vec<Stretch<Op>>,
        edit: impl FnOnce(&mut Vec<Stretch<Op>>),
    ) -> bool {
        if self.is_spent() {
            return false;
        }
        let mut edited = stretches.clone();
        edit(&mut edited);
        let accepted = self.accepts(unfold(self.best.setup, &edited));
        if accepted {
            *stretches = edited;
        }
        accepted
    }

    fn shrink_as_printed(&mut self) {
        loop {
            let start = self.best.clone();
            let mut stretches = fold(&with_few_names(&start.ops));
            self.widen_longest(&mut stretches);
            self.delete_stretches(&mut stretches);
            self.lower_repeats(&mut stretches);
            self.thin_bodies(&mut stretches);
            let size = |program| (printed_lines(program), weight(program));
            if size(&self.best) >= size(&start) {
                self.best = start;
                return;
            }
        }
    }

    /// Lets one stretch do all the growing, so that the others can go.
    fn widen_longest(&mut self, stretches: &mut Vec<Stretch<Op>>) {
        let length = self.best.ops.len();
        let longest = (0..stretches.len()).max_by_key(|&at| stretches[at].length());
        if let Some(at) = longest.filter(|&at| stretches[at].times > 1) {
            self.accepts_edit(stretches, |all| all[at].times = length / all[at].body.len() + 1);
        }
    }

    fn delete_stretches(&mut self, stretches: &mut Vec<Stretch<Op>>) {
        let mut pieces = Pieces::new(stretches.len(), MANY_PIECES);
        while let Some(piece) = pieces.next(stretches.len()) {
            self.accepts_edit(stretches, |all| drop(all.drain(piece)));
        }
    }

    /// Finds the least number of passes for each stretch by bisection.
    fn lower_repeats(&mut self, stretches: &mut Vec<Stretch<Op>>) {
        let mut order: Vec<_> =
            (0..stretches.len()).filter(|&at| stretches[at].times > 1).collect();
        order.sort_by_key(|&at| stretches[at].length());
        for at in order {
            if self.accepts_edit(stretches, |all| all[at].times = 0) {
                continue;
            }
            let mut too_few = 0;
            // After an earlier pass it is usually the least already.
            let mut times = stretches[at].times - 1;
            while times > too_few {
                if !self.accepts_edit(stretches, |all| all[at].times = times) {
                    too_few = times;
                }
                times = too_few.midpoint(stretches[at].times);
            }
            // A defect that strikes at every nth step also fails at some sizes and not at others.
            while stretches[at].times > 1 && self.accepts_edit(stretches, |all| all[at].times /= 2)
            {
            }
        }
    }

    /// Deletes a statement from every pass of a stretch.
    fn thin_bodies(&mut self, stretches: &mut Vec<Stretch<Op>>) {
        for at in 0..stretches.len() {
            if stretches[at].times > 1 {
                for line in (0..stretches[at].body.len()).rev() {
                    self.accepts_edit(stretches, |all| _ = all[at].body.remove(line));
                }
            }
        }
    }

    /// Halving first, and never starting over, keeps the number of runs near the program's length.
    fn delete_operations(&mut self) {
        let mut pieces = Pieces::new(self.best.ops.len(), usize::MAX);
        while !self.is_spent()
            && let Some(piece) = pieces.next(self.best.ops.len())
        {
            self.accepts(without(&self.best, |at| piece.contains(&at)));
        }
    }
}
