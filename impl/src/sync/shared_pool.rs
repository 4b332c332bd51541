//! A pool that any thread can fill or drain.
//!
//! The pool is a list of queues, each under its own lock, so producers on different queues never
//! meet. A producer takes one queue's lock. A drain takes the list's and then every queue's, in
//! order, empties the queues, and frees all the locks before it releases the first entry.

use super::closed::Closed;
use super::drain::release_all;
use super::primitives::{Arc, Mutex, lock};
use super::{Fault, Retained, Shared};
use std::{fmt, mem};

/// A pool that any thread can autorelease into while another drains it.
///
/// Use it to choose where and when objects die, such as on the main thread between frames. It has
/// no `create`: a drain may come at any moment, so the object could be dead before the call
/// returned. That is the engine's bug. Finish with an object first, or keep another reference.
///
/// ```
/// use poolproof_runtime::sync::{Fault, Retained, SharedPool};
///
/// let graveyard = SharedPool::new();
/// std::thread::scope(|scope| {
///     scope.spawn(|| graveyard.adopt(Retained::new("texture")));
///     scope.spawn(|| graveyard.adopt(Retained::new("shader")));
/// });
/// assert_eq!(graveyard.drain()?, 2);
/// # Ok::<(), Fault>(())
/// ```
pub struct SharedPool<T> {
    own: Lane<T>,
    lanes: Mutex<Lanes<T>>,
}

struct Lanes<T> {
    /// Every lane that is in use or has entries, oldest first, beginning with the pool's own.
    open: Vec<Lane<T>>,
    /// The buffers that the last drain emptied. Reusing them keeps allocation out of the locks.
    spare: Vec<Entries<T>>,
}

type Entries<T> = Vec<Retained<T>>;

/// A way into a [`SharedPool`] that does not contend with the others. Clones share one lane.
///
/// Give one to each busy producer, or to a payload whose destructor autoreleases. Its entries stay
/// in the pool when it is dropped. Once the pool has been dropped, it releases at once what it is
/// given, unless 64 such releases are already nested on this thread. Then the entry waits until the
/// innermost of their destructors has returned.
///
/// ```
/// use poolproof_runtime::sync::{Fault, Retained, SharedPool};
///
/// let graveyard = SharedPool::new();
/// let lane = graveyard.lane();
/// let worker = std::thread::spawn(move || (0..100).for_each(|n| lane.adopt(Retained::new(n))));
/// worker.join().unwrap();
/// assert_eq!(graveyard.drain()?, 100);
/// # Ok::<(), Fault>(())
/// ```
///
/// Destructors nest as `Drop` does, so a long chain of payloads that each own the next can overflow
/// the stack. It cannot if each gives the next to a lane, whether or not the pool still exists:
///
/// ```
/// use poolproof_runtime::sync::{Lane, Retained, SharedPool};
///
/// struct Link {
///     next: Option<Retained<Link>>,
///     lane: Lane<Link>,
/// }
///
/// impl Drop for Link {
///     fn drop(&mut self) {
///         if let Some(next) = self.next.take() {
///             self.lane.adopt(next);
///         }
///     }
/// }
///
/// let pool = SharedPool::new();
/// let lane = pool.lane();
/// let link = |next, _| Some(Retained::new(Link { next, lane: lane.clone() }));
/// drop((0..200_000).fold(None, link));
/// assert_eq!(pool.drain(), Ok(1)); // one link for each drain
/// drop(pool); // all the rest
/// ```
pub struct Lane<T>(Arc<Queue<T>>);

// Aligned so that no two queues share a cache line, or a pair of lines fetched together.
#[repr(align(128))]
struct Queue<T>(Mutex<Contents<T>>);

enum Contents<T> {
    /// The entries, oldest first.
    Open(Entries<T>),
    /// The pool has been dropped.
    Closed(Arc<Closed<T>>),
}

impl<T> SharedPool<T> {
    /// An empty pool.
    pub fn new() -> SharedPool<T> {
        let own = Lane::open();
        SharedPool { lanes: Mutex::new(Lanes { open: vec![own.clone()], spare: Vec::new() }), own }
    }

    /// Opens a new lane into this pool.
    pub fn lane(&self) -> Lane<T> {
        let lane = Lane::open();
        lock(&self.lanes).open.push(lane.clone());
        lane
    }

