//! A leak report, from the definitions: what reaches what in the model's ledger.

use super::Oracle;
use crate::api::outcome::{Answer, Leak};
use poolproof_model::Id;

/// For each object, those that are one link away.
struct Links(Vec<Vec<Id>>);

impl Links {
    /// For each object, whether one link or more lead to it from one of `starts`.
    fn reach(&self, starts: impl IntoIterator<Item = Id>) -> Vec<bool> {
        let mut reached = vec![false; self.0.len()];
        let mut waiting: Vec<Id> = starts.into_iter().collect();
        while let Some(id) = waiting.pop() {
            let next = self.0[at(id)].iter();
            waiting.extend(next.filter(|&&it| !std::mem::replace(&mut reached[at(it)], true)));
        }
        reached
    }
}

fn at(id: Id) -> usize {
    id.0 as usize
}

impl Oracle {
    /// Where several leaks reach an object, which of them it hangs from is left open.
    pub(super) fn leak_report(&self) -> Answer {
        let size = self.model.objects().len();
        let (mut down, mut up) = (Links(vec![vec![]; size]), Links(vec![vec![]; size]));
        for id in self.alive() {
            let owners = self.holders(id).filter_map(|holder| holder.owner());
            for owner in owners.filter(|&owner| self.is_alive(owner)) {
                down.0[at(owner)].push(id);
                up.0[at(id)].push(owner);
            }
        }
        let tops = |leaks: &[(Leak, Vec<Id>)]| -> Vec<Id> {
            leaks.iter().flat_map(|(_, objects)| objects).copied().collect()
        };

        let mut leaks = self.roots();
        leaks.extend(self.cycles(&down, &up));
        let mut explained = down.reach(tops(&leaks));
        tops(&leaks).into_iter().for_each(|id| explained[at(id)] = true);
        let kept = self.live_handles().filter(|&id| self.is_alive(id) && !explained[at(id)]);
        leaks.extend(kept.map(|id| (Leak::Handle, vec![id])));
        leaks.sort_unstable();
        leaks.dedup();

        let mut hangs = down.reach(tops(&leaks));
        tops(&leaks).into_iter().for_each(|id| hangs[at(id)] = false);
        let hanging = self.alive().filter(|&id| hangs[at(id)]).collect();
        Answer::Leaks { leaks, hanging, is_empty: self.alive().next().is_none() }
    }

    /// The objects with references that neither a holder nor a handle has.
    fn roots(&self) -> Vec<(Leak, Vec<Id>)> {
        let mut handles = vec![0; self.model.objects().len()];
        self.live_handles().chain(self.dropped.iter().copied()).for_each(|id| handles[at(id)] += 1);
        let root = |id: Id| {
            let explained = self.holders(id).count() as u32 + handles[at(id)];
            let rest = self.model.count(id).saturating_sub(explained);
            (rest > 0).then(|| (Leak::Root(rest), vec![id]))
        };
        self.alive().filter_map(root).collect()
    }

    /// The groups of objects that all reach each other.
    fn cycles(&self, down: &Links, up: &Links) -> Vec<(Leak, Vec<Id>)> {
        let (mut cycles, mut grouped) = (Vec::new(), vec![false; down.0.len()]);
        for id in self.alive().filter(|&id| !down.0[at(id)].is_empty()) {
            if !grouped[at(id)] && up.reach([id])[at(id)] {
                let (below, above) = (down.reach([id]), up.reach([id]));
                let group: Vec<Id> =
                    self.alive().filter(|&it| below[at(it)] && above[at(it)]).collect();
                group.iter().for_each(|&it| grouped[at(it)] = true);
                cycles.push((Leak::Cycle, group));
            }
        }
        cycles
    }

    fn live_handles(&self) -> impl Iterator<Item = Id> {
        self.handles.values().chain(self.data.values().flat_map(|data| &data.handles)).copied()
    }
}
