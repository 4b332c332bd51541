//! The first steps at which the rule sets differ.

use crate::program::{
    Event, Fault, Id, Model, Op, Rule, RuleSet, Rules, destroyed, faults, involved, list,
    one_row_from,
};
use crate::source::scenario::{Cursor, Names, Scenario};
use std::collections::BTreeMap;
use std::ops::Range;

/// The most steps that a comparison lists.
const MOST_STEPS: usize = 60;

/// One scenario under every rule set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// How many steps the scenario has.
    pub length: usize,
    /// All of them or, of a long scenario, those round each parting.
    pub steps: Vec<Step>,
    /// For each pair of rule sets that differ, the first step at which they do. Earliest first.
    pub partings: Vec<Parting>,
}

/// One operation, and its result under each rule set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// Its position, counted from 0.
    pub position: usize,
    /// Its line.
    pub line: u32,
    /// The statement.
    pub statement: String,
    /// Its faults, deaths, lost references and changed counts, in the order of [`RuleSet::ALL`].
    pub results: Vec<Vec<String>>,
}

/// The first step at which two rule sets differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parting {
    /// The two, the older first.
    pub between: (RuleSet, RuleSet),
    /// Whether this is the first difference in faults, after an earlier one of another kind.
    pub only_faults: bool,
    /// The step's position, counted from 0.
    pub position: usize,
    /// Its line.
    pub line: u32,
    /// The rules behind the difference.
    pub rules: Vec<Rule>,
}

/// What can be seen of one operation.
#[derive(PartialEq, Eq)]
struct Outcome {
    faults: Vec<Fault>,
    destroyed: Vec<Id>,
    lost: Vec<Id>,
    changed: BTreeMap<Id, u32>,
}

struct Runner {
    model: Model,
    counts: Vec<u32>,
}

impl Runner {
    fn new(rules: Rules) -> Runner {
        Runner { model: Model::new(rules), counts: Vec::new() }
    }

    fn apply(&mut self, op: Op) -> Outcome {
        self.model.apply(op);
        self.counts.resize(self.model.objects().len(), 0);
        let events = self.model.events();
        let changed = involved(events).filter_map(|id| {
            let count = self.model.count(id);
            let before = std::mem::replace(&mut self.counts[id.0 as usize], count);
            (count != before && count > 0).then_some((id, count))
        });
        let changed = changed.collect();
        let lost = events
            .iter()
            .filter_map(|event| if let Event::Lost(id) = *event { Some(id) } else { None });
        Outcome {
            faults: faults(events).collect(),
            destroyed: destroyed(events).collect(),
            lost: lost.collect(),
            changed,
        }
    }
}

impl Outcome {
    fn describe(&self, names: &Names) -> Vec<String> {
        let named = |ids: &[Id]| list(ids.iter().map(|&id| names.numbered(id)), "");
        let faults = self.faults.iter().map(|&Fault(kind, object)| {
            let object = object.map(|id| format!("({})", names.numbered(id)));
            format!("{}{}", Rule::of_fault(kind), object.unwrap_or_default())
        });
        let counts =
            self.changed.iter().map(|(&id, count)| format!("{}={count}", names.numbered(id)));
        let parts = [
            ("fault ", list(faults, "")),
            ("destroys ", named(&self.destroyed)),
            ("loses ", named(&self.lost)),
            ("", list(counts, "")),
        ];
        parts
            .into_iter()
            .filter(|part| !part.1.is_empty())
            .map(|(verb, what)| format!("{verb}{what}"))
            .collect()
    }
}

/// Runs `scenario` on the model under every rule set. `engine` and `expect` lines play no part, and
/// a fault does not end the run.
pub fn side_by_side(scenario: &Scenario) -> Comparison {
    let ops = scenario.program(RuleSet::V3_5).ops;
    let rules = |rule_set| scenario.setup(rule_set).rules();
    let mut partings = Vec::new();
    for (at, &older) in RuleSet::ALL.iter().enumerate() {
        for &newer in &RuleSet::ALL[at + 1..] {
            let first =
                |only_faults| first_difference(&ops, rules(older), rules(newer), only_faults);
            let any = first(false);
            let later_fault = first(true).filter(|&position| Some(position) != any);
            for (only_faults, position) in [(false, any), (true, later_fault)] {
                let Some(position) = position else { continue };
                let rules =
                    rules_behind(&ops[..=position], rules(older), rules(newer), only_faults);
                partings.push(Parting {
                    between: (older, newer),
                    only_faults,
                    position,
                    line: 0,
                    rules,
                });
            }
        }
    }
    partings.sort_by_key(|parting| parting.position);

    let mut windows: Vec<Range<usize>> = match ops.len() {
        ..=MOST_STEPS => vec![0..MOST_STEPS; 1],
        _ => partings.iter().map(|p| p.position.saturating_sub(12)..p.position + 4).collect(),
    };
    windows.push(0..4);
    let end = windows.iter().map(|window| window.end).max().unwrap_or(0);
    let mut runners: Vec<_> =
        RuleSet::ALL.iter().map(|&rule_set| Runner::new(rules(rule_set))).collect();
    let (mut cursor, mut steps) = (Cursor::new(scenario), Vec::new());
    for position in 0..end {
        let Some((line, op)) = cursor.next_op() else { break };
        let outcomes: Vec<_> = runners.iter_mut().map(|runner| runner.apply(op)).collect();
        partings
            .iter_mut()
            .filter(|parting| parting.position == position)
            .for_each(|p| p.line = line);
        if windows.iter().any(|window| window.contains(&position)) {
            let results = outcomes.iter().map(|outcome| outcome.describe(&cursor.names)).collect();
            steps.push(Step { position, line, statement: cursor.names.spell(op), results });
        }
    }
    Comparison { length: ops.len(), steps, partings }
}

fn first_difference(ops: &[Op], one: Rules, other: Rules, only_faults: bool) -> Option<usize> {
    let (mut one, mut other) = (Runner::new(one), Runner::new(other));
    ops.iter().position(|&op| {
        let (one, other) = (one.apply(op), other.apply(op));
        if only_faults { one.faults != other.faults } else { one != other }
    })
}

/// The rows that alone turn one result into the other or, failing that, those that change either.
fn rules_behind(ops: &[Op], one: Rules, other: Rules, only_faults: bool) -> Vec<Rule> {
    let (mut decisive, mut contributing) = (Vec::new(), Vec::new());
    for (base, target) in [(one, other), (other, one)] {
        for (rule, mixed) in one_row_from(base, target) {
            if first_difference(ops, base, mixed, only_faults).is_some() {
                contributing.push(rule);
                if first_difference(ops, mixed, target, only_faults).is_none() {
                    decisive.push(rule);
                }
            }
        }
    }
    let mut rules = if decisive.is_empty() { contributing } else { decisive };
    rules.sort();
    rules.dedup();
    rules
}
