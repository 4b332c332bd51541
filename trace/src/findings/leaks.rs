//! References that nothing holds, with what hangs from them.
//!
//! The scan can miss a pointer, and the counts cannot tell a leak from what hangs from it. So a
//! warning needs both: no holder, and counts that show the line to be at fault. The rest are notes.

use super::analysis::Analysis;
use super::cycles::{self, Components};
use super::holding::{Accumulation, Holdings, Reference, with_more};
use super::leak_help::help_with_leaks;
use super::ranking::{Findings, Rank};
use super::singletons::taken_from_singleton;
use crate::format::{FrameId, StackId};
use crate::ledger::Ledger;
use crate::report::{Call, Finding, Level};
use crate::sites::Role;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// What is left behind in so many visits of a scene is no passing state.
const VISITS: usize = 3;
/// Nor are so many references, taken over so many frames of one visit.
const REFERENCES: u64 = 32;
const FRAMES: u32 = 150;

/// Reports leaks, and gives the makings of the objects that they account for.
pub fn leaks(analysis: &Analysis, found: &mut Findings) -> FxHashSet<StackId> {
    let snapshot = analysis.snapshot_until(u64::MAX);
    if snapshot.is_none() && !analysis.is_complete() {
        return FxHashSet::default();
    }
    let earlier = snapshot.filter(|it| it.event < analysis.ledger.now.event);
    let earlier = earlier.map(|it| Ledger::at(analysis.trace, analysis.ledger.rules, it.event));
    let mut holdings =
        Holdings::new(analysis, earlier.as_ref().unwrap_or(&analysis.ledger), snapshot);
    if holdings.memory.is_none() && !analysis.is_complete() {
        return FxHashSet::default();
    }
    withdraw_what_was_given_back(&mut holdings);
    lose_forgotten_nodes(&mut holdings);
    let (is_in_use, components) = what_is_in_use(&mut holdings);

    let holdings = &holdings;
    if analysis.is_complete() {
        engines_own(holdings, &is_in_use, found);
        taken_from_singleton(holdings, found);
    }
    let mut leaks = Leaks { holdings, is_explained: is_in_use.clone() };
    leaks.lost_autoreleases(found);
    let doubtful = leaks.lost_references(found);
    let mut is_held = leaks.is_explained.clone();
    holdings.reach(doubtful, &mut is_held);
    cycles::report(holdings, &components, &is_held, &mut leaks.is_explained, found);

    if holdings.is_at_exit {
        cycles_that_the_exit_broke(analysis, found);
    }

    let objects = 0..holdings.object_count();
    let leaked = objects.filter(|&object| !is_in_use[object] && leaks.is_explained[object]);
    leaked.filter_map(|object| holdings.shape(object).making()).collect()
}

/// By node, whether a root holds it, and the components of the rest.
fn what_is_in_use(holdings: &mut Holdings) -> (Vec<bool>, Components) {
    let is_in_use = holdings.in_use();
    let components = Components::among(holdings, &is_in_use);
    lose_what_only_points_back(holdings, &components, &is_in_use);
    (is_in_use, components)
}

/// The Director removes every listener as it ends, which frees a node that its own listener held.
fn cycles_that_the_exit_broke(analysis: &Analysis, found: &mut Findings) {
    let Some(snapshot) = analysis.trace.tables.last_snapshot_in_play() else { return };
    let ledger = Ledger::at(analysis.trace, analysis.ledger.rules, snapshot.event);
    let mut holdings = Holdings::new(analysis, &ledger, Some(snapshot));
    let (mut is_held, components) = what_is_in_use(&mut holdings);
    let lost = holdings.references.iter().filter(|reference| reference.lost > 0);
    holdings.reach(lost.map(|reference| reference.object), &mut is_held);
    let mut earlier = Findings::default();
    cycles::report(&holdings, &components, &is_held.clone(), &mut is_held, &mut earlier);
    let survivors = &analysis.ledger.survivors;
    let has_died = |made| survivors.binary_search_by_key(&made, |it| it.made.event).is_err();
    for finding in earlier.into_findings() {
        let is_cycle = finding.level == Level::Warning && finding.rule == Some("leak.cycle");
        if is_cycle && finding.object.is_some_and(has_died) {
            found.add(Rank::Growth, finding);
        }
    }
}

/// What the game let go of after the snapshot was not lost.
fn withdraw_what_was_given_back(holdings: &mut Holdings) {
    let (analysis, last) = (holdings.analysis, &holdings.analysis.ledger);
    let mut pairings = FxHashMap::default();
    for object in 0..holdings.object_count() {
        let made = holdings.survivor(object).made;
        let later = last.survivors.binary_search_by_key(&made, |survivor| survivor.made).ok();
        holdings.is_root[object] |= later.is_none();
        for at in holdings.to(object) {
            let reference = &mut holdings.references[at];
            let still_open = later.filter(|_| reference.lost > 0).map_or(0, |later| {
                let shape = last.survivors[later].shape;
                let pairing =
                    pairings.entry(shape).or_insert_with(|| analysis.pair(last.shape(shape)));
                pairing.items.get(reference.line).map_or(0, |item| item.open)
            });
            holdings.is_root[object] |= reference.lost > 0 && still_open == 0;
            reference.lost = reference.lost.min(still_open);
        }
    }
}

