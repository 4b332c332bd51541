//! What an operation did.

use crate::ledger::{Held, Holder};
use crate::op::{Id, Verb};

/// One thing that happened during an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A call was accepted. The number is the caller's balance for the object before it.
    Call(Verb, Id, i64),
    /// This object's destructor runs its line with this index. Its `Call` or `Fault` is next.
    Action(Id, usize),
    /// The drain of this pool began.
    Drain(u32),
    /// A holder took a reference.
    Took(Holder, Held),
    /// A holder released a reference.
    LetGo(Holder, Held),
    /// A pool entry for this object was dropped without a release.
    Dropped(Id),
    /// An autorelease of this object was lost.
    Lost(Id),
    /// This object's destruction began.
    Destroyed(Id),
    /// A call was refused, or an object was spared.
    Fault(Fault),
    /// An activity began. Only the [journal](crate::Model::journal) has this.
    Began(Activity),
    /// The innermost activity ended. Only the journal has this.
    Ended(Activity),
    /// The `Fault` that is next spared this object, and refused nothing. Only the journal has this.
    Spared(Id),
}

/// A part of an operation that causes events of its own. Activities nest, and the innermost is the
/// cause of whatever happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// The drain of the pool at this depth.
    Drain(u32),
    /// This object's destruction, from its death until the last of its children is released.
    Destruction(Id),
    /// The lines of this object's destructor, if it has any.
    Callback(Id),
}

/// A broken rule, and the object at risk: none for `pool.underflow`, the child for `tree.*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fault(pub FaultKind, pub Option<Id>);

/// The rules that can be broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// `object.dead`
    Dead,
    /// `destroy.held`
    Held,
    /// `destroy.busy`
    Busy,
    /// `tree.reparent`
    Reparent,
    /// `tree.cycle`
    Cycle,
    /// `pool.underflow`
    Underflow,
    /// `count.overflow`
    Overflow,
}

pub(crate) type Verdict = Result<(), Fault>;

impl Fault {
    pub(crate) fn on(object: Id, kind: FaultKind) -> Fault {
        Fault(kind, Some(object))
    }
}
