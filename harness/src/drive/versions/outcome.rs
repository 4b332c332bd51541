//! What can be seen of one operation.

use crate::program::{Event, Fault, Id, Model, Op, Rule, Rules, destroyed, faults, involved, list};
use crate::source::scenario::Names;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Outcome {
    pub(super) faults: Vec<Fault>,
    destroyed: Vec<Id>,
    lost: Vec<Id>,
    /// The new counts of the survivors, by id.
    changed: Vec<(Id, u32)>,
}

/// A model, and its counts before the latest operation.
pub(super) struct Runner {
    model: Model,
    counts: Vec<u32>,
}

impl Runner {
    pub(super) fn new(rules: Rules) -> Runner {
        Runner { model: Model::new(rules), counts: Vec::new() }
    }

    pub(super) fn apply(&mut self, op: Op) -> Outcome {
        self.model.apply(op);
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
        Outcome {
            faults: faults(events).collect(),
            destroyed: destroyed(events).collect(),
            lost: events.iter().filter_map(lost).collect(),
            changed,
        }
    }
}

impl Outcome {
    pub(super) fn describe(&self, names: &Names) -> Vec<String> {
        let named = |ids: &[Id]| list(ids.iter().map(|&id| names.numbered(id)), "");
        let faults = self.faults.iter().map(|&Fault(kind, object)| {
            let object = object.map(|id| format!("({})", names.numbered(id)));
            format!("{}{}", Rule::of_fault(kind), object.unwrap_or_default())
        });
        let counts =
            self.changed.iter().map(|&(id, count)| format!("{}={count}", names.numbered(id)));
        let parts = [
            ("fault ", list(faults, "")),
            ("destroys ", named(&self.destroyed)),
            ("loses ", named(&self.lost)),
            ("", list(counts, "")),
        ];
        let present = parts.into_iter().filter(|(_, what)| !what.is_empty());
        present.map(|(verb, what)| format!("{verb}{what}")).collect()
    }
}
