//! Finding the rows of the tables of versions that are behind a difference.

use super::effects::{Effects, Placed, Runner};
use poolproof_harness::program::{Rule, Rules, differing_rows, with_rows_from};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The operations of a scenario, and what each column made of them.
pub(super) struct Record {
    ops: Vec<Placed>,
    columns: Vec<Column>,
}

struct Column {
    rules: Rules,
    /// For each operation, a hash of its whole outcome and one of its faults.
    digests: Vec<(u32, u32)>,
}

fn digest(value: &impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}

impl Record {
    pub(super) fn new(columns: impl Iterator<Item = Rules>) -> Record {
        let columns = columns.map(|rules| Column { rules, digests: Vec::new() }).collect();
        Record { ops: Vec::new(), columns }
    }

    pub(super) fn add(&mut self, op: Placed, outcomes: &[Effects]) {
        self.ops.push(op);
        for (column, outcome) in self.columns.iter_mut().zip(outcomes) {
            column.digests.push((digest(outcome), digest(&outcome.faults)));
        }
    }

    /// The rows that alone turn either column's results into the other's, up to the step at
    /// `position`, or else the fewest that do so together. Each try is a run of the scenario, so
    /// `suspects` go first.
    pub(super) fn rules_behind(
        &self,
        (one, other): (usize, usize),
        position: usize,
        only_faults: bool,
        suspects: &[Rule],
    ) -> Vec<Rule> {
        let (one, other) = (&self.columns[one], &self.columns[other]);
        let turns = |base: &Column, rows: &[Rule], target: &Column| {
            let mut runner = Runner::new(with_rows_from(base.rules, rows, target.rules));
            self.ops[..=position].iter().zip(&target.digests).all(|(&op, &(whole, faults))| {
                let outcome = runner.apply(op);
                if only_faults {
                    digest(&outcome.faults) == faults
                } else {
                    digest(&outcome) == whole
                }
            })
        };
        let rows = differing_rows(one.rules, other.rules);
        let fewest_rows = |base: &Column, target: &Column, suspects: &[Rule]| {
            let suffice = |rows: &[Rule]| turns(base, rows, target);
            let is_guess_right = rows.len() > 1 && suffice(suspects);
            needed(&[], if is_guess_right { suspects } else { &rows }, &suffice)
        };
        let mut rules = fewest_rows(one, other, suspects);
        rules.extend(fewest_rows(other, one, &rules));
        rules.sort();
        rules.dedup();
        if rules.len() == 1 {
            return rules;
        }
        let decides = |&rule: &Rule| turns(one, &[rule], other) || turns(other, &[rule], one);
        let decisive: Vec<Rule> = rules.iter().copied().filter(decides).collect();
        if decisive.is_empty() { rules } else { decisive }
    }
}

/// Those of `rows` that must join `given`, found by halving. All of them suffice, and none do not.
fn needed(given: &[Rule], rows: &[Rule], suffice: &impl Fn(&[Rule]) -> bool) -> Vec<Rule> {
    if rows.len() <= 1 {
        return rows.to_vec();
    }
    let (left, right) = rows.split_at(rows.len() / 2);
    if let Some(half) = [left, right].into_iter().find(|half| suffice(&[given, half].concat())) {
        return needed(given, half, suffice);
    }
    let of_left = needed(&[given, right].concat(), left, suffice);
    let of_right = needed(&[given, &of_left].concat(), right, suffice);
    [of_left, of_right].concat()
}
