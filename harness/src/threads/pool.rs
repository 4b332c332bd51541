//! What a pool implements to be tested.

use super::payload::Payload;
use crate::program::Rule;

/// Something that a [`Pool`] can do besides create, retain and release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ability {
    /// One pool for all threads: [`Pool::autorelease`] and [`Pool::drain`].
    SharedPool,
    /// That pool has two queues, and a drain releases lane 0's entries before lane 1's.
    Lanes,
    /// A pool for each thread: [`Pool::autorelease_local`], [`Pool::drain_local`] and [`Pool::exit`].
    LocalPools,
    /// Locked access to the payload: [`Pool::with`].
    Use,
    /// References that no other release can take away: [`Pool::hold`] and [`Pool::let_go`].
    Hold,
    /// A destructor may call the pool.
    Reentry,
    /// Mistakes, such as a release too many, are refused with the rule that they break:
    /// [`Pool::alias`] and [`Pool::count`]. Dropping a [`Pool::Ref`] must then not release it.
    Faults,
}

/// Counted objects and their pools, built on loom's primitives.
///
/// Each interleaving gets a new value, which all the threads call. Loom's threads take turns on one
/// real thread, so it need not be `Sync`. A method with a default is called only if its [`Ability`]
/// is listed. A pool without [`Ability::Faults`] is given no mistakes, and always answers `Ok`.
#[allow(unused_variables, reason = "the names document the methods")]
pub trait Pool: 'static {
    /// One reference to an object, such as an `Arc<Payload>`.
    type Ref: 'static;

    /// What the generated programs may ask of it.
    const ABILITIES: &[Ability];

    /// The greatest count, at least 3. Set it that low to have `count.overflow` tested.
    const MAX_COUNT: u32 = u32::MAX;

    /// Empty pools, for threads that are numbered from 0 up to but not including `threads`.
    fn new(threads: usize) -> Self;

    /// Makes an object with count 1, in no pool. Destroying it must drop `payload`.
    fn create(&self, payload: Payload) -> Self::Ref;

    /// Takes another reference.
    fn retain(&self, object: &Self::Ref) -> Result<Self::Ref, Rule>;

    /// Gives up a reference.
    fn release(&self, object: Self::Ref) -> Result<(), Rule>;

    /// Gives a reference to the shared pool. `lane` is 0 without [`Ability::Lanes`].
    fn autorelease(&self, object: Self::Ref, lane: usize) -> Result<(), Rule> {
        missing("autorelease")
    }

    /// Takes all the shared pool's entries at one instant, releases them oldest first, and says how
    /// many there were.
    fn drain(&self) -> Result<usize, Rule> {
        missing("drain")
    }

    /// Gives a reference to the pool of `thread`, which is the caller.
    fn autorelease_local(&self, thread: usize, object: Self::Ref) -> Result<(), Rule> {
        missing("autorelease_local")
    }

    /// Drains the pool of `thread`, and says how many entries it had.
    fn drain_local(&self, thread: usize) -> Result<usize, Rule> {
        missing("drain_local")
    }

    /// Ends the pool of `thread` as the thread's exit would, and gives it a new one.
    fn exit(&self, thread: usize) {
        missing("exit")
    }

    /// Runs `access` while no other thread can reach the payload, and returns its answer.
    fn with(&self, object: &Self::Ref, access: fn(&mut Payload) -> usize) -> Result<usize, Rule> {
        missing("with")
    }

    /// Takes a reference as a holder, and keeps it for `thread`.
    fn hold(&self, thread: usize, object: &Self::Ref) -> Result<(), Rule> {
        missing("hold")
    }

    /// Releases the newest reference that is kept for `thread`, if there is one.
    fn let_go(&self, thread: usize) -> Result<(), Rule> {
        missing("let_go")
    }

    /// Copies the pointer and leaves the count alone, even if the object is dead.
    fn alias(&self, object: &Self::Ref) -> Self::Ref {
        missing("alias")
    }

    /// The count, which is 0 for a dead object. Only one thread is running.
    fn count(&self, object: &Self::Ref) -> u32 {
        missing("count")
    }
}

fn missing(method: &str) -> ! {
    panic!("`Pool::ABILITIES` promises `{method}`, which is not implemented")
}
