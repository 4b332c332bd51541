//! The first steps at which the versions differ.

use super::column::Column;
use super::effects::{Effects, Placed, Runner};
use super::experiment::Record;
use super::spans::{Span, spans};
use crate::playback::operations;
use poolproof_harness::program::{Extension, Op, Rule, RuleSet};
use poolproof_harness::scenario::{Cursor, Names, Scenario};
use std::collections::VecDeque;

/// The most steps that a comparison lists.
const MOST_STEPS: usize = 60;
/// Of a longer scenario, it lists this many before each parting, and this many from there on.
const STEPS_BEFORE: usize = 12;
const STEPS_AFTER: usize = 4;

/// One scenario under every version.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Whether it uses services or members, which have a table of versions of their own.
    pub has_services: bool,
    /// The versions, in the order of [`RuleSet::ALL`] or, with services, of
    /// [`Edition::RUN`](poolproof_harness::Edition::RUN).
    pub columns: Vec<Column>,
    /// With services, every version, oldest first. Neighbours with the same faults and warnings are
    /// one span.
    pub spans: Vec<Span>,
    /// How many steps the scenario has.
    pub length: usize,
    /// All of them or, of a long scenario, those round each parting.
    pub steps: Vec<ComparedStep>,
    /// For each pair of columns that differ, the first step at which they do. Earliest first.
    pub partings: Vec<Parting>,
}

/// One operation, and its result in each column.
#[derive(Clone, Debug)]
pub struct ComparedStep {
    /// Its position, counted from 0.
    pub position: usize,
    /// Its line.
    pub line: u32,
    /// The statement.
    pub statement: String,
    /// Its faults, deaths, lost references, changed counts, warnings and callbacks, for each
    /// column.
    pub results: Vec<Vec<String>>,
}

/// The first step at which two columns differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parting {
    /// Their rule sets, the older first. Axmol's is that of 3.17.
    pub between: (RuleSet, RuleSet),
    /// Their positions among the columns.
    pub columns: (usize, usize),
    /// Whether this is the first difference in faults, after an earlier one of another kind.
    pub only_faults: bool,
    /// The step's position, counted from 0.
    pub position: usize,
    /// Its line.
    pub line: u32,
    /// The rules behind the difference.
    pub rules: Vec<Rule>,
    /// Whether the faults differ here, with or without anything else.
    in_faults: bool,
}

/// An operation with its outcome in each column.
struct Done {
    position: usize,
    line: u32,
    op: Op,
    outcomes: Vec<Effects>,
}

/// Runs `scenario` on the model under every version. `engine` and `expect` lines play no part, and
/// a fault does not end the run. For a design there is [`compare_design`](super::compare_design).
pub fn side_by_side(scenario: &Scenario) -> Comparison {
    let has_services = scenario.uses(Extension::Services) || scenario.uses(Extension::Members);
    let columns =
        if has_services { Column::of_services(scenario) } else { Column::of_core(scenario) };
    let mut runners: Vec<_> = columns.iter().map(|column| Runner::new(column.rules)).collect();
    let mut record = Record::new(columns.iter().map(|column| column.rules));
    let length = operations(scenario).count();
    let mut comparison = Comparison {
        has_services,
        columns,
        spans: Vec::new(),
        length,
        steps: Vec::new(),
        partings: Vec::new(),
    };
    let mut cursor = Cursor::new(scenario);
    let mut shown_until = if length <= MOST_STEPS { MOST_STEPS } else { STEPS_AFTER };
    let mut unshown = VecDeque::new();

    for position in 0..length {
        let Some((line, op)) = cursor.next_op() else { break };
        let placed = Placed { op, line, is_last: position + 1 == length };
        let mut outcomes = Vec::new();
        for (runner, column) in runners.iter_mut().zip(&mut comparison.columns) {
            let outcome = runner.apply(placed);
            column.note(&outcome, line);
            outcomes.push(outcome);
        }
        record.add(placed, &outcomes);
        let done = Done { position, line, op, outcomes };
        if note_partings(&done, &comparison.columns, &mut comparison.partings) {
            shown_until = shown_until.max(done.position + STEPS_AFTER);
        }
        unshown.push_back(done);
        if position < shown_until {
            comparison.steps.extend(unshown.drain(..).map(|done| done.step(&cursor.names)));
        } else if unshown.len() > STEPS_BEFORE {
            unshown.pop_front();
        }
    }
    drop(runners);
    if has_services {
        comparison.spans = spans(scenario, &comparison.columns);
    }

    // The commonest difference is the first suspect, and then whatever explained the last parting.
    let mut suspects = vec![Rule::PoolDrainOrder];
    for parting in &mut comparison.partings {
        parting.rules =
            record.rules_behind(parting.columns, parting.position, parting.only_faults, &suspects);
        suspects.clone_from(&parting.rules);
    }
    comparison
}

/// Adds the partings that begin at this step, as yet without their rules. True if there are any.
fn note_partings(done: &Done, columns: &[Column], partings: &mut Vec<Parting>) -> bool {
    let known = partings.len();
    for (older, one) in done.outcomes.iter().enumerate() {
        for (newer, other) in done.outcomes.iter().enumerate().skip(older + 1) {
            let between = (columns[older].rule_set, columns[newer].rule_set);
            let earlier = partings.iter().rfind(|parting| parting.columns == (older, newer));
            let in_faults = one.faults != other.faults;
            let is_new = match earlier {
                None => one != other,
                Some(earlier) => in_faults && !earlier.in_faults,
            };
            if is_new {
                let Done { position, line, .. } = *done;
                let only_faults = earlier.is_some();
                partings.push(Parting {
                    between,
                    columns: (older, newer),
                    only_faults,
                    position,
                    line,
                    rules: Vec::new(),
                    in_faults,
                });
            }
        }
    }
    partings.len() > known
}

impl Done {
    fn step(&self, names: &Names) -> ComparedStep {
        ComparedStep {
            position: self.position,
            line: self.line,
            statement: names.spell(self.op),
            results: self.outcomes.iter().map(|outcome| outcome.describe(names)).collect(),
        }
    }
}
