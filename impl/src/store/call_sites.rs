//! Where the program took and gave up its references, if the feature `call-sites` is on.
//!
//! Without it the record has no size and is never there, so every call on it compiles to nothing.

use super::id::Id;
use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::panic::Location;
use std::sync::MutexGuard;

/// How many objects are remembered after their slots have gone to others.
const MOST_DEAD: usize = 65_536;

const LOST: &str = "its calls balance, so it was spared, or a destructor autoreleased it during a drain \
    that lost the reference (`pool.drain.reentry`, `pool.pop.reentry`)";

/// A call that makes an object or changes the caller's balance, and that change.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Deed(&'static str, i64);

impl Deed {
    pub(crate) const ALLOC: Deed = Deed("alloc", 1);
    pub(crate) const CREATE: Deed = Deed("create", 0);
    pub(crate) const CREATE_WITH: Deed = Deed("create_with", 0);
    pub(crate) const OWN: Deed = Deed("own", 0);
    pub(crate) const HOLD: Deed = Deed("hold", 0);
    pub(crate) const INTO_ID: Deed = Deed("into_id", 1);
    pub(crate) const RETAIN: Deed = Deed("retain", 1);
    pub(crate) const RELEASE: Deed = Deed("release", -1);
    pub(crate) const AUTORELEASE: Deed = Deed("autorelease", -1);
    pub(crate) const DELETE: Deed = Deed("delete", 0);
}

#[derive(Clone, Copy, PartialEq)]
struct Site(Deed, &'static Location<'static>);

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at {}", self.0.0, self.1)
    }
}

#[derive(Default)]
struct History {
    /// Each site once, in the order of their first calls, with the number of its calls.
    sites: Vec<(Site, u64)>,
    balance: i64,
}

#[derive(Default)]
struct Record {
    histories: HashMap<Id, History>,
    /// The latest object in each slot.
    latest: HashMap<u32, Id>,
    /// The objects that had those slots before, oldest first.
    dead: VecDeque<Id>,
    /// The call on the runtime that is in progress.
    running: Option<&'static Location<'static>>,
}

/// A lock and not a cell, because the iterators that borrow the slab are `Send` and `Sync`.
#[derive(Clone, Default)]
pub(crate) struct CallSites(
    #[cfg(feature = "call-sites")] std::sync::Arc<std::sync::Mutex<Record>>,
);

impl CallSites {
    #[inline(always)]
    fn record(&self) -> Option<MutexGuard<'_, Record>> {
        #[cfg(feature = "call-sites")]
        return Some(self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner));
        #[cfg(not(feature = "call-sites"))]
        None
    }

    /// Notes the beginning of a call that may fail.
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub(crate) fn enter(&self) {
        if let Some(mut record) = self.record() {
            record.running = Some(Location::caller());
        }
    }

    pub(crate) fn running(&self) -> Option<&'static Location<'static>> {
        self.record()?.running
    }

    /// Notes the call that makes an object.
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub(crate) fn note_making(&self, deed: Deed, id: Id) {
        if let Some(mut record) = self.record() {
            record.open(id);
        }
        self.note(deed, id);
    }

    /// Notes a call, unless its object is forgotten or foreign.
    #[inline(always)]
    #[cfg_attr(feature = "call-sites", track_caller)]
    pub(crate) fn note(&self, deed: Deed, id: Id) {
        if let Some(mut record) = self.record()
            && let Some(history) = record.histories.get_mut(&id)
        {
            history.add(Site(deed, Location::caller()));
        }
    }

    /// The call that gave up a reference that the caller did not own, if there is one, and all the
    /// calls on the object.
    pub(crate) fn describe_fault(&self, id: Id) -> Vec<String> {
        self.describe(id, |history| {
            history.overdraft().into_iter().chain([history.calls()]).collect()
        })
    }

    /// What the calls say of an object that has more references than its holders and handles.
    pub(crate) fn describe_root(&self, id: Id) -> Vec<String> {
        self.describe(id, History::surplus)
    }

    pub(crate) fn describe_calls(&self, id: Id) -> Vec<String> {
        self.describe(id, |history| vec![history.calls()])
    }

    #[inline(always)]
    fn describe(&self, id: Id, lines: impl FnOnce(&History) -> Vec<String>) -> Vec<String> {
        self.record().and_then(|record| record.histories.get(&id).map(lines)).unwrap_or_default()
    }
}

impl Record {
    fn open(&mut self, id: Id) {
        self.histories.insert(id, History::default());
        self.dead.extend(self.latest.insert(id.index(), id));
        if self.dead.len() > MOST_DEAD
            && let Some(oldest) = self.dead.pop_front()
        {
            self.histories.remove(&oldest);
        }
    }
}

impl History {
    fn add(&mut self, site: Site) {
        match self.sites.iter_mut().find(|(known, _)| *known == site) {
            Some((_, calls)) => *calls += 1,
            None => self.sites.push((site, 1)),
        }
        self.balance += site.0.1;
    }

    fn calls(&self) -> String {
        format!("calls: {}", self.list(|_| true))
    }

    /// References are all alike, so one call is named only if no other could be meant.
    fn overdraft(&self) -> Option<String> {
        let gives = self.list(|change| change < 0);
        let among = if self.sites_that(-1) == 1 { "" } else { "one of " };
        (self.balance < 0).then(|| {
            format!("unbalanced: {among}{gives} gave up a reference that the caller did not own")
        })
    }

    fn surplus(&self) -> Vec<String> {
        let takes = self.list(|change| change > 0);
        match self.balance {
            ..0 => self.overdraft().into_iter().collect(),
            0 => vec![LOST.to_owned(), self.calls()],
            _ if self.sites_that(-1) == 0 => vec![format!("unbalanced: no release for {takes}")],
            surplus => {
                let were = if surplus == 1 { "was" } else { "were" };
                vec![format!("unbalanced: {surplus} of these {were} never released: {takes}")]
            }
        }
    }

    fn sites_that(&self, change: i64) -> usize {
        self.sites.iter().filter(|(site, _)| site.0.1 == change).count()
    }

    fn list(&self, is_wanted: impl Fn(i64) -> bool) -> String {
        let sites = self.sites.iter().filter(|(site, _)| is_wanted(site.0.1));
        let texts = sites.map(|(site, calls)| match calls {
            1 => site.to_string(),
            _ => format!("{site} ({calls} times)"),
        });
        texts.collect::<Vec<_>>().join(", ")
    }
}
