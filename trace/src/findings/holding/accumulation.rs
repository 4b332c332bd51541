//! Whether the open references of one line have built up over the run, or are just those of now.

use super::{Holdings, Reference};
use rustc_hash::{FxHashMap, FxHashSet};

/// When some references that are all still open were taken.
pub struct Accumulation {
    pub references: u64,
    /// In how many visits of one scene.
    pub visits: usize,
    /// The same, if a return from a pushed scene is no new visit.
    pub fresh_visits: usize,
    /// Over how many frames, within one visit.
    pub frames: u32,
    /// Whether the oldest is far older than any object that got this reference back. In a queue or a
    /// ring it is not.
    pub is_overdue: bool,
}

impl Holdings<'_> {
    pub fn accumulation<'r>(
        &self,
        references: impl Iterator<Item = &'r Reference>,
    ) -> Accumulation {
        let analysis = self.analysis;
        let changes = &analysis.ledger.scene_changes;
        let visit_at = |event| changes.partition_point(|change| change.moment.event <= event);
        let mut frames = FxHashMap::<usize, (u32, u32)>::default();
        let mut spanned = FxHashSet::default();
        let (mut total, mut is_overdue) = (0, false);
        for reference in references {
            let (item, taken) = (self.item(reference), self.taken(reference));
            let (first, last) = (visit_at(taken.first.event), visit_at(taken.last.event));
            // Of a line that also gives references back, only the latest call is surely open.
            let is_all_open = item.open == item.line.times && item.open >= 3;
            let since = if is_all_open { taken.first } else { taken.last };
            if is_all_open {
                spanned.insert((first, last));
            }
            let start = if first == last { since.frame } else { taken.last.frame };
            let known = frames.entry(last).or_insert((start, start));
            *known = (known.0.min(start), known.1.max(taken.last.frame));
            total += u64::from(reference.lost.max(1));
            let longest = analysis.norms.returned(item).map(|others| u64::from(others.longest));
            let age = u64::from(self.ledger.now.frame - since.frame);
            is_overdue |= longest.is_none_or(|longest| 2 * age > 3 * longest + 2);
        }
        let mut visits: FxHashSet<usize> = frames.keys().copied().collect();
        visits.extend(spanned.into_iter().flat_map(|(first, last)| first..=last));
        let mut by_scene = FxHashMap::<_, Vec<u64>>::default();
        for change in visits.into_iter().filter_map(|visit| changes.get(visit.checked_sub(1)?)) {
            by_scene.entry(analysis.scene_of(change)).or_default().push(change.scene);
        }
        Accumulation {
            references: total,
            visits: by_scene.values().map(Vec::len).max().unwrap_or(0),
            fresh_visits: by_scene
                .values()
                .map(|it| FxHashSet::from_iter(it).len())
                .max()
                .unwrap_or(0),
            frames: frames.values().map(|(first, last)| last - first).max().unwrap_or(0),
            is_overdue,
        }
    }
}
