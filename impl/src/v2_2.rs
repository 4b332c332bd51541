//! How 2.2 drains its pools: newest entry first, and outermost pool first at shutdown.

use crate::runtime::Runtime;
use crate::store::{Owner, V2_2Entry};

impl<T> Runtime<T> {
    pub(crate) fn drain_v2_2(&mut self) {
        let mark = self.current_mark();
        self.v2_2.begin_drain();
        while let Some(entry) = self.v2_2.pop(mark) {
            self.release_entry(entry);
        }
        self.v2_2.end_drain();
    }

    /// `shutdown.order`
    pub(crate) fn shut_down_v2_2(&mut self) {
        let innermost = self.current_mark();
        self.v2_2.unchain_below(innermost);
        let mut start = 0;
        for pool in 0..self.marks.len() {
            let end = self.marks[pool];
            for position in (start..end).rev() {
                let entry = self.v2_2.take(position);
                self.release_entry(entry);
            }
            start = end;
        }
        self.drain_v2_2();
        self.v2_2.clear();
        self.marks.clear();
    }

    fn release_entry(&mut self, entry: V2_2Entry) {
        match entry {
            V2_2Entry::Object { index, .. } => self.release_fully(index, Owner::Holder),
            V2_2Entry::ChildList(node) => self.v2_2.forget_child_list(node),
            V2_2Entry::Orphans(children) => {
                for child in children {
                    self.release_fully(child, Owner::Holder);
                }
            }
            V2_2Entry::Blank => {}
        }
    }
}
