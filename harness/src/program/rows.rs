//! The rows of the table of version differences, and models that mix its columns.

use super::rule::Rule;
use poolproof_model::Rules;

/// Each row's rule, and how to copy that row from one column to another.
type Row = (Rule, fn(&mut Rules, Rules));

const ROWS: [Row; 10] = [
    (Rule::PoolDrainOrder, |to, from| to.drain_order = from.drain_order),
    (Rule::PoolDrainReentry, |to, from| to.drain_reentry = from.drain_reentry),
    (Rule::PoolPopReentry, |to, from| to.pop_loses = from.pop_loses),
    (Rule::FrameEnd, |to, from| to.frame_pops = from.frame_pops),
    (Rule::PoolPopBase, |to, from| to.base_pop_drains = from.base_pop_drains),
    (Rule::ShutdownOrder, |to, from| to.shutdown_order = from.shutdown_order),
    (Rule::PoolEntryDropped, |to, from| to.drops_entries = from.drops_entries),
    (Rule::DestroyOrder, |to, from| to.release_order = from.release_order),
    (Rule::TreeListPooled, |to, from| to.pools_child_list = from.pools_child_list),
    (Rule::ContainerEraseBusy, |to, from| to.erase_is_busy = from.erase_is_busy),
];

/// `base`, with these rows from `other`.
pub(crate) fn with_rows_from(mut base: Rules, rows: &[Rule], other: Rules) -> Rules {
    for (_, copy) in ROWS.iter().filter(|(rule, _)| rows.contains(rule)) {
        copy(&mut base, other);
    }
    base
}

pub(crate) fn differing_rows(one: Rules, other: Rules) -> Vec<Rule> {
    let rules = ROWS.iter().map(|&(rule, _)| rule);
    rules.filter(|&rule| with_rows_from(one, &[rule], other) != one).collect()
}

/// For each row in which the two differ: its rule, and `base` with that one row from `other`.
pub(crate) fn one_row_from(base: Rules, other: Rules) -> impl Iterator<Item = (Rule, Rules)> {
    let rows = differing_rows(base, other).into_iter();
    rows.map(move |rule| (rule, with_rows_from(base, &[rule], other)))
}
