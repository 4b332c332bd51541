//! The runtime's side: plain ids, with every result checked.

use crate::workloads::{Payload, Side};
use poolproof_runtime::{Id, Runtime};

impl Side for Runtime<Payload> {
    type Root = Id;
    type Child = Id;

    #[inline]
    fn create(&mut self, payload: Payload) {
        Runtime::create(self, payload);
    }

    fn new_root(&mut self, payload: Payload) -> Id {
        self.alloc(payload)
    }

    #[inline]
    fn add_group(&mut self, root: &Id, group: Payload, leaves: impl Iterator<Item = Payload>) {
        let group = self.add(root, group);
        for leaf in leaves {
            self.add(&group, leaf);
        }
    }

    #[inline(always)]
    fn add(&mut self, root: &Id, payload: Payload) -> Id {
        let child = Runtime::create(self, payload);
        self.add_child(*root, child).unwrap();
        child
    }

    #[inline]
    fn remove(&mut self, root: &Id, child: Id) {
        self.remove_child(*root, child).unwrap();
    }

    fn release(&mut self, root: Id) {
        Runtime::release(self, root).unwrap();
    }

    fn frame(&mut self) {
        Runtime::frame(self).unwrap();
    }
}
