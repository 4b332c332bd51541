//! From a program that fails to a short one that still does.

use super::lockstep::{Disagreement, compare};
use super::program::{Call, Program, Term};
use super::verb::Verb;
use std::num::NonZeroU32;

/// Shrinking gives up after so many calls, which take about a minute.
const MOST_CALLS: usize = 5_000_000;

impl Disagreement {
    /// A disagreement on a program that no single change makes simpler.
    #[must_use]
    pub fn shrunk(self) -> Disagreement {
        compare(&shrink(self.program.clone(), |it| compare(it).is_err())).err().unwrap_or(self)
    }
}

fn shrink(mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    let (mut calls, mut place, mut passes) = (0, 0, 0);
    let mut candidates = program.simpler();
    // It goes on from where it was, since a change that was no good before will mostly be none now.
    while passes < candidates.len() && calls < MOST_CALLS {
        place %= candidates.len();
        calls += candidates[place].steps().len();
        if fails(&candidates[place]) {
            program = candidates.swap_remove(place);
            (candidates, passes) = (program.simpler(), 0);
        } else {
            (place, passes) = (place + 1, passes + 1);
        }
    }
    program
}

impl Program {
    /// The programs that are one change simpler, the boldest first.
    pub(super) fn simpler(&self) -> Vec<Program> {
        let with = |calls| Program { calls, ..*self };
        let mut programs: Vec<Program> = simpler_lists(&self.calls).into_iter().map(with).collect();
        programs.push(Program { max_count: NonZeroU32::MAX, ..self.clone() });
        programs.push(Program { release_first_in_put: false, ..self.clone() });
        programs.retain(|program| program != self);
        programs
    }
}

fn simpler_lists(calls: &[Call]) -> Vec<Vec<Call>> {
    let replaced = |at: usize, length: usize, new: &[Call]| {
        [&calls[..at], new, &calls[calls.len().min(at + length)..]].concat()
    };
    let mut lists = Vec::new();
    for length in halves(calls.len()) {
        lists.extend((0..calls.len()).step_by(length).rev().map(|at| replaced(at, length, &[])));
    }
    for (at, call) in calls.iter().enumerate() {
        lists.extend(simpler_calls(call).iter().map(|new| replaced(at, 1, new)));
    }
    lists
}

/// Each is to take the place of `call`.
fn simpler_calls(call: &Call) -> Vec<Vec<Call>> {
    let mut lists = Vec::new();
    if call.verb == Verb::Repeat {
        lists.push(call.body.iter().map(first_turn).collect());
        let turns = call.terms[0].base;
        let fewer = |less| Call::new(Verb::Repeat, [turns - less as u32]).around(call.body.clone());
        lists.extend(halves(turns as usize / 2).map(|less| vec![fewer(less)]));
    }
    let with = |body| vec![Call { body, ..call.clone() }];
    lists.extend(simpler_lists(&call.body).into_iter().map(with));
    lists
}

fn first_turn(call: &Call) -> Call {
    let has_own_turns = call.verb == Verb::Repeat;
    let body = call.body.iter().map(|it| if has_own_turns { it.clone() } else { first_turn(it) });
    Call::new(call.verb, call.terms.iter().map(|term| Term::from(term.base))).around(body.collect())
}

/// `number`, its half, and so on down to 1.
fn halves(number: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(number), |number| Some(number / 2)).take_while(|&number| number > 0)
}

#[test]
fn a_large_program_shrinks_to_the_least_that_fails() {
    let inserts = |it: &Program| it.steps().iter().filter(|it| it.1.verb == Verb::Insert).count();
    let text = "rules 3.0; max_count 9; alloc 0; repeat 500 { create 1+i; insert 0 1+i }; frame";
    let shrunk = shrink(text.parse().unwrap(), |program| inserts(program) > 100);
    assert_eq!(shrunk.to_string(), "rules 3.0\nrepeat 101 { insert 0 1+i }\n");
}
