//! The shipped source as a `Pool`, which is how anyone else's pool is tested.

use crate::primitives;
use crate::shipped::{Fault, Lane, PoolStack, Retained, Shared, SharedPool};
use poolproof_harness::Rule;
use poolproof_harness::threads::{Ability, Payload, Pool};
use std::cell::RefCell;
use std::rc::Rc;

/// Is asked for nothing but retains and releases.
pub type OnlyCounts = Shipped<true, false>;

/// Gives each reference a handle of its own, so that the last one may end the object. Programs with
/// mistakes keep a handle to the end, and would only grow tenfold by this.
pub type OwnHandles = Shipped<false, true>;

pub struct Shipped<const ONLY_COUNTS: bool = false, const OWN_HANDLES: bool = false> {
    pool: SharedPool<Payload>,
    lane: Lane<Payload>,
    threads: Vec<Thread>,
}

#[derive(Default)]
struct Thread {
    pools: RefCell<Rc<PoolStack<Payload>>>,
    retained: RefCell<Vec<Retained<Payload>>>,
}

impl<const ONLY_COUNTS: bool, const OWN_HANDLES: bool> Shipped<ONLY_COUNTS, OWN_HANDLES> {
    fn pools(&self, thread: usize) -> Rc<PoolStack<Payload>> {
        Rc::clone(&self.threads[thread].pools.borrow())
    }
}

impl<const ONLY_COUNTS: bool, const OWN_HANDLES: bool> Pool for Shipped<ONLY_COUNTS, OWN_HANDLES> {
    /// Loom does not see the `Rc`, so an alias adds nothing to the search.
    type Ref = Rc<Shared<Payload>>;

    const ABILITIES: &[Ability] = if ONLY_COUNTS {
        &[Ability::Faults]
    } else {
        &[
            Ability::SharedPool,
            Ability::Lanes,
            Ability::LocalPools,
            Ability::Use,
            Ability::Hold,
            Ability::Reentry,
            Ability::Faults,
        ]
    };

    const MAX_COUNT: u32 = primitives::MAX_COUNT;

    fn new(threads: usize) -> Self {
        let pool = SharedPool::new();
        let threads = (0..threads).map(|_| Thread::default()).collect();
        Shipped { lane: pool.lane(), pool, threads }
    }

    fn create(&self, payload: Payload) -> Self::Ref {
        Rc::new(Shared::new(payload))
    }

    fn retain(&self, object: &Self::Ref) -> Result<Self::Ref, Rule> {
        object.retain().map_err(rule)?;
        Ok(if OWN_HANDLES { Rc::new(Shared::clone(object)) } else { Rc::clone(object) })
    }

    fn release(&self, object: Self::Ref) -> Result<(), Rule> {
        object.release().map_err(rule)
    }

    fn autorelease(&self, object: Self::Ref, lane: usize) -> Result<(), Rule> {
        match lane {
            0 => self.pool.autorelease(&object).map_err(rule),
            _ => self.lane.autorelease(&object).map_err(rule),
        }
    }

    fn drain(&self) -> Result<usize, Rule> {
        self.pool.drain().map_err(rule)
    }

    fn autorelease_local(&self, thread: usize, object: Self::Ref) -> Result<(), Rule> {
        self.pools(thread).autorelease(&object).map_err(rule)
    }

    fn drain_local(&self, thread: usize) -> Result<usize, Rule> {
        self.pools(thread).drain().map_err(rule)
    }

    fn exit(&self, thread: usize) {
        drop(self.threads[thread].pools.take());
    }

    fn with(&self, object: &Self::Ref, access: fn(&mut Payload) -> usize) -> Result<usize, Rule> {
        object.with(access).map_err(rule)
    }

    fn hold(&self, thread: usize, object: &Self::Ref) -> Result<(), Rule> {
        let held = object.hold().map_err(rule)?;
        self.threads[thread].retained.borrow_mut().push(held);
        Ok(())
    }

    fn let_go(&self, thread: usize) -> Result<(), Rule> {
        let newest = self.threads[thread].retained.borrow_mut().pop();
        newest.map_or(Ok(()), Retained::release).map_err(rule)
    }

    fn alias(&self, object: &Self::Ref) -> Self::Ref {
        Rc::clone(object)
    }

    fn count(&self, object: &Self::Ref) -> u32 {
        object.count()
    }
}

fn rule(fault: Fault) -> Rule {
    *Rule::ALL.iter().find(|rule| rule.id() == fault.rule()).unwrap()
}
