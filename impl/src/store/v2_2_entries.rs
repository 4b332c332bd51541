//! The entries of 2.2's pools, which forget a dying object and hold child lists.
//!
//! An object's entries are chained, so dropping them costs one step each. They stay in the stack as
//! blanks that the drain skips.

use super::cascade::Siblings;
use super::slab::Slab;
use std::mem::replace;

pub(crate) enum V2_2Entry {
    Object {
        index: u32,
        previous: u32,
    },
    /// The child list of a node that is alive.
    ChildList(u32),
    /// The child list of a node that has died, in the order of release.
    Orphans(Box<[u32]>),
    Blank,
}

/// Positions in the stack, for one slot of the slab.
#[derive(Clone, Copy, Default)]
struct Pending {
    /// The length of the chain. `oldest` and `newest` mean nothing while it is 0.
    entries: u32,
    oldest: u32,
    newest: u32,
    child_list: Option<u32>,
}

#[derive(Default)]
pub(crate) struct V2_2Entries {
    stack: Vec<V2_2Entry>,
    pending: Vec<Pending>,
    /// The entries below this position were there when the running drain began. Else 0.
    claimed: usize,
}

impl V2_2Entries {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    fn top(&self) -> u32 {
        u32::try_from(self.stack.len()).expect("too many pool entries")
    }

    #[inline]
    fn pending(&mut self, index: u32) -> &mut Pending {
        if self.pending.len() <= index as usize {
            self.make_room(index);
        }
        &mut self.pending[index as usize]
    }

    #[cold]
    fn make_room(&mut self, index: u32) {
        self.pending.resize(index as usize + 1, Pending::default());
    }

    #[inline]
    fn chain(&mut self, index: u32, position: u32) -> V2_2Entry {
        let pending = self.pending(index);
        if pending.entries == 0 {
            pending.oldest = position;
        }
        pending.entries += 1;
        V2_2Entry::Object { index, previous: replace(&mut pending.newest, position) }
    }

    #[inline]
    pub(crate) fn enter(&mut self, index: u32) {
        let entry = self.chain(index, self.top());
        self.stack.push(entry);
    }

    #[inline(never)]
    pub(crate) fn enter_child_list(&mut self, node: u32) {
        self.pending(node).child_list = Some(self.top());
        self.stack.push(V2_2Entry::ChildList(node));
    }

    /// `pool.entry.dropped`: whether all of the object's holds are entries that may be dropped.
    pub(crate) fn can_drop(&self, index: u32, holds: u32, mark: usize) -> bool {
        self.pending.get(index as usize).is_some_and(|pending| {
            pending.entries == holds && pending.oldest as usize >= mark.max(self.claimed)
        })
    }

    pub(crate) fn drop_entries(&mut self, index: u32) {
        let pending = self.pending(index);
        let entries = replace(&mut pending.entries, 0);
        let mut position = pending.newest;
        for _ in 0..entries {
            let entry = replace(&mut self.stack[position as usize], V2_2Entry::Blank);
            if let V2_2Entry::Object { previous, .. } = entry {
                position = previous;
            }
        }
    }

    /// `tree.list.pooled`: leaves a dying node's children to its list's entry, if that is still in
    /// a pool. Returns the children that are to be released now.
    pub(crate) fn orphan<T>(
        &mut self,
        slab: &mut Slab<T>,
        node: u32,
        siblings: Option<Siblings>,
    ) -> Option<Siblings> {
        let Some(position) = self.pending(node).child_list.take() else { return siblings };
        self.stack[position as usize] = V2_2Entry::Orphans(slab.unparent(siblings).into());
        None
    }

    pub(crate) fn forget_child_list(&mut self, node: u32) {
        self.pending(node).child_list = None;
    }

    /// Claims the present entries for a drain, so that none of them can be dropped.
    pub(crate) fn begin_drain(&mut self) {
        self.claimed = self.len();
    }

    pub(crate) fn end_drain(&mut self) {
        self.claimed = 0;
    }

    /// Removes the newest entry of the pool that starts at `mark`.
    #[inline]
    pub(crate) fn pop(&mut self, mark: usize) -> Option<V2_2Entry> {
        if self.len() <= mark {
            return None;
        }
        let entry = self.stack.pop()?;
        self.claimed = self.claimed.min(self.len());
        if let V2_2Entry::Object { index, previous } = entry {
            let pending = &mut self.pending[index as usize];
            pending.entries -= 1;
            pending.newest = previous;
        }
        Some(entry)
    }

    /// Leaves a blank in place of an entry that is in no chain.
    pub(crate) fn take(&mut self, position: usize) -> V2_2Entry {
        replace(&mut self.stack[position], V2_2Entry::Blank)
    }

    /// For a stack in which only blanks are left.
    pub(crate) fn clear(&mut self) {
        self.stack.clear();
    }

    /// A chain shrinks only from its newest end, and `shutdown` starts at the other. The outer
    /// entries can never be dropped now, so they leave their chains and count as plain holds.
    pub(crate) fn unchain_below(&mut self, mark: usize) {
        for entry in &self.stack {
            if let V2_2Entry::Object { index, .. } = *entry {
                self.pending[index as usize].entries = 0;
            }
        }
        for position in mark..self.len() {
            if let V2_2Entry::Object { index, .. } = self.stack[position] {
                self.stack[position] = self.chain(index, position as u32);
            }
        }
    }

    /// Each chain has its object's entries, and each child list is where its node says.
    pub(crate) fn check(&self) {
        assert_eq!(self.claimed, 0, "a drain has not ended");
        let mut found = vec![Pending::default(); self.pending.len()];
        for (entry, position) in self.stack.iter().zip(0..) {
            match *entry {
                V2_2Entry::Object { index, previous } => {
                    let chain = &mut found[index as usize];
                    if chain.entries == 0 {
                        chain.oldest = position;
                    } else {
                        assert_eq!(previous, chain.newest, "the chain of slot {index} is broken");
                    }
                    (chain.entries, chain.newest) = (chain.entries + 1, position);
                }
                V2_2Entry::ChildList(node) => found[node as usize].child_list = Some(position),
                V2_2Entry::Orphans(_) | V2_2Entry::Blank => {}
            }
        }
        let meaning = |it: &Pending| {
            (it.entries, (it.entries > 0).then_some((it.oldest, it.newest)), it.child_list)
        };
        assert!(found.iter().map(meaning).eq(self.pending.iter().map(meaning)), "a chain is wrong");
    }

    /// The entries of all pools, outermost first.
    pub(crate) fn entries(&self) -> &[V2_2Entry] {
        &self.stack
    }
}
