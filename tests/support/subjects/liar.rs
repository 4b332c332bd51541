//! The runtime, with one lie.

use poolproof_harness::*;
use std::cell::Cell;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

/// What the subject gets wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lie {
    Count(Id),
    Holders(Id),
    /// It has a flag in place of a counter of holders.
    AtMostOneHolder,
    Parent(Id),
    Parentless(Id),
    Children(Id),
    Childless(Id),
    ChildrenReversed,
    NoNestedPool,
    /// It swaps the last two deaths.
    Deaths,
    Overlooks(FaultKind),
    Silence,
    Panic,
}

/// The runtime, but for `lie` while it has been sent a number of operations in `when`. It panics if
/// it is sent anything beyond its `abilities`.
pub struct Liar {
    pub inner: RuntimeSubject,
    pub abilities: Abilities,
    pub lie: Option<Lie>,
    pub when: RangeInclusive<usize>,
    /// Each operation counts it down, and the one that takes it to zero panics.
    pub fuse: Arc<AtomicI64>,
    /// The operations of this program so far. `finish` counts as one.
    pub sent: usize,
    pub foreseen: Vec<Op>,
    /// How many counts it has given.
    pub counts_given: Cell<usize>,
    /// How many children it has listed.
    pub children_listed: Cell<usize>,
}

impl Liar {
    pub fn honest() -> Liar {
        let inner = RuntimeSubject::default();
        Liar {
            abilities: inner.abilities(),
            inner,
            lie: None,
            when: 0..=usize::MAX,
            fuse: Arc::default(),
            sent: 0,
            foreseen: Vec::new(),
            counts_given: Cell::default(),
            children_listed: Cell::default(),
        }
    }

    pub fn honest_with(abilities: Abilities) -> Liar {
        Liar { abilities, ..Liar::honest() }
    }

    pub fn new(lie: Lie, when: RangeInclusive<usize>) -> Liar {
        Liar { when, ..Liar::always(lie) }
    }

    pub fn always(lie: Lie) -> Liar {
        Liar { lie: Some(lie), ..Liar::honest() }
    }

    fn tells(&self, lie: Lie) -> bool {
        self.lie == Some(lie) && self.when.contains(&self.sent)
    }

    fn answer(&self) -> Result<(), Failure> {
        if !self.tells(Lie::Silence) {
            return Ok(());
        }
        let mut failure = Failure::new("fell silent");
        failure.last_words = "oh".to_owned();
        Err(failure)
    }
}

impl Subject for Liar {
    fn start(&mut self, setup: Setup) -> Result<(), Failure> {
        self.sent = 0;
        self.answer().and_then(|()| self.inner.start(setup))
    }

    fn apply(&mut self, op: Op, seen: &mut Observation) -> Result<(), Failure> {
        self.sent += 1;
        assert_ne!(self.fuse.fetch_sub(1, Ordering::Relaxed), 1, "a passing failure");
        assert!(self.abilities.missing(op).is_none(), "sent {op:?}");
        self.inner.apply(op, seen)?;
        assert!(seen.faults.is_empty() || self.abilities.reports_faults, "sent a fault");
        seen.faults.retain(|fault| !self.tells(Lie::Overlooks(fault.0)));
        if self.tells(Lie::Deaths)
            && let [.., one, other] = &mut seen.destroyed[..]
        {
            std::mem::swap(one, other);
        }
        self.answer()
    }

    fn finish(&mut self) -> Result<(), Failure> {
        self.sent += 1;
        self.answer()
    }

    fn abilities(&self) -> Abilities {
        self.abilities.clone()
    }

    fn foresee(&mut self, ops: &mut dyn Iterator<Item = Op>) {
        self.foreseen = ops.collect();
    }

    fn count(&self, id: Id) -> u32 {
        assert!(!self.tells(Lie::Panic), "boom");
        self.counts_given.update(|given| given + 1);
        self.inner.count(id) + u32::from(self.tells(Lie::Count(id)))
    }

    fn holder_count(&self, id: Id) -> Option<u32> {
        let holders = self.inner.holder_count(id)? + u32::from(self.tells(Lie::Holders(id)));
        Some(if self.tells(Lie::AtMostOneHolder) { holders.min(1) } else { holders })
    }

    fn parent_of(&self, id: Id) -> Option<Option<Id>> {
        if self.tells(Lie::Parentless(id)) {
            return Some(None);
        }
        if self.tells(Lie::Parent(id)) { Some(Some(id)) } else { self.inner.parent_of(id) }
    }

    fn children_of(&self, id: Id) -> Option<Vec<Id>> {
        if self.tells(Lie::Childless(id)) {
            return Some(Vec::new());
        }
        if self.tells(Lie::Children(id)) {
            return Some(vec![id]);
        }
        let mut children = self.inner.children_of(id)?;
        self.children_listed.update(|listed| listed + children.len());
        if self.tells(Lie::ChildrenReversed) {
            children.reverse();
        }
        Some(children)
    }

    fn pool_depth(&self) -> Option<u32> {
        if self.tells(Lie::NoNestedPool) { Some(0) } else { self.inner.pool_depth() }
    }
}