/// A node that lost its parent some frames ago, and that only the action manager still holds.
fn lose_forgotten_nodes(holdings: &mut Holdings) {
    let analysis = holdings.analysis;
    for object in 0..holdings.object_count() {
        let is_managers = |at: usize| {
            let (reference, site) =
                (&holdings.references[at], holdings.item(&holdings.references[at]).site);
            !holdings.is_games(reference)
                && !site.game.is_empty()
                && analysis.is_asked_by(site, "ActionManager")
        };
        let had_parent = || {
            let mut classes = holdings.former_holders(object).filter_map(|item| item.site.owner());
            classes.any(|class| analysis.sites.lineage.is_a(holdings.class(object), class))
        };
        let is_still = || {
            holdings
                .survivor(object)
                .spans
                .iter()
                .all(|it| holdings.ledger.now.frame - it.last.frame > 2)
        };
        if holdings.to(object).all(is_managers) && had_parent() && is_still() {
            holdings.to(object).for_each(|at| holdings.references[at].lost = 1);
        }
    }
}

/// The children of a leaked layer point at it, and do not hold it.
fn lose_what_only_points_back(
    holdings: &mut Holdings,
    components: &Components,
    is_in_use: &[bool],
) {
    let mut holding = FxHashMap::<usize, u32>::default();
    for link in holdings.links.iter().filter(|_| holdings.memory.is_some()) {
        let points_back = link.is_doubtful && components.are_together(link.from, link.to);
        link.reference
            .into_iter()
            .for_each(|at| *holding.entry(at).or_default() += u32::from(!points_back));
    }
    for (at, links) in holding {
        let reference = holdings.references[at];
        let item = holdings.item(&reference);
        if item.is_own() && !is_in_use[reference.object] {
            holdings.references[at].lost = item.open.saturating_sub(links);
        }
    }
}

/// Why what has built up is a leak, if it is.
pub fn recurrence(holdings: &Holdings, accumulation: &Accumulation) -> Option<String> {
    let Accumulation { references, visits, frames, is_overdue, .. } = *accumulation;
    // Without a snapshot, a small cache in a static looks the same.
    if !is_overdue || (holdings.memory.is_none() && references < REFERENCES) {
        None
    } else if visits >= VISITS {
        Some(format!("more were left behind in each of {visits} visits of a scene"))
    } else {
        (references >= REFERENCES && frames >= FRAMES)
            .then(|| format!("they built up over {frames} frames"))
    }
}

struct Leaks<'a> {
    holdings: &'a Holdings<'a>,
    /// By node, whether it is in use or a warning accounts for it.
    is_explained: Vec<bool>,
}

