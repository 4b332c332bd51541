//! What handles have to tell the runtime, which `Clone` and `Drop` cannot borrow.

use super::id::Id;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};

/// The references that one object's handles have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    /// Those of handles that exist.
    pub(crate) live: u64,
    /// Those of dropped handles, which wait for a drain.
    pub(crate) dropped: u64,
    /// How many of both are of clones that the object's count does not have yet.
    pub(crate) unbooked: u64,
}

#[derive(Default)]
pub(crate) struct Mailbox {
    /// Whether `Post::cloned` has anything, at the price of one load.
    has_clones: Cell<bool>,
    post: RefCell<Post>,
}

#[derive(Default)]
struct Post {
    /// By slot, for the latest object there that had a handle.
    tallies: Vec<Option<(Id, Tally)>>,
    /// The objects with unbooked clones.
    cloned: Vec<Id>,
    /// Oldest first.
    dropped: VecDeque<Id>,
    /// How many of the dropped handles of each deleted object went with it.
    void: HashMap<Id, u64>,
}

impl Post {
    #[inline]
    fn tally(&mut self, id: Id) -> Option<&mut Tally> {
        let (owner, tally) = self.tallies.get_mut(id.index() as usize)?.as_mut()?;
        (*owner == id).then_some(tally)
    }
}

impl Mailbox {
    #[inline]
    pub(crate) fn has_clones(&self) -> bool {
        self.has_clones.get()
    }

    #[inline]
    pub(crate) fn has_dropped(&self) -> bool {
        !self.post.borrow().dropped.is_empty()
    }

    pub(crate) fn tally(&self, id: Id) -> Tally {
        self.post.borrow_mut().tally(id).copied().unwrap_or_default()
    }

    pub(crate) fn check(&self) {
        let post = self.post.borrow();
        assert_eq!(self.has_clones(), !post.cloned.is_empty(), "the flag for clones");
        let mut waiting = HashMap::<Id, u64>::new();
        post.dropped.iter().for_each(|&id| *waiting.entry(id).or_default() += 1);
        for (id, tally) in post.tallies.iter().flatten() {
            let [waiting, void] = [&waiting, &post.void].map(|it| it.get(id).copied().unwrap_or(0));
            assert_eq!(tally.dropped + void, waiting, "the dropped handles of {id}");
        }
        assert!(post.void.iter().all(|(id, void)| waiting.get(id) >= Some(void)), "void handles");
    }

    /// A new handle to a live object.
    #[inline]
    pub(crate) fn note_issued(&self, id: Id) {
        let mut post = self.post.borrow_mut();
        if let Some(tally) = post.tally(id) {
            return tally.live += 1;
        }
        let length = post.tallies.len().max(id.index() as usize + 1);
        post.tallies.resize(length, None);
        post.tallies[id.index() as usize] = Some((id, Tally { live: 1, ..Tally::default() }));
    }

    #[inline]
    pub(crate) fn note_cloned(&self, id: Id) {
        let mut post = self.post.borrow_mut();
        let Some(tally) = post.tally(id) else { return };
        tally.live += 1;
        tally.unbooked += 1;
        if tally.unbooked == 1 {
            post.cloned.push(id);
            self.has_clones.set(true);
        }
    }

    pub(crate) fn note_handed_over(&self, id: Id) {
        if let Some(tally) = self.post.borrow_mut().tally(id) {
            tally.live -= 1;
        }
    }

    #[inline]
    pub(crate) fn note_dropped(&self, id: Id) {
        let mut post = self.post.borrow_mut();
        if let Some(tally) = post.tally(id) {
            tally.live -= 1;
            tally.dropped += 1;
        }
        post.dropped.push_back(id);
    }

    /// The handles that have been dropped so far owe a deleted object no release.
    pub(crate) fn void_dropped(&self, id: Id) {
        let mut post = self.post.borrow_mut();
        if let Some(dropped @ 1..) = post.tally(id).map(|tally| std::mem::take(&mut tally.dropped))
        {
            *post.void.entry(id).or_default() += dropped;
        }
    }

    /// An object and the number of its unbooked clones, which the caller must now count.
    pub(crate) fn take_clones(&self) -> Option<(Id, u64)> {
        let mut post = self.post.borrow_mut();
        let id = post.cloned.pop()?;
        self.has_clones.set(!post.cloned.is_empty());
        Some((id, post.tally(id).map_or(0, |tally| std::mem::take(&mut tally.unbooked))))
    }

    /// The object of the oldest dropped handle, and how many of its handles the caller must now release:
    /// that one and those dropped right after it, up to the object's `count`.
    #[inline]
    pub(crate) fn take_dropped(&self, count: impl Fn(Id) -> u32) -> Option<(Id, u32)> {
        let post = &mut *self.post.borrow_mut();
        loop {
            let id = post.dropped.pop_front()?;
            let void = if post.void.is_empty() { None } else { post.void.get_mut(&id) };
            match void {
                Some(1) => _ = post.void.remove(&id),
                Some(void) => *void -= 1,
                None => {
                    let mut taken = 1;
                    while post
                        .dropped
                        .pop_front_if(|next| *next == id && taken < count(id))
                        .is_some()
                    {
                        taken += 1;
                    }
                    if let Some(tally) = post.tally(id) {
                        tally.dropped -= u64::from(taken);
                    }
                    return Some((id, taken));
                }
            }
        }
    }
}
