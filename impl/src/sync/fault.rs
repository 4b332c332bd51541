//! The rules that a caller can break.

use std::fmt;

/// A broken rule. The call was refused, or the object was spared; nothing dangles.
///
/// ```
/// use poolproof_runtime::sync::{Fault, PoolStack};
///
/// let pools = PoolStack::new();
/// let fault = pools.create("sprite").release().unwrap_err();
/// assert_eq!((fault, fault.rule()), (Fault::Held, "destroy.held"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// The object's destruction has begun.
    Dead,
    /// The object would be destroyed while a pool or a [`Retained`](super::Retained) holds it, so
    /// it was released once too often. It stays alive with count 1.
    Held,
    /// The object would have more than 2³² − 1 references, or more than 2³¹ − 1 holders.
    Overflow,
    /// There is no nested pool to pop.
    Underflow,
}

impl Fault {
    /// The id of the rule in SPEC.md.
    pub fn rule(self) -> &'static str {
        match self {
            Fault::Dead => "object.dead",
            Fault::Held => "destroy.held",
            Fault::Overflow => "count.overflow",
            Fault::Underflow => "pool.underflow",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meaning = match self {
            Fault::Dead => "the object's destruction has begun",
            Fault::Held => "the object would be destroyed while something holds it",
            Fault::Overflow => "the count would pass its maximum",
            Fault::Underflow => "no nested pool is open",
        };
        write!(f, "{}: {meaning}", self.rule())
    }
}

impl std::error::Error for Fault {}
