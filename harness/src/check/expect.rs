//! Evaluating `expect` lines against the model.

use super::{Finding, Level};
use crate::lockstep::{all_ids, destroyed, faults};
use crate::scenario::{Expectation, Names};
use crate::text::{LONG_LIST, list};
use crate::{Id, Model, Rule};
use std::collections::HashMap;

pub(super) struct State<'a> {
    pub(super) model: &'a Model,
    pub(super) names: &'a Names<'a>,
    /// How many objects are alive.
    pub(super) alive: usize,
}

impl State<'_> {
    /// The cost is that of the line, not of the scene.
    pub(super) fn meets(&self, expectation: &Expectation) -> bool {
        let State { model, names, alive } = *self;
        match expectation {
            Expectation::Count(name, count) => model.count(names.object(*name)) == *count,
            Expectation::Live(listed) => {
                let mut times = Times::default();
                listed.len() == alive
                    && listed.iter().all(|&(name, count)| {
                        times.add(name) == 1 && model.count(names.object(name)) == count
                    })
            }
            Expectation::Destroyed(listed) => {
                // A name that is listed k times stands for the latest k objects that had it.
                let mut times = Times::default();
                listed.iter().for_each(|&name| _ = times.add(name));
                let mut actual = destroyed(model.events()).map(|object| names.origin(object));
                let mut next_is = |name| {
                    actual.next().is_some_and(|(its, age)| its == name && age < times.0[&name])
                };
                listed.iter().all(|&name| next_is(name)) && actual.next().is_none()
            }
            Expectation::Fault(rule) => self.first_fault() == Some(*rule),
            // This one is about the whole scenario, and is settled at its end.
            Expectation::Warning(_) => true,
        }
    }

    pub(super) fn failure(&self, expectation: &Expectation, line: u32) -> Finding {
        let State { model, names, .. } = *self;
        let with_count = |name: &str, count| format!("{name}={count}");
        let (mut rule, mut about) = (None, Vec::new());
        let message = match expectation {
            Expectation::Count(name, count) => {
                about.push(*name);
                let actual = model.count(names.object(*name));
                format!(
                    "expected `{}` to have count {count}, but it has {actual}",
                    names.word(*name)
                )
            }
            Expectation::Live(listed) => {
                let wrong = |&&(name, count): &&(Id, u32)| model.count(names.object(name)) != count;
                about.extend(listed.iter().filter(wrong).map(|&(name, _)| name));
                let wanted =
                    listed.iter().map(|&(name, count)| with_count(names.word(name), count));
                let live = all_ids(model).filter(|&id| model.count(id) > 0).take(LONG_LIST);
                let live = live.map(|id| with_count(&names.numbered(id), model.count(id)));
                let unshown =
                    std::iter::repeat_n(String::new(), self.alive.saturating_sub(LONG_LIST));
                let (wanted, live) =
                    (list(wanted, "nothing"), list(live.chain(unshown), "nothing"));
                format!("expected {wanted} to be alive, but found {live}")
            }
            Expectation::Destroyed(listed) => {
                about.extend(listed);
                let wanted =
                    list(listed.iter().map(|&name| names.word(name).to_owned()), "nothing");
                let actual =
                    list(destroyed(model.events()).map(|id| names.numbered(id)), "nothing");
                format!(
                    "expected the operation above to destroy {wanted}, but it destroyed {actual}"
                )
            }
            Expectation::Fault(wanted) | Expectation::Warning(wanted) => {
                rule = Some(*wanted);
                match self.first_fault() {
                    Some(actual) => {
                        format!("expected the fault `{wanted}`, but the first was `{actual}`")
                    }
                    None => {
                        format!("expected the fault `{wanted}`, but the operation above had none")
                    }
                }
            }
        };
        let objects = about.into_iter().map(|name| names.word(name).to_owned()).collect();
        Finding { objects, ..Finding::new(Level::Expectation, rule, line, message) }
    }

    fn first_fault(&self) -> Option<Rule> {
        faults(self.model.events()).next().map(|fault| Rule::of_fault(fault.0))
    }
}

/// How often each name is listed.
#[derive(Default)]
struct Times(HashMap<Id, u32>);

impl Times {
    fn add(&mut self, name: Id) -> u32 {
        *self.0.entry(name).and_modify(|times| *times += 1).or_insert(1)
    }
}
