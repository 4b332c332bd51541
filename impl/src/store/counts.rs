//! An object's count and its number of holders, in one word: one step tests or changes both.

use std::num::{NonZeroU32, NonZeroU64};

const ONE: u64 = 1 << 32;

/// Whose reference is being made or released.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    /// The program's, from `alloc`, `retain` or a handle.
    Caller,
    /// A pool entry's, a parent's or a container's, which counts as a hold too.
    Holder,
}

impl Owner {
    /// What the reference adds to the holds.
    #[inline(always)]
    pub(super) fn holds(self) -> u32 {
        match self {
            Owner::Caller => 0,
            Owner::Holder => 1,
        }
    }
}

/// The count, which is at least 1, above the holds: how many pool entries, child lists and
/// containers refer to the object. The holds replace the engine's scan.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Counts(NonZeroU64);

impl Counts {
    /// A count of 1.
    #[inline(always)]
    pub(crate) fn single(holds: u32) -> Counts {
        Counts(const { NonZeroU64::new(ONE).unwrap() }.saturating_add(holds.into()))
    }

    #[inline(always)]
    pub(crate) fn count(self) -> u32 {
        (self.0.get() >> 32) as u32
    }

    #[inline(always)]
    pub(crate) fn holds(self) -> u32 {
        self.0.get() as u32
    }

    /// Adds to the count and to the holds. The caller has checked that both have room.
    #[inline(always)]
    fn plus(self, count: u32, holds: u32) -> Option<Counts> {
        NonZeroU64::new(self.0.get() + u64::from(count) * ONE + u64::from(holds)).map(Counts)
    }

    /// One more reference, unless the count is at `max_count`.
    #[inline(always)]
    pub(crate) fn retained(self, max_count: NonZeroU32) -> Option<Counts> {
        if self.count() < max_count.get() { self.plus(1, 0) } else { None }
    }

    /// So many more references, whatever the maximum, if the count has room.
    pub(crate) fn retained_often(self, times: u64) -> Option<Counts> {
        let times = u32::try_from(times).ok().filter(|&it| it <= u32::MAX - self.count())?;
        self.plus(times, 0)
    }

    /// Without so many of the caller's references, if one is left.
    pub(crate) fn released_often(self, times: u32) -> Option<Counts> {
        let left = NonZeroU64::new(self.0.get().checked_sub(u64::from(times) * ONE)?)?;
        Some(Counts(left)).filter(|left| left.count() > 0)
    }

    /// One more holder, if there is room to count it.
    #[inline(always)]
    pub(crate) fn held(self) -> Option<Counts> {
        if self.holds() < u32::MAX { self.plus(0, 1) } else { None }
    }

    /// One more reference and one more holder, if there is room for both.
    #[inline(always)]
    pub(crate) fn joined(self, max_count: NonZeroU32) -> Option<Counts> {
        self.retained(max_count)?.held()
    }

    /// One more reference and one more holder, for an object as `alloc` or `create` left it.
    #[inline(always)]
    pub(crate) fn joined_while_new(self) -> Option<Counts> {
        // One comparison for a count of 1 with at most one hold.
        let is_new = self.0.get().wrapping_sub(ONE) <= 1;
        if is_new { self.plus(1, 1) } else { None }
    }

    /// Without one of `owner`'s references, unless it is the last.
    #[inline(always)]
    pub(crate) fn released(self, owner: Owner) -> Option<Counts> {
        let is_last = self.0.get() < 2 * ONE;
        if is_last {
            return None;
        }
        NonZeroU64::new(self.0.get() - ONE - u64::from(owner.holds())).map(Counts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(counts: Option<Counts>) -> Option<(u32, u32)> {
        counts.map(|counts| (counts.count(), counts.holds()))
    }

    #[test]
    fn a_full_half_is_refused_and_never_carries() {
        let most_holds = Counts::single(u32::MAX - 1).held();
        assert_eq!(parts(most_holds), Some((1, u32::MAX)));
        assert_eq!(parts(most_holds.and_then(Counts::held)), None);
        assert_eq!(parts(most_holds.and_then(Counts::joined_while_new)), None);

        let retained = |counts: Counts| counts.retained(NonZeroU32::MAX);
        let highest = Counts::single(3).plus(u32::MAX - 2, 0).and_then(retained);
        assert_eq!(parts(highest), Some((u32::MAX, 3)));
        assert_eq!(parts(highest.and_then(retained)), None);
    }

    #[test]
    fn only_a_new_object_joins_by_the_short_path() {
        let joined = [0, 1, 2].map(|holds| parts(Counts::single(holds).joined_while_new()));
        assert_eq!(joined, [Some((2, 1)), Some((2, 2)), None]);
        assert_eq!(parts(Counts::single(0).plus(1, 0).and_then(Counts::joined_while_new)), None);
    }
}
