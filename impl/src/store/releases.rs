//! The objects that have lost a reference lately, so that a purge of a long cache need not look at
//! the others again.

/// A place in the log. It stays meaningful when the log is given up and begun again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bookmark {
    era: u64,
    position: usize,
}

/// Kept only after a purge has asked, and only until a scan would be as quick as reading it.
#[derive(Default)]
pub(crate) struct ReleaseLog {
    slots: Vec<u32>,
    /// The length at which the log is given up, or 0 while none is kept.
    room: usize,
    /// Rises each time that a log is begun.
    era: u64,
}

impl ReleaseLog {
    #[inline(always)]
    pub(crate) fn note(&mut self, released: &[u32]) {
        if self.room != 0 {
            self.append(released);
        }
    }

    #[cold]
    fn append(&mut self, released: &[u32]) {
        if self.slots.len() + released.len() > self.room {
            self.slots.clear();
            self.room = 0;
        } else {
            self.slots.extend_from_slice(released);
        }
    }

    /// All that was released since `bookmark`, unless the log was given up meanwhile.
    pub(crate) fn since(&self, bookmark: Bookmark) -> Option<&[u32]> {
        (self.room != 0 && bookmark.era == self.era).then(|| &self.slots[bookmark.position..])
    }

    /// Marks the present, for a cache with this many items.
    pub(crate) fn bookmark(&mut self, items: usize) -> Bookmark {
        self.era += u64::from(self.room == 0);
        self.room = self.room.max(items);
        Bookmark { era: self.era, position: self.slots.len() }
    }
}
