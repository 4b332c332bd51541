//! The blocks of slots that are known to be empty, so that listing the objects need not cost the peak.
//!
//! An iteration notes the empty blocks that it passes. `create` pays nothing for that: while an object
//! is in a pool, its entry shows that its block is in use again.

use super::slot::Slot;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Slots in a block.
pub(super) const BLOCK: usize = 32;
const BLOCKS_IN_WORD: usize = u64::BITS as usize;

/// Atomic only because the iterators that borrow the slab are `Sync`. Any stale view of it is sound.
#[derive(Default)]
pub(super) struct Vacancy {
    empty_blocks: Vec<AtomicU64>,
    has_any: AtomicBool,
}

impl Vacancy {
    pub(super) fn grow_to(&mut self, slots: usize) {
        self.empty_blocks.resize_with(slots.div_ceil(BLOCK * BLOCKS_IN_WORD), AtomicU64::default);
    }

    /// The slots of all the `blocks` that are not known to be empty, each with its index.
    #[inline]
    pub(super) fn slots_in_use<T, Block: AsRef<[Slot<T>]> + IntoIterator + Default>(
        &self,
        mut blocks: impl Iterator<Item = Block>,
    ) -> impl Iterator<Item = (Block::Item, u32)> {
        let (mut slots, mut index, mut next) = (Block::default().into_iter(), 0, 0);
        std::iter::from_fn(move || {
            loop {
                if let Some(slot) = slots.next() {
                    index += 1;
                    return Some((slot, index - 1));
                }
                std::hint::cold_path();
                let number = self.next_in_use(next);
                let block = blocks.nth(number - std::mem::replace(&mut next, number + 1))?;
                if block.as_ref().iter().all(|slot| slot.live.is_none()) {
                    self.note_empty(number);
                }
                (slots, index) = (block.into_iter(), (number * BLOCK) as u32);
            }
        })
    }

    fn note_empty(&self, block: usize) {
        self.empty_blocks[block / BLOCKS_IN_WORD].fetch_or(bit(block), Relaxed);
        self.has_any.store(true, Relaxed);
    }

    #[inline(always)]
    pub(super) fn note_in_use(&self, slots: &[u32]) {
        if self.has_any.load(Relaxed) {
            self.forget_blocks(slots);
        }
    }

    #[inline(never)]
    fn forget_blocks(&self, slots: &[u32]) {
        for block in slots.iter().map(|&slot| slot as usize / BLOCK) {
            if self.is_empty(block) {
                self.empty_blocks[block / BLOCKS_IN_WORD].fetch_and(!bit(block), Relaxed);
            }
        }
    }

    #[inline]
    pub(super) fn is_empty(&self, block: usize) -> bool {
        self.empty_blocks[block / BLOCKS_IN_WORD].load(Relaxed) & bit(block) != 0
    }

    /// The first block from `block` on that is not known to be empty. It may lie past the slots.
    #[inline]
    fn next_in_use(&self, mut block: usize) -> usize {
        while let Some(word) = self.empty_blocks.get(block / BLOCKS_IN_WORD) {
            let empty = (word.load(Relaxed) >> (block % BLOCKS_IN_WORD)).trailing_ones();
            if empty == 0 {
                break;
            }
            block += empty as usize;
        }
        block
    }
}

#[inline]
fn bit(block: usize) -> u64 {
    1 << (block % BLOCKS_IN_WORD)
}
