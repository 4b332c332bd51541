//! How users name objects.

use std::fmt;

/// The name of an object. It owns nothing, and it never reaches another object.
///
/// `id.stale`: it stops working when its object dies, and other runtimes refuse it. A slot that has
/// held 2³² − 1 objects is retired, so generations do not wrap. The one bound is that a process
/// makes fewer than 2⁶⁴ runtimes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    /// The generation above the index. One word, so that an id travels in two registers.
    key: u64,
    pub(super) runtime: u64,
}

impl Id {
    #[inline]
    pub(super) fn new(runtime: u64, index: u32, generation: u32) -> Id {
        Id { key: u64::from(generation) * (1 << 32) + u64::from(index), runtime }
    }

    #[inline]
    pub(crate) fn index(self) -> u32 {
        self.key as u32
    }

    #[inline]
    pub(super) fn generation(self) -> u32 {
        (self.key >> 32) as u32
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index(), self.generation())
    }
}
