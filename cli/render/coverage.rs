//! What a campaign exercised: sizes and rules.

use super::table::table;
use poolproof_harness::conform::Tally;
use poolproof_harness::generate::Dimension;
use poolproof_harness::{Abilities, Edition, Engine, Keyword, Rule};

/// The operations with which large programs are built.
fn keywords() -> impl Iterator<Item = Keyword> {
    Keyword::all().filter(|keyword| Abilities::core().reaches(keyword.rule()))
}

/// One row for each dimension. Operations that came within a tenth of the largest size share a figure.
pub fn sizes(tallies: &[(Edition, Tally)]) -> String {
    let mut rows = vec![["size of", "reached", "by"].map(str::to_owned).to_vec()];
    for &dimension in Dimension::ALL {
        let largest = |keyword| {
            let each = tallies.iter().map(|(_, tally)| tally.coverage.largest(keyword, dimension));
            (keyword, each.max().unwrap_or(0))
        };
        let applied: Vec<_> = keywords().map(largest).filter(|&(_, size)| size > 0).collect();
        let top = applied.iter().map(|&(_, size)| size).max().unwrap_or(0);
        let (near, behind): (Vec<_>, Vec<_>) =
            applied.iter().partition(|(_, size)| u64::from(*size) * 10 > u64::from(top) * 9);
        let reached = near.iter().map(|&(_, size)| size).min().unwrap_or(0);
        let mut by = if near.is_empty() {
            "no operation".to_owned()
        } else if applied.len() < keywords().count() {
            near.iter().map(|(keyword, _)| keyword.spelling()).collect::<Vec<_>>().join(" ")
        } else {
            format!("every {}operation", if behind.is_empty() { "" } else { "other " })
        };
        for (keyword, size) in behind {
            by += &format!("; {keyword} {size}");
        }
        rows.push(vec![dimension.name().to_owned(), format!("{reached:7}"), by]);
    }
    table(&rows, usize::MAX)
}

/// A dash marks a rule that the rule set does not have, unless it was mixed with others. Those of an extension that was not
/// tested have no row.
pub fn rules(tallies: &[(Edition, Tally)], abilities: &Abilities) -> String {
    let engines = tallies.iter().map(|(edition, _)| Engine::of(*edition).to_string());
    let mut rows = vec![["times exercised".to_owned()].into_iter().chain(engines).collect()];
    for &rule in Rule::ALL.iter().filter(|&&rule| abilities.reaches(rule)) {
        let times = tallies.iter().map(|(edition, tally)| match may_apply(rule, *edition, tally) {
            true => tally.coverage.times(rule).to_string(),
            false => "-".to_owned(),
        });
        rows.push([rule.id().to_owned()].into_iter().chain(times).collect());
    }
    table(&rows, 1)
}

fn may_apply(rule: Rule, edition: Edition, tally: &Tally) -> bool {
    let is_mixed_in = tally.mixed_programs > 0 && tally.coverage.times(rule) > 0;
    rule.applies_to(edition) || is_mixed_in
}

/// How many of the rules that apply were exercised under some rule set, and how many apply.
pub fn rules_exercised(tallies: &[(Edition, Tally)], abilities: &Abilities) -> (usize, usize) {
    let applies =
        |rule: &&Rule| tallies.iter().any(|(edition, tally)| may_apply(**rule, *edition, tally));
    let was_met = |rule: &&Rule| tallies.iter().any(|(_, tally)| tally.coverage.times(**rule) > 0);
    let applying = || Rule::ALL.iter().filter(|&&rule| abilities.reaches(rule)).filter(applies);
    (applying().filter(was_met).count(), applying().count())
}
