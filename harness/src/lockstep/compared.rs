//! How much a comparison covered.

use std::fmt;

/// How much of a program was compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compared {
    /// The operations that the subject was sent, and on which it agreed.
    pub operations: usize,
    /// The rest: the first that is beyond the subject's [`Abilities`](crate::Abilities), and all
    /// after it.
    pub withheld: usize,
    /// How many objects the operations that were sent destroyed.
    pub destructions: usize,
    aspects: [bool; Aspect::ALL.len()],
}

/// A part of the state that is compared only if the subject can give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// [`Subject::parent_of`](crate::Subject::parent_of)
    Parents,
    /// [`Subject::children_of`](crate::Subject::children_of)
    ChildOrder,
    /// [`Subject::pool_depth`](crate::Subject::pool_depth)
    PoolDepth,
    /// [`Subject::holder_count`](crate::Subject::holder_count)
    Holders,
}

impl Aspect {
    /// Every aspect.
    pub const ALL: &[Aspect] = &[Self::Parents, Self::ChildOrder, Self::PoolDepth, Self::Holders];
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Aspect::Parents => "parent links",
            Aspect::ChildOrder => "child order",
            Aspect::PoolDepth => "pool depth",
            Aspect::Holders => "holder counts",
        })
    }
}

impl Compared {
    /// Whether the subject gave `aspect` when there was something to tell: a parent, two children, a
    /// nested pool or a holder.
    pub fn covers(&self, aspect: Aspect) -> bool {
        self.aspects[aspect as usize]
    }

    pub(super) fn note_if(&mut self, telling: bool, aspect: Aspect) {
        self.aspects[aspect as usize] |= telling;
    }
}
