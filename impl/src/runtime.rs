//! The runtime's state, and how an operation ends.

use crate::context::{Destructor, Dying, Task, Unborn};
use crate::error::{Error, Fault};
use crate::store::{Extras, Mailbox, Removals, Slab, SlotLists, Unwind, V2_2Entries};
use std::fmt;
use std::num::NonZeroU32;
use std::rc::Rc;

/// Which engine versions to behave like. SPEC.md has the table of differences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RuleSet {
    /// cocos2d-x 2.2.
    V2_2,
    /// cocos2d-x 3.0 to 3.4.
    V3_0,
    /// cocos2d-x 3.5 to 3.17, 4.0 and Axmol.
    #[default]
    V3_5,
}

/// A set of counted objects that each carry a `T`, with their pools and their tree.
///
/// Dropping it drops every `T` that is left exactly once, cycles included, and runs no
/// [`on_destroy`](Self::on_destroy) destructor. If some panic, the others are still dropped, and then
/// the first panic resumes. It cannot leave its thread:
///
/// ```compile_fail,E0277
/// let game = poolproof_runtime::Runtime::<u8>::default();
/// std::thread::spawn(move || drop(game));
/// ```
pub struct Runtime<T> {
    pub(crate) rules: RuleSet,
    pub(crate) max_count: NonZeroU32,
    pub(crate) put_releases_first: bool,
    pub(crate) slab: Slab<T>,
    pub(crate) extras: Extras<Destructor<T>>,
    /// 2.2's entries, which need more than an index each. Empty under 3.x.
    pub(crate) v2_2: V2_2Entries,
    /// Where the entries of each nested pool start.
    pub(crate) marks: Vec<usize>,
    pub(crate) mailbox: Rc<Mailbox>,
    /// The faults of dropped scopes and cloned handles, which the next drain reports.
    pub(crate) unreported: Vec<Fault>,

    // The rest is empty between operations.
    pub(crate) tasks: Vec<Task<T>>,
    /// How many of the tasks are `Task::Children`.
    pub(crate) linked_tasks: usize,
    /// The objects whose destructors are running, innermost last.
    pub(crate) dying: Vec<Dying<T>>,
    /// The objects that destructors have asked for, the next to be made last.
    pub(crate) unborn: Vec<Unborn<T>>,
    pub(crate) removals: Removals,
    /// Whether an autorelease would be lost now.
    pub(crate) losing: bool,
    pub(crate) faults: Vec<Fault>,
    pub(crate) unwind: Unwind,
}

impl<T> Runtime<T> {
    /// No objects and one empty pool.
    pub fn new(rules: RuleSet) -> Self {
        Self::with_max_count(rules, NonZeroU32::MAX)
    }

    /// The same, but `count.overflow` strikes at `max_count`. A low one finds a runaway `retain`.
    pub fn with_max_count(rules: RuleSet, max_count: NonZeroU32) -> Self {
        let lists = match rules {
            RuleSet::V2_2 => SlotLists::without_entries(),
            RuleSet::V3_0 | RuleSet::V3_5 => SlotLists::with_entries(),
        };
        Runtime {
            rules,
            max_count,
            put_releases_first: rules == RuleSet::V3_0,
            slab: Slab::new(lists),
            extras: Extras::new(),
            v2_2: V2_2Entries::default(),
            marks: Vec::new(),
            mailbox: Rc::default(),
            unreported: Vec::new(),
            tasks: Vec::new(),
            linked_tasks: 0,
            dying: Vec::new(),
            unborn: Vec::new(),
            removals: Removals::default(),
            losing: false,
            faults: Vec::new(),
            unwind: Unwind::default(),
        }
    }

    /// Makes [`put`](Self::put) release a key's old value before it retains the new one, as
    /// cocos2d-x 3.0 to 3.8 do. [`RuleSet::V3_0`] does so anyway.
    pub fn release_first_in_put(&mut self) {
        self.put_releases_first = true;
    }

    #[inline]
    pub(crate) fn is_v2_2(&self) -> bool {
        self.rules == RuleSet::V2_2
    }

    /// Ends an operation that may have destroyed something.
    #[inline]
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        if self.faults.is_empty() && self.unwind.0.is_none() { Ok(()) } else { Err(self.fail()) }
    }

    #[cold]
    fn fail(&mut self) -> Error {
        let faults = std::mem::take(&mut self.faults);
        self.unwind.resume();
        Error::went_on(faults).explained(&self.slab.call_sites)
    }
}

impl<T> Drop for Runtime<T> {
    /// `destroy.panic`. A `Vec` would abort the process at the second element that panics.
    fn drop(&mut self) {
        for slot in &mut self.slab.slots {
            self.unwind.guard(|| slot.live = None);
        }
        for destructor in self.extras.drain_destructors() {
            self.unwind.guard(|| drop(destructor));
        }
        if let Some(panic) = self.unwind.0.take()
            && !std::thread::panicking()
        {
            std::panic::resume_unwind(panic);
        }
    }
}

impl<T> Default for Runtime<T> {
    fn default() -> Self {
        Self::new(RuleSet::default())
    }
}

impl<T> fmt::Debug for Runtime<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime")
            .field("rules", &self.rules)
            .field("alive", &self.iter().count())
            .field("nested_pools", &self.nested_pools())
            .finish_non_exhaustive()
    }
}
