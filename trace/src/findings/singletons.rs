//! A release of a reference that a singleton was keeping.

use super::holding::Holdings;
use super::ranking::{Findings, Rank};
use crate::ledger::CallGroup;
use crate::pairing::Tier;
use crate::report::{Call, Finding, Level, StoryStep};
use crate::sites::{CallSite, Ownership, Role};
use rustc_hash::FxHashSet;

/// A singleton keeps what one of its lines takes until the game ends. If another class gave such a
/// reference up, only luck has kept the singleton from using a dead object.
pub fn taken_from_singleton(holdings: &Holdings, found: &mut Findings) {
    let analysis = holdings.analysis;
    let mut kept = FxHashSet::default();
    for reference in &holdings.references {
        let item = holdings.item(reference);
        let only_by_strangers =
            analysis.norms.returns(item).is_some_and(|returns| returns.surest == Tier::HandOver);
        if item.is_own() && only_by_strangers && holdings.is_singletons(reference) {
            kept.insert(item.site.line());
        }
    }
    let is_set_up_once = |site: &CallSite| {
        site.role() == Role::Constructor
            && site.game.iter().any(|caller| caller.function.role == Role::Singleton)
    };
    let takes = |line: &CallGroup| {
        let site = analysis.sites.of(line.call, line.stack);
        site.ownership == Ownership::Own && (kept.contains(&site.line()) || is_set_up_once(site))
    };
    for (shape, count) in
        analysis.shapes().filter(|(shape, _)| shape.is_whole() && shape.lines.iter().any(takes))
    {
        let pairing = analysis.pair(shape);
        for pair in pairing.pairs.iter().filter(|pair| pair.tier >= Tier::Callers) {
            let (credit, debit) = (&pairing.items[pair.credit], &pairing.items[pair.debit]);
            let is_other_class = debit.is_own()
                && credit.line.epoch != debit.line.epoch
                && debit
                    .site
                    .game
                    .iter()
                    .all(|caller| Some(caller.function.owner) != credit.site.owner());
            if !takes(&credit.line) || !is_other_class || analysis.norms.is_sure_of(credit, debit) {
                continue;
            }
            let mut finding =
                Finding::new(Level::Warning, "owner.overdrawn", analysis.class_name(shape), count);
            finding.message = format!(
                "{} seems to have lost a reference that a singleton was keeping",
                finding.subject()
            );
            finding.blame(
                analysis.place(debit.site.line()),
                "this code gives up a reference that it did not take",
            );
            finding.advise(
                "crash if the singleton uses the object again",
                "skip this call for the singleton's object, unless the singleton hands its reference over",
            );
            finding.related.extend(
                analysis.remark(credit.site.line(), "the singleton takes the reference here"),
            );
            finding.account = analysis.account(shape, &pairing);
            // A scenario has one caller, so the singleton becomes a container that is given the object.
            let taken = |call| analysis.step(call, credit.site.line());
            finding.story = vec![
                taken(Call::New),
                taken(Call::Autorelease),
                StoryStep { by_holder: true, ..taken(Call::Retain) },
                analysis.step(debit.line.call, debit.site.line()),
            ];
            found.add(Rank::Overdrawn, finding);
        }
    }
}