impl Leaks<'_> {
    /// One finding for each line. Gives the objects that got only a note.
    fn lost_references(&mut self, found: &mut Findings) -> Vec<usize> {
        let (holdings, analysis) = (self.holdings, self.holdings.analysis);
        let mut lines = FxHashMap::default();
        let mut groups = IndexMap::<Option<FrameId>, Vec<&Reference>>::new();
        let mut excused = Vec::new();
        for reference in holdings.references.iter().filter(|reference| reference.lost > 0) {
            let credit = (holdings.survivor(reference.object).shape, reference.line);
            let unpaired_line =
                || analysis.unpaired_line(holdings.pairing(reference.object), reference.line);
            if analysis.norms.lasts_in_baseline(holdings.item(reference)) {
                excused.push(reference.object);
            } else {
                groups
                    .entry(*lines.entry(credit).or_insert_with(unpaired_line))
                    .or_default()
                    .push(reference);
            }
        }
        let judged = groups.into_iter().map(|(line, lost)| (line, self.confirmation(&lost), lost));
        let (sure, doubtful): (Vec<_>, Vec<_>) =
            judged.partition(|(_, reason, _)| reason.is_some());
        // No lost object is counted as hanging from another.
        let mut is_counted = self.is_explained.clone();
        sure.iter().flat_map(|(.., lost)| lost).for_each(|it| is_counted[it.object] = true);
        let mut warnings = Vec::new();
        for (line, reason, lost) in &sure {
            let unused = lost.iter().filter(|it| !self.is_explained[it.object]);
            let held =
                unused.flat_map(|it| holdings.from(it.object)).map(|at| holdings.links[at].to);
            let hanging = holdings.reach(held, &mut is_counted);
            let mut finding = describe(holdings, *line, lost, Level::Warning, hanging);
            finding.message += &format!(": {}", reason.as_deref().unwrap_or_default());
            warnings.push((finding, &lost[..]));
        }
        help_with_leaks(holdings, &mut warnings);
        warnings.into_iter().for_each(|(finding, _)| found.add(Rank::Leak, finding));
        self.is_explained = is_counted;
        holdings.reach(excused, &mut self.is_explained);

        for (line, _, lost) in &doubtful {
            if holdings.memory.is_none() && lost.iter().all(|it| self.is_explained[it.object]) {
                continue;
            }
            let mut finding = describe(holdings, *line, lost, Level::Note, 0);
            finding.message = match holdings.memory {
                Some(_) => format!(
                    "{} may have leaked: no pointer was found for this reference, but too few were left behind to be sure",
                    finding.subject()
                ),
                None => format!(
                    "{}, and nothing shows whether it is meant to last as long as the game",
                    finding.message
                ),
            };
            found.add(Rank::Remark, finding);
        }
        doubtful.iter().flat_map(|(.., lost)| lost).map(|it| it.object).collect()
    }

    /// What the counts add to the lack of a holder.
    fn confirmation(&self, lost: &[&Reference]) -> Option<String> {
        let at_exit =
            || lost.iter().find_map(|it| self.confirmation_at_exit(it, lost.len() as u64));
        let at_exit = self.holdings.analysis.is_complete().then(at_exit).flatten();
        let accumulation = self.holdings.accumulation(lost.iter().copied());
        recurrence(self.holdings, &accumulation).or(at_exit.map(str::to_owned))
    }

    /// `lost` is how many references its line left behind.
    fn confirmation_at_exit(&self, reference: &Reference, lost: u64) -> Option<&'static str> {
        let (holdings, analysis) = (self.holdings, self.holdings.analysis);
        let item = holdings.item(reference);
        let is_out_of_use = !self.is_explained[reference.object];
        // Without a snapshot, a static or an uncounted singleton may be keeping a few on purpose.
        let may_last =
            |class| !analysis.sites.lineage.is_counted(class) && !analysis.was_destroyed(class);
        let may_be_kept = holdings.memory.is_none()
            && lost < REFERENCES
            && holdings.takers(reference).first().is_some_and(|it| may_last(it.function.owner));
        let is_over = holdings.has_closed_its_scenes && !may_be_kept;
        if !holdings.is_games(reference) {
            Some("it has left the scene, and the engine still holds it for this line")
        } else if analysis.norms.returns(item).is_some_and(|returns| returns.is_local) {
            Some("for other objects, the same call of this function gives the reference back")
        } else if holdings.has_outlived_its_taker(reference) {
            Some("the object that took the reference has died without giving it back")
        } else if analysis.norms.returned(item).is_some()
            && (is_over || holdings.accumulation([reference].into_iter()).is_overdue)
        {
            Some("other objects from this line gave the reference back")
        } else if is_over
            && is_out_of_use
            && holdings.former_holders(reference.object).next().is_some()
        {
            Some("its other holders have let go")
        } else {
            None
        }
    }

    /// Autoreleases that no drain will release.
    fn lost_autoreleases(&mut self, found: &mut Findings) {
        let (holdings, analysis) = (self.holdings, self.holdings.analysis);
        for object in (0..holdings.object_count()).filter(|&object| holdings.shape(object).lost > 0)
        {
            let (shape, pairing) = (holdings.shape(object), holdings.pairing(object));
            let hanging = holdings.reach([object], &mut self.is_explained).saturating_sub(1);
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

pub fn describe(
    holdings: &Holdings,
    line: Option<FrameId>,
    lost: &[&Reference],
    level: Level,
    hanging: u64,
) -> Finding {
    let (analysis, first) = (holdings.analysis, lost[0]);
    let (shape, pairing) = (holdings.shape(first.object), holdings.pairing(first.object));
    let item = holdings.item(first);
    let count = lost.chunk_by(|one, other| one.object == other.object).count() as u64;
    let mut finding = Finding::new(level, "leak.unreleased", analysis.class_name(shape), count);
    finding.object = Some(holdings.survivor(first.object).made.event);
    finding.message = format!("{} is never released{}", finding.subject(), with_more(hanging));
    finding.blame(analysis.place(line), "nothing gives back the reference that this takes");
    if line != item.site.line() {
        finding.related.extend(analysis.remark(item.site.line(), "the reference is taken here"));
    }
    let returned = analysis.norms.returns(item).and_then(|returns| returns.by);
    finding.related.extend(analysis.remark(returned, "other objects are given back here"));
    for rival in pairing.lasting().map(|pair| &pairing.items[pair.credit]) {
        if item.is_own()
            && rival.is_own()
            && rival.familiarity == 0
            && rival.site.owner() == item.site.owner()
        {
            finding
                .candidates
                .extend(analysis.remark(rival.site.line(), "or this is the one never given back"));
        }
    }
    finding.account = analysis.account(shape, pairing);
    finding.story = analysis.story(shape, pairing);
    if !item.is_own() {
        finding.story.iter_mut().for_each(|step| step.by_holder = false);
    }
    finding.story.push(analysis.step(Call::Shutdown, None));
    finding
}

/// One note for all that only the engine holds.
fn engines_own(holdings: &Holdings, is_in_use: &[bool], found: &mut Findings) {
    let analysis = holdings.analysis;
    let mut classes = IndexMap::<_, (u64, usize)>::new();
    for object in (0..holdings.object_count()).filter(|&object| is_in_use[object]) {
        let references = &holdings.references[holdings.to(object)];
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
