//! How 2.2 drains its pools: newest entry first, and outermost pool first at shutdown.

use crate::runtime::Runtime;
use crate::store::{LegacyEntry, Owner};

impl<T> Runtime<T> {
    pub(crate) fn drain_legacy(&mut self) {
        let mark = self.current_mark();
        self.legacy.begin_drain();
        while let Some(entry) = self.legacy.pop(mark) {
            self.release_entry(entry);
        }
        self.legacy.end_drain();
    }

    /// `shutdown.order`
    pub(crate) fn shut_down_legacy(&mut self) {
        let innermost = self.current_mark();
        self.legacy.unchain_below(innermost);
        let mut start = 0;
        for pool in 0..self.marks.len() {
            let end = self.marks[pool];
            for position in (start..end).rev() {
                let entry = self.legacy.take(position);
                self.release_entry(entry);
            }
            start = end;
        }
        self.drain_legacy();
        self.legacy.clear();
        self.marks.clear();
    }

    fn release_entry(&mut self, entry: LegacyEntry) {
        match entry {
            LegacyEntry::Object { index, .. } => self.release_fully(index, Owner::Holder),
            LegacyEntry::ChildList(node) => self.legacy.forget_child_list(node),
            LegacyEntry::Orphans(children) => {
                for child in children {
                    self.release_fully(child, Owner::Holder);
                }
            }
            LegacyEntry::Blank => {}
        }
    }
}
