//! Evaluating `expect` lines against the model.

use super::finding::{Finding, Level};
use crate::program::{Id, LONG_LIST, Model, Rule, all_ids, destroyed, faults, list};
use crate::source::scenario::{Expectation, Names};
use std::collections::HashSet;

pub(crate) struct Observed<'a> {
    pub(crate) model: &'a Model,
    pub(crate) names: &'a Names<'a>,
    /// How many objects are alive.
    pub(crate) alive: usize,
}

impl Observed<'_> {
    /// The cost is that of the line, not of the scene.
    pub(crate) fn meets(&self, expectation: &Expectation) -> bool {
        let Observed { model, names, alive } = *self;
        match expectation {
            Expectation::Count(name, count) => model.count(names.object(*name)) == *count,
            Expectation::Live(listed) => {
                let objects = names.listed(listed.iter().map(|&(name, _)| name));
                let counts =
                    objects.into_iter().map(|object| object.map_or(0, |id| model.count(id)));
                listed.len() == alive && counts.eq(listed.iter().map(|&(_, count)| count))
            }
            Expectation::Destroyed(listed) => {
                // Objects of one name cannot be told apart in the list, so their order is free.
                let wanted: HashSet<_> = names.listed(listed.iter().copied()).into_iter().collect();
                let actual = || destroyed(model.events());
                actual().map(|object| names.origin(object)).eq(listed.iter().copied())
                    && actual().all(|object| wanted.contains(&Some(object)))
            }
            Expectation::Fault(rule) => self.first_fault() == Some(*rule),
            // This one is about the whole scenario, and is settled at its end.
            Expectation::Warning(_) => true,
        }
    }

    pub(crate) fn failure(&self, expectation: &Expectation, line: u32) -> Finding {
        let Observed { model, names, .. } = *self;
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