    /// Gives `reference` to the pool, through the pool's own lane.
    pub fn adopt(&self, reference: Retained<T>) {
        self.own.adopt(reference);
    }

    /// Gives one of the caller's references to the pool, through the pool's own lane.
    ///
    /// # Errors
    /// [`Fault::Dead`] or [`Fault::Overflow`].
    pub fn autorelease(&self, object: &Shared<T>) -> Result<(), Fault> {
        self.own.autorelease(object)
    }

    /// Takes every entry that the pool has at one instant, releases them, and says how many there
    /// were. It goes through the lanes in the order of their opening, oldest entry first
    /// (`thread.order`). What arrives meanwhile, from a destructor or another thread, is kept for
    /// the next drain.
    ///
    /// # Errors
    /// [`Fault::Held`] if an over-released object was spared. Every entry is still released.
    ///
    /// # Panics
    /// If a destructor panics, once every entry has been released.
    pub fn drain(&self) -> Result<usize, Fault> {
        let mut batches = lock(&self.lanes).take_all(Contents::Open);
        let released = release_all(batches.iter_mut().flat_map(|batch| batch.drain(..)));
        lock(&self.lanes).spare = batches;
        released
    }
}

impl<T> Lanes<T> {
    /// `thread.race`: empties all the queues in one step. Each is left `refill(an empty buffer)`.
    fn take_all(&mut self, refill: impl Fn(Entries<T>) -> Contents<T>) -> Vec<Entries<T>> {
        let mut spare = mem::take(&mut self.spare).into_iter();
        let (mut batches, mut in_use) = (Vec::new(), Vec::new());
        let mut queues: Vec<_> = self.open.iter().map(|lane| lock(&lane.0.0)).collect();
        for (lane, queue) in self.open.iter().zip(&mut queues) {
            let fresh = refill(spare.next().unwrap_or_default());
            if let Contents::Open(entries) = mem::replace(&mut **queue, fresh) {
                batches.push(entries);
            }
            // Asked under the queue's lock: any later, a producer could add an entry and leave.
            in_use.push(Arc::strong_count(&lane.0) > 1);
        }
        drop(queues);
        let mut in_use = in_use.into_iter();
        self.open.retain(|_| in_use.next() == Some(true));
        batches
    }
}

impl<T> Lane<T> {
    fn open() -> Lane<T> {
        Lane(Arc::new(Queue(Mutex::new(Contents::Open(Vec::new())))))
    }

    /// Gives `reference` to the pool.
    #[inline]
    pub fn adopt(&self, reference: Retained<T>) {
        let mut queue = lock(&self.0.0);
        match &mut *queue {
            Contents::Open(entries) => entries.push(reference),
            Contents::Closed(closed) => {
                let closed = Arc::clone(closed);
                // The lock goes first, for the destructor may come back to this lane.
                drop(queue);
                closed.release(reference);
            }
        }
    }

    /// Gives one of the caller's references to the pool.
    ///
    /// # Errors
    /// [`Fault::Dead`] or [`Fault::Overflow`].
    pub fn autorelease(&self, object: &Shared<T>) -> Result<(), Fault> {
        object.entrust().map(|entry| self.adopt(entry))
    }
}

/// `thread.close`: drains the pool for the last time. To learn of faults, drain before.
impl<T> Drop for SharedPool<T> {
    fn drop(&mut self) {
        let closed = Arc::new(Closed::new());
        let batches = lock(&self.lanes).take_all(|_| Contents::Closed(Arc::clone(&closed)));
        let _ = release_all(batches.into_iter().flatten());
    }
}

impl<T> Default for SharedPool<T> {
    fn default() -> SharedPool<T> {
        SharedPool::new()
    }
}

impl<T> Clone for Lane<T> {
    fn clone(&self) -> Lane<T> {
        Lane(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for SharedPool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lanes = lock(&self.lanes).open.clone();
        f.debug_struct("SharedPool").field("lanes", &lanes).finish()
    }
}

impl<T> fmt::Debug for Lane<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = match &*lock(&self.0.0) {
            Contents::Open(entries) => entries.len(),
            Contents::Closed(_) => 0,
        };
        f.debug_struct("Lane").field("entries", &entries).finish()
    }
}
