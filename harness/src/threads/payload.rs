//! What the objects of a generated program carry.

use std::cell::RefCell;
use std::rc::Weak;

/// Is told of each destructor.
pub(super) trait Witness {
    fn destroyed(&self, object: usize, uses: usize);
}

// Loom runs all its threads on one real thread. Kept here, this leaves `Payload` `Send` and `Sync`.
thread_local!(static WITNESS: RefCell<Option<Weak<dyn Witness>>> = const { RefCell::new(None) });

pub(super) fn set_witness(witness: Option<Weak<dyn Witness>>) {
    WITNESS.set(witness);
}

/// The contents of an object. Dropping it is the object's destructor, which may call the pool if
/// that has [`Ability::Reentry`](super::Ability::Reentry).
#[derive(Debug)]
pub struct Payload {
    object: usize,
    uses: usize,
}

impl Payload {
    pub(super) fn new(object: usize) -> Payload {
        Payload { object, uses: 0 }
    }

    /// Answers how many uses came before.
    pub(super) fn count_use(&mut self) -> usize {
        self.uses += 1;
        self.uses - 1
    }
}

impl Drop for Payload {
    fn drop(&mut self) {
        let witness = WITNESS.with_borrow(|witness| witness.as_ref()?.upgrade());
        // Calling loom while a failure unwinds would panic again, and abort.
        if let Some(witness) = witness.filter(|_| !std::thread::panicking()) {
            witness.destroyed(self.object, self.uses);
        }
    }
}
