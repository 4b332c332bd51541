//! An object's account and its story, as a finding shows them.

use super::analysis::Analysis;
use crate::format::FrameId;
use crate::ledger::{End, Shape};
use crate::pairing::{Item, Pairing};
use crate::report::{Call, Entry, StoryStep};
use indexmap::IndexMap;

/// An account shows this many entries that balance, and this many that do not.
const ENTRIES: usize = 16;
/// A story tells this many calls without a partner.
const OPEN_STEPS: usize = 8;

impl Analysis<'_> {
    pub(super) fn account(&self, shape: &Shape, pairing: &Pairing) -> Vec<Entry> {
        let mut sums = IndexMap::<(Call, Option<FrameId>), (u64, u64)>::new();
        for item in &pairing.items {
            let line = item.site.line().filter(|_| item.line.call != Call::Drain);
            let (times, unmatched) = sums.entry((item.line.call, line)).or_default();
            *times += u64::from(item.line.times);
            *unmatched += u64::from(item.open);
        }
        if let End::Deleted { stack } = shape.end {
            let (site, _) = self.sites.beneath_destructors(stack, self.class(shape));
            sums.insert((Call::Delete, site.line()), (1, 0));
        }
        let mut shown = [0, 0];
        let mut entries = Vec::new();
        for ((call, line), (times, unmatched)) in sums {
            let shown = &mut shown[usize::from(unmatched > 0)];
            if *shown < ENTRIES {
                *shown += 1;
                entries.push(Entry { call, place: self.place(line), times, unmatched });
            }
        }
        entries
    }

    pub(super) fn step(&self, call: Call, line: Option<FrameId>) -> StoryStep {
        StoryStep { call, object: 0, other: None, place: self.place(line), by_holder: false }
    }

    /// The object's life and death, without the pairs that do not matter.
    pub(super) fn story(&self, shape: &Shape, pairing: &Pairing) -> Vec<StoryStep> {
        let told = worth_telling(shape, pairing);
        let mut steps: Vec<StoryStep> = Vec::new();
        let mut holders = 0;
        for (at, item) in pairing.items.iter().enumerate().filter(|(_, item)| !item.is_after_death)
        {
            if item.line.call == Call::Drain {
                steps.push(self.step(Call::Drain, None));
            } else if told.contains(&at) {
                let is_erase = !item.is_own() && item.line.call == Call::Release && holders > 0;
                let is_insert = item.is_holders() || at == 0 && is_made_by_its_holder(pairing);
                holders += i32::from(is_insert) - i32::from(is_erase);
                let by_holder = is_insert || is_erase;
                steps.push(StoryStep { by_holder, ..self.step(item.line.call, item.site.line()) });
            }
        }
        steps.dedup_by(|a, b| a.call == Call::Drain && b.call == Call::Drain);
        if let End::Deleted { stack } = shape.end {
            let (site, _) = self.sites.beneath_destructors(stack, self.class(shape));
            steps.push(self.step(Call::Delete, site.line()));
        }
        steps
    }
}

/// Whether a service of the engine made the object and kept it, as a cache does.
fn is_made_by_its_holder(pairing: &Pairing) -> bool {
    let is_holders_release = |item: &Item| !item.is_own() && item.line.call == Call::Release;
    let items = &pairing.items;
    pairing.pairs.iter().any(|pair| {
        pair.credit == 0 && !items[0].is_own() && is_holders_release(&items[pair.debit])
    })
}

/// The making, the calls that have no partner, and the reference that was the last to go.
fn worth_telling(shape: &Shape, pairing: &Pairing) -> Vec<usize> {
    let items = &pairing.items;
    let in_life = &items[..shape.lines_in_life().len()];
    let last = match shape.end {
        End::Released { by_drain: true, .. } => {
            in_life.iter().rposition(|item| item.line.call == Call::Autorelease)
        }
        End::Released { stack, .. } => {
            in_life.iter().position(|item| item.line.stack == stack && item.is_debit())
        }
        End::Alive | End::Deleted { .. } => None,
    };
    let is_open = |(_, item): &(usize, &Item)| item.open > 0;
    let mut told: Vec<usize> =
        items.iter().enumerate().filter(is_open).map(|(at, _)| at).take(OPEN_STEPS).collect();
    let pairs = &pairing.pairs;
    let first_pair = pairs.iter().find(|pair| pair.credit == 0);
    let last_pair = pairs.iter().rfind(|pair| Some(pair.debit) == last);
    let late_pair = pairs.iter().find(|pair| items[pair.debit].is_after_death);
    // Without the reference that took over from the maker's, the object would die too soon.
    let heir = first_pair
        .filter(|first| items[first.debit].line.call == Call::Release)
        .filter(|first| told.iter().all(|open| *open > first.debit))
        .and_then(|first| {
            let outlasting =
                pairs.iter().filter(|pair| pair.credit < first.debit && pair.debit > first.debit);
            outlasting.max_by_key(|pair| pair.debit)
        });
    for pair in [first_pair, heir, last_pair, late_pair].into_iter().flatten() {
        told.extend([pair.credit, pair.debit]);
    }
    told.push(0);
    told
}
