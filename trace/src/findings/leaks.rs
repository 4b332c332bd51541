//! What is still alive when the game has exited: leaks by their roots, with what hangs from them.

use super::analysis::Analysis;
use super::cycles::cycles;
use super::holders::{Holdings, Reference, reach, with_more};
use super::ranking::{Findings, Rank};
use super::standing::{Exit, Standing};
use crate::format::StackId;
use crate::ledger::CallGroup;
use crate::pairing::Tier;
use crate::report::{Call, Finding, Level, StoryStep};
use crate::sites::{CallSite, Ownership, Role};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// Reports leaks, and gives the makings of the objects that they account for.
pub fn leaks(analysis: &Analysis, found: &mut Findings) -> FxHashSet<StackId> {
    if !analysis.is_complete() {
        return FxHashSet::default();
    }
    let holdings = Holdings::new(analysis, &analysis.ledger);
    let exit = Exit::new(&holdings);
    let standings: Vec<_> =
        holdings.references.iter().map(|reference| (reference, exit.standing(reference))).collect();
    let with = |wanted: fn(Standing) -> bool| {
        standings.iter().copied().filter(move |&(_, standing)| wanted(standing))
    };
    let objects_with = |wanted| with(wanted).map(|(reference, _)| reference.object);
    let held = holdings.held();

    let mut is_in_use = vec![false; held.len()];
    let unjudged = (0..held.len()).filter(|&object| {
        let shape = holdings.shape(object);
        shape.pending > 0
            || !shape.is_whole()
            || (holdings.to(object).is_empty() && shape.lost == 0)
    });
    reach(
        &held,
        objects_with(|standing| standing == Standing::InUse).chain(unjudged),
        &mut is_in_use,
    );
    engines_own(&holdings, &is_in_use, found);
    taken_from_singleton(&holdings, &exit, found);

    let mut roots = Roots { holdings: &holdings, held: &held, is_explained: is_in_use.clone() };
    roots.report_lost(found);
    roots.report(with(|standing| matches!(standing, Standing::Leaked(_))), Level::Warning, found);
    let mut is_held_from_outside = roots.is_explained.clone();
    let doubtful =
        objects_with(|standing| matches!(standing, Standing::ProbablyLeaked(_) | Standing::Kept));
    reach(&held, doubtful, &mut is_held_from_outside);
    cycles(&holdings, &held, exit.closed_its_scenes, &mut is_held_from_outside, found);
    // A wrong guess at a parent can hide a cycle, but not that its members have outlived the game.
    if exit.closed_its_scenes && !found.has(Rank::Leak) {
        let detached = with(|standing| standing == Standing::Hanging).filter(|(reference, _)| {
            !is_held_from_outside[reference.object] && holdings.is_games(reference)
        });
        let is_normal = |(reference, _): &(&Reference, _)| {
            analysis.norms.returns(holdings.item(reference)).is_some()
        };
        let standing =
            Standing::Leaked("nothing in use holds it, so it is probably part of a cycle");
        let likeliest = detached.min_by_key(is_normal).map(|(reference, _)| (reference, standing));
        roots.report(likeliest.into_iter(), Level::Warning, found);
    }
    // A holder that is still in use may have lost track of a reference all the same.
    let overtaken = holdings
        .references
        .iter()
        .filter(|reference| is_in_use[reference.object] && exit.is_overtaken(reference));
    let standing =
        Standing::Leaked("younger objects from this line gave the reference back, and far sooner");
    if !found.has(Rank::Leak) {
        roots.report(overtaken.map(|reference| (reference, standing)), Level::Warning, found);
    }
    let level = if found.has(Rank::Leak) { Level::Note } else { Level::Warning };
    roots.report(with(|standing| matches!(standing, Standing::ProbablyLeaked(_))), level, found);
    roots.report(with(|standing| standing == Standing::Kept), Level::Note, found);

    reach(&held, objects_with(|standing| standing == Standing::Kept), &mut is_in_use);
    let leaked = (0..held.len()).filter(|&object| {
        !is_in_use[object] && (roots.is_explained[object] || is_held_from_outside[object])
    });
    leaked.filter_map(|object| holdings.shape(object).making()).collect()
}

/// Reports references as the roots of leaks.
struct Roots<'a> {
    holdings: &'a Holdings<'a>,
    held: &'a [Vec<usize>],
    is_explained: Vec<bool>,
}

