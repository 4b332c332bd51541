//! Which programs of a seeded sequence are large.
//!
//! The sequence comes in rounds. Each round starts small, so that most defects are met in a short
//! program, and has a fixed place for every exact plan, so that no seed can miss a size.

use super::Plan;
use crate::generate::space::Space;
use fastrand::Rng;

const ROUND: u64 = 1000;
/// Where in a round the exact plans start.
const FIRST_EXACT: u64 = 300;
/// They are this far apart. A prime, so that shards share them evenly.
const STRIDE: u64 = 11;
/// Of the other programs, one in this many has a random plan.
const RANDOM: u64 = 3;

/// The plan for program number `index`, unless it is a small one.
pub(in crate::generate) fn plan(space: &Space, index: u64, random: &mut Rng) -> Option<Plan> {
    if let Some(plan) = exact_plan(space, index) {
        return Some(plan);
    }
    let (most, position) = (ceiling(space, index / ROUND), index % ROUND);
    let so_far = u64::from(most) * (position + 1) / ROUND;
    (random.u64(..RANDOM) == 0).then(|| Plan::random(random, so_far as u32))
}

/// The plan whose fixed place is `index`.
pub(in crate::generate) fn exact_plan(space: &Space, index: u64) -> Option<Plan> {
    let offset = (index % ROUND).checked_sub(FIRST_EXACT).filter(|it| it.is_multiple_of(STRIDE))?;
    Plan::exact((offset / STRIDE) as usize, ceiling(space, index / ROUND))
}

/// Sizes above the default come in the first round, and then as seldom as they are costly.
fn ceiling(space: &Space, round: u64) -> u32 {
    let most = space.max_size.min(Space::LARGEST_SIZE);
    let period = most.div_ceil(Space::DEFAULT_MAX_SIZE).max(1);
    if round.is_multiple_of(period.into()) { most } else { Space::DEFAULT_MAX_SIZE }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_has_a_place_for_every_exact_plan() {
        let places = (ROUND - FIRST_EXACT).div_ceil(STRIDE);
        assert!(Plan::exact(places as usize, 1).is_none());
    }
}
