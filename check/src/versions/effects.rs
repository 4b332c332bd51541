//! What can be seen of one operation.

use crate::incident::Incident;
use crate::watcher::Watcher;
use poolproof_harness::program::{
    Callback, Event, Fault, Id, Keyword, Model, Op, Rule, RuleSet, Rules, destroyed, faults,
    involved, list,
};
use poolproof_harness::scenario::Names;

/// An operation in its place.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub(super) op: Op,
    pub(super) line: u32,
    pub(super) is_last: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Warning {
    pub(super) rule: Rule,
    pub(super) line: u32,
    object: Option<Id>,
}

impl Warning {
    fn of(incident: &Incident) -> Warning {
        Warning { rule: incident.rule(), line: incident.line, object: incident.object() }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Effects {
    pub(super) faults: Vec<Fault>,
    pub(super) warnings: Vec<Warning>,
    /// Those that the end of the scenario earns, if this is its last operation.
    pub(super) closing_warnings: Vec<Warning>,
    /// The callbacks whose lines ran, in order, but for destructors.
    called: Vec<(Keyword, Id)>,
    destroyed: Vec<Id>,
    lost: Vec<Id>,
    /// The new counts of the survivors, by id.
    changed: Vec<(Id, u32)>,
}

/// A model, and its counts before the latest operation.
pub(super) struct Runner {
    model: Model,
    watcher: Watcher,
    counts: Vec<u32>,
}

impl Runner {
    pub(super) fn new(rules: Rules) -> Runner {
        // `pool.open` excuses the start-up pool where the frame closes it, so it goes with that row.
        let rule_set = if rules.frame_pops { RuleSet::V2_2 } else { RuleSet::V3_5 };
        Runner { model: Model::new(rules), watcher: Watcher::new(rule_set), counts: Vec::new() }
    }

    pub(super) fn apply(&mut self, Placed { op, line, is_last }: Placed) -> Effects {
        let mut warnings = Vec::new();
        self.watcher.anticipate(op, line, &self.model, |it| warnings.push(Warning::of(&it)));
        self.model.apply(op);
        self.watcher.observe(op, line, &self.model, |incident| {
            if !incident.is_fault() {
                warnings.push(Warning::of(&incident));
            }
        });
        let mut closing_warnings = Vec::new();
        if is_last {
            self.watcher
                .finish(&self.model, |incident| closing_warnings.push(Warning::of(&incident)));
        }
        self.counts.resize(self.model.objects().len(), 0);
        let events = self.model.events();
        let mut changed = Vec::new();
        for id in involved(events) {
            let count = self.model.count(id);
            let before = std::mem::replace(&mut self.counts[id.0 as usize], count);
            if count != before && count > 0 {
                changed.push((id, count));
            }
        }
        changed.sort_unstable();
        let lost = |event: &Event| if let Event::Lost(id) = *event { Some(id) } else { None };
        Effects {
            faults: faults(events).collect(),
            warnings,
            closing_warnings,
            called: called(&self.model),
            destroyed: destroyed(events).collect(),
            lost: events.iter().filter_map(lost).collect(),
            changed,
        }
    }
}

fn called(model: &Model) -> Vec<(Keyword, Id)> {
    let mut called = Vec::new();
    for event in model.events() {
        if let Event::Line(owner, index) = *event {
            let (callback, _) = model.object(owner).lines[index];
            if callback != Callback::Destroy {
                called.push((Keyword::of_callback(callback), owner));
            }
        }
    }
    called.dedup();
    called
}

impl Effects {
    pub(super) fn describe(&self, names: &Names) -> Vec<String> {
        let named = |ids: &[Id]| list(ids.iter().map(|&id| names.numbered(id)), "");
        let cited = |rule: Rule, object: Option<Id>| match object {
            Some(id) => format!("{rule}({})", names.numbered(id)),
            None => rule.to_string(),
        };
        let faults = self.faults.iter().map(|&Fault(kind, id)| cited(Rule::of_fault(kind), id));
        let warnings = |all: &[Warning]| list(all.iter().map(|it| cited(it.rule, it.object)), "");
        let counts =
            self.changed.iter().map(|&(id, count)| format!("{}={count}", names.numbered(id)));
        let called = self.called.iter().map(|&(on, id)| format!("{on}({})", names.numbered(id)));
        let parts = [
            ("runs ", list(called, "")),
            ("fault ", list(faults, "")),
            ("destroys ", named(&self.destroyed)),
            ("loses ", named(&self.lost)),
            ("", list(counts, "")),
            ("warning ", warnings(&self.warnings)),
            ("ends with warning ", warnings(&self.closing_warnings)),
        ];
        let present = parts.into_iter().filter(|(_, what)| !what.is_empty());
        present.map(|(verb, what)| format!("{verb}{what}")).collect()
    }
}