impl Roots<'_> {
    fn report<'r>(
        &mut self,
        references: impl Iterator<Item = (&'r Reference, Standing)>,
        level: Level,
        found: &mut Findings,
    ) {
        let (holdings, analysis) = (self.holdings, self.holdings.analysis);
        let mut lines = FxHashMap::default();
        let mut groups = IndexMap::<_, (&Reference, Standing, Vec<usize>)>::new();
        for (reference, standing) in references {
            let credit = (holdings.survivor(reference.object).shape, reference.line);
            let unpaired_line =
                || analysis.unpaired_line(holdings.pairing(reference.object), reference.line);
            let line = *lines.entry(credit).or_insert_with(unpaired_line);
            groups
                .entry(line)
                .or_insert((reference, standing, Vec::new()))
                .2
                .push(reference.object);
        }
        for (first, standing, mut objects) in groups.into_values() {
            objects.dedup();
            let count = objects.len() as u64;
            let fresh = objects.iter().filter(|&&object| !self.is_explained[object]).count() as u64;
            let hanging = reach(self.held, objects, &mut self.is_explained) - fresh;
            if level == Level::Note && fresh == 0 {
                continue;
            }
            let mut finding = holdings.leak(first, level, count, hanging);
            if let Standing::Leaked(reason) | Standing::ProbablyLeaked(reason) = standing {
                finding.message += &format!(": {reason}");
            } else {
                finding.message += ", which is fine if it is meant to last as long as the game";
                finding.fix.clear();
            }
            found.add(if level == Level::Note { Rank::Remark } else { Rank::Leak }, finding);
        }
    }

    /// Autoreleases that no drain will release.
    fn report_lost(&mut self, found: &mut Findings) {
        let (holdings, analysis) = (self.holdings, self.holdings.analysis);
        for object in (0..self.held.len()).filter(|&object| holdings.shape(object).lost > 0) {
            let (shape, pairing) = (holdings.shape(object), holdings.pairing(object));
            let hanging = reach(self.held, [object], &mut self.is_explained).saturating_sub(1);
            let Some(entry) =
                pairing.items.iter().rfind(|item| item.line.call == Call::Autorelease)
            else {
                continue;
            };
            let dying =
                entry.site.game.iter().find(|caller| caller.function.role == Role::Destructor);
            let line = dying.map(|caller| caller.frame).or(analysis.receiving_line(
                entry.site,
                analysis.class(shape),
                None,
            ));
            if line.is_none_or(|line| analysis.sites.main_loop.contains(&line)) {
                continue;
            }
            let mut finding =
                Finding::new(Level::Warning, "pool.lost", analysis.class_name(shape), 1);
            finding.message = format!(
                "{} that was autoreleased during a drain is lost{}",
                finding.subject(),
                with_more(hanging)
            );
            finding.blame(analysis.place(line), "no drain will release this");
            finding.advise(
                "leak the object, and say nothing",
                "a destructor must not call `autorelease` or `create`: keep the reference, and release it after the object's last use",
            );
            finding.account = analysis.account(shape, pairing);
            found.add(Rank::Leak, finding);
        }
    }
}

/// A singleton keeps what one of its lines takes until the game ends. If another class gave such a
/// reference up, only luck has kept the singleton from using a dead object.
fn taken_from_singleton(holdings: &Holdings, exit: &Exit, found: &mut Findings) {
    let analysis = holdings.analysis;
    let mut kept = FxHashSet::default();
    for reference in &holdings.references {
        let item = holdings.item(reference);
        let only_by_strangers =
            analysis.norms.returns(item).is_some_and(|returns| returns.surest == Tier::HandOver);
        if item.is_own() && only_by_strangers && exit.is_singletons(reference) {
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

/// One note for all that only the engine holds.
fn engines_own(holdings: &Holdings, is_in_use: &[bool], found: &mut Findings) {
    let analysis = holdings.analysis;
    let mut classes = IndexMap::<_, (u64, usize)>::new();
    for object in (0..is_in_use.len()).filter(|&object| is_in_use[object]) {
        let references = holdings.to(object);
        if !references.is_empty()
            && !references.iter().any(|reference| holdings.is_games(reference))
        {
            classes.entry(holdings.class(object)).or_insert((0, object)).0 += 1;
        }
    }
    let Some(&(most, example)) = classes.values().max() else { return };
    let total = classes.values().map(|&(count, _)| count).sum();
    let mut finding = Finding::new(
        Level::Note,
        "leak.unreleased",
        analysis.class_name(holdings.shape(example)),
        total,
    );
    let why = if analysis.ledger.pools.has_shut_down {
        "which is not the game's to mend"
    } else {
        "since the game did not shut it down"
    };
    finding.message =
        format!("the engine still held objects at exit ({most} of class {}), {why}", finding.class);
    found.add(Rank::Background, finding);
}
