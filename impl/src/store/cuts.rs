//! Where trees have come apart, so that a walker can tell whether its own path has.

/// The latest nodes that have lost all their children, or one that has had children of its own.
/// Those within a tree that dies whole may be left out.
#[derive(Default)]
pub(crate) struct Cuts {
    parents: Vec<u32>,
    /// How many there have ever been.
    count: u64,
}

impl Cuts {
    /// With as many of them as there are `slots`, to check a whole path is as quick as to read them.
    #[inline]
    pub(super) fn note(&mut self, parent: u32, slots: usize) {
        if self.parents.len() >= slots {
            self.parents.clear();
        }
        self.parents.push(parent);
        self.count += 1;
    }

    #[inline]
    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    /// Those after the first `count`, if they are all still known.
    pub(crate) fn since(&self, count: u64) -> Option<&[u32]> {
        let recent = usize::try_from(self.count.checked_sub(count)?).ok()?;
        Some(&self.parents[self.parents.len().checked_sub(recent)?..])
    }
}
