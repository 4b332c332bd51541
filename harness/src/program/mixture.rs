//! Rows of the core's table of versions that are taken from other columns.

use super::rows::with_rows_from;
use poolproof_model::{Rule, RuleSet, Rules};

/// For each row of the core's table of versions, the column that it is taken from, if not its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mixture([Option<RuleSet>; Mixture::ROWS.len()]);

impl Mixture {
    /// In the order of SPEC.md.
    pub(crate) const ROWS: &[Rule] = &[
        Rule::PoolEntryDropped,
        Rule::PoolDrainOrder,
        Rule::PoolDrainReentry,
        Rule::PoolPopReentry,
        Rule::PoolPopBase,
        Rule::FrameEnd,
        Rule::ShutdownOrder,
        Rule::TreeListPooled,
        Rule::ContainerEraseBusy,
        Rule::DestroyOrder,
    ];

    /// Each row that is taken from elsewhere, with its column.
    pub(crate) fn taken(self) -> impl Iterator<Item = (Rule, RuleSet)> {
        Mixture::ROWS.iter().zip(self.0).filter_map(|(&row, column)| Some((row, column?)))
    }

    pub(crate) fn column_of(self, row: Rule) -> Option<RuleSet> {
        self.taken().find_map(|(taken, column)| (taken == row).then_some(column))
    }

    pub(crate) fn set(&mut self, row: Rule, column: Option<RuleSet>) {
        let position = Mixture::ROWS.iter().position(|&it| it == row);
        self.0[position.unwrap_or_else(|| panic!("`{row}` is no row of the core's table"))] =
            column;
    }

    pub(crate) fn applied_to(self, base: Rules) -> Rules {
        self.taken()
            .fold(base, |rules, (row, column)| with_rows_from(rules, &[row], column.rules()))
    }
}

/// The first version that follows `rule_set`, by which the protocol calls its column.
#[cfg(feature = "process")]
pub(crate) fn column_name(rule_set: RuleSet) -> &'static str {
    match rule_set {
        RuleSet::V2_2 => "2.2",
        RuleSet::V3_0 => "3.0",
        RuleSet::V3_5 => "3.5",
    }
}
