//! Objects that pile up while the game runs, although their counts balance.

use super::analysis::Analysis;
use super::holding::{Holdings, Link, Reference};
use super::ranking::{Findings, Rank};
use super::stacked_scenes::stacked_scenes;
use super::trends::{Pile, Stretch, piles, sawteeth};
use crate::format::StackId;
use crate::ledger::Ledger;
use crate::report::{Call, Finding, Level, PathStep};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// The least rise that is worth a note, and a warning.
const NOTE: u32 = 12;
const WARNING: u32 = 32;
/// A game that has not ended may be filling a cache, unless that went on for so many visits of a
/// scene, or for so many frames of one.
const VISITS: usize = 5;
const FRAMES: u32 = 600;
/// How far up from an object its holders are searched for another pile.
const HOLDERS: usize = 64;
/// At how many moments the holders of piles are sought. Each takes a pass over the events.
const MOMENTS: usize = 4;

/// `leaked` has the makings whose objects other findings account for.
pub fn growth(analysis: &Analysis, leaked: &FxHashSet<StackId>, found: &mut Findings) {
    let samples = analysis.ledger.census.moments().len();
    let mut piles = piles(analysis, leaked, samples);
    let mut left_out = leaked.clone();
    let is_plain = |pile: &&Pile| pile.is_steady && matches!(pile.stretch, Stretch::WholeRun);
    left_out.extend(piles.iter().filter(is_plain).flat_map(|pile| &pile.makings));
    let ended = sawteeth(analysis, &left_out, samples);
    for pile in ended.into_iter().filter(|pile| pile.rise >= NOTE) {
        piles.retain(|other| !other.makings.contains(&pile.makings[0]));
        piles.push(pile);
    }
    piles.sort_by_key(|pile| std::cmp::Reverse((pile.is_of_scenes, pile.is_steady, pile.rise)));

    // The game may free a pile as it exits, so its holders are sought where it was tallest.
    let moments = analysis.ledger.census.moments();
    let mut by_moment = IndexMap::<u64, Vec<usize>>::new();
    for (at, pile) in piles.iter().enumerate() {
        let top = moments[pile.top].event;
        let moment = analysis.snapshot_until(top).map_or(top, |snapshot| snapshot.event);
        if by_moment.is_empty() || (pile.is_steady && by_moment.len() < MOMENTS) {
            by_moment.entry(moment).or_default();
        }
        let nearest = by_moment.iter_mut().min_by_key(|(other, _)| other.abs_diff(moment));
        nearest.into_iter().for_each(|(_, piles)| piles.push(at));
    }
    for (moment, due) in by_moment {
        let ledger = Ledger::at(analysis.trace, analysis.ledger.rules, moment);
        let holdings = Holdings::new(analysis, &ledger, analysis.snapshot_until(moment));
        let roots = outermost(&holdings, &piles).into_iter().filter(|(at, _)| due.contains(at));
        roots.for_each(|(_, held)| report(&holdings, &held, found));
    }
}

/// A pile, and the commonest kind of reference to its objects.
struct Held<'a> {
    pile: &'a Pile,
    references: Vec<&'a Reference>,
    /// From a root to the oldest of them.
    path: Vec<Link>,
    /// The rise of the piles that hang from it.
    hanging: u32,
}

fn report(holdings: &Holdings, held: &Held, found: &mut Findings) {
    let (pile, first) = (held.pile, held.references[0]);
    let accumulation = holdings.accumulation(held.references.iter().copied());
    let recurs = accumulation.fresh_visits >= VISITS;
    let is_large = pile.rise >= WARNING
        || (recurs && pile.rise + held.hanging >= WARNING)
        || is_orphaned(holdings, first);
    let is_long = accumulation.is_overdue && (recurs || accumulation.frames >= FRAMES);
    // Objects that come and go vary in number by chance, and then none of them is old.
    let oldest = held.references.iter().map(|it| holdings.taken(it).first.frame).min();
    let is_no_chance = oldest <= Some(holdings.ledger.now.frame / 2) || pile.is_beyond_chance;
    let has_lasted = match pile.stretch {
        Stretch::WholeRun => is_no_chance && (is_long || holdings.analysis.is_complete()),
        Stretch::EndOfRun => is_long,
        Stretch::LifeOfItsHolder => true,
    };
    let has_line = !holdings.item(first).site.game.is_empty();
    let is_warning = pile.is_steady && (pile.is_of_scenes || (is_large && has_lasted && has_line));
    let least = match (has_line, pile.is_steady && recurs) {
        (false, _) => WARNING,
        (true, false) => NOTE,
        (true, true) => 0,
    };
    let is_notable = pile.rise >= least && (is_no_chance || pile.is_steady);
    if is_warning || pile.is_of_scenes || is_notable {
        let rank = if is_warning { Rank::Growth } else { Rank::Remark };
        found.add(rank, describe(holdings, held, is_warning));
    }
}

/// The piles that do not hang from another, each with its index.
fn outermost<'a>(holdings: &'a Holdings, piles: &'a [Pile]) -> Vec<(usize, Held<'a>)> {
    let mut by_making = FxHashMap::default();
    for (at, pile) in piles.iter().enumerate().rev() {
        by_making.extend(pile.makings.iter().map(|&making| (making, at)));
    }
    let pile_of = |node| {
        let making = (node < holdings.object_count()).then(|| holdings.shape(node).making());
        by_making.get(&making??).copied()
    };
    let mut kinds = vec![IndexMap::<_, Vec<usize>>::new(); piles.len()];
    for (at, reference) in holdings.references.iter().enumerate() {
        if let Some(pile) = pile_of(reference.object) {
            let site = holdings.item(reference).site;
            kinds[pile].entry((site.line(), site.owner())).or_default().push(at);
        }
    }
    let paths = holdings.shortest_paths();
    let links: FxHashMap<_, _> =
        holdings.links.iter().rev().map(|link| (link.reference, *link)).collect();
    let scenes = piles.iter().position(|pile| pile.is_of_scenes);
    let mut hanging = vec![0; piles.len()];
    let mut roots = Vec::new();
    for (at, (pile, kinds)) in piles.iter().zip(kinds).enumerate() {
        let is_games = |kind: &Vec<usize>| holdings.is_games(&holdings.references[kind[0]]);
        let Some(commonest) =
            kinds.into_values().rev().max_by_key(|kind| (kind.len(), is_games(kind)))
        else {
            continue;
        };
        let first = &holdings.references[commonest[0]];
        // Several pointers may fit one reference, and a listener's own lambda is not its holder.
        let nearest = paths[first.object].filter(|link| link.reference == Some(commonest[0]));
        let last = nearest.or(links.get(&Some(commonest[0])).copied());
        // Without a snapshot, the holder of a leak may be out of any root's reach.
        let guessed = |node| {
            links.get(&holdings.to(node).next()).copied().filter(|_| holdings.memory.is_none())
        };
        let above = |link: &Link| {
            paths[link.from].or_else(|| guessed(link.from).filter(|it| it.reference.is_some()))
        };
        let mut path: Vec<Link> = std::iter::successors(last, above).take(HOLDERS).collect();
        path.reverse();
        let outer = path.iter().find_map(|link| pile_of(link.from).filter(|&other| other != at));
        // The objects in a scene are too many for each guess at a parent to be right.
        let guessed_scene =
            scenes.filter(|_| holdings.memory.is_none() && !holdings.is_games(first));
        let is_in_use = holdings.memory.is_none()
            || holdings.is_root[first.object]
            || paths[first.object].is_some();
        match outer.or(guessed_scene).filter(|_| !pile.is_of_scenes) {
            Some(outer) => hanging[outer] += pile.rise,
            None if is_in_use => {
                let references = commonest.iter().map(|&it| &holdings.references[it]).collect();
                roots.push((at, Held { pile, references, path, hanging: 0 }));
            }
            None => {}
        }
    }
    roots.into_iter().map(|(at, held)| (at, Held { hanging: hanging[at], ..held })).collect()
}

/// Whether a service of the engine holds this for an object of the game that has died.
fn is_orphaned(holdings: &Holdings, reference: &Reference) -> bool {
    let site = holdings.item(reference).site;
    let services = ["Dispatcher", "Manager", "Scheduler", "NotificationCenter"];
    services.iter().any(|name| holdings.analysis.is_asked_by(site, name))
        && !holdings.is_games(reference)
        && holdings.has_outlived_its_taker(reference)
}

fn describe(holdings: &Holdings, held: &Held, is_warning: bool) -> Finding {
    let (analysis, pile, hold, hanging) =
        (holdings.analysis, held.pile, held.references[0], held.hanging);
    let path: Vec<PathStep> =
        if holdings.memory.is_some() { holdings.steps(&held.path) } else { Vec::new() };
    let (shape, item) = (holdings.shape(hold.object), holdings.item(hold));
    let level = if is_warning { Level::Warning } else { Level::Note };
    let mut finding =
        Finding::new(level, "leak.growth", analysis.class_name(shape), pile.rise.into());
    let holder = item.site.asker.filter(|asker| !asker.function.is_free);
    let holder =
        holder.map_or("a function", |asker| analysis.sites.codes.text(asker.function.owner));
    let holder = path.last().map_or(holder, |step| &step.holder);
    let trend = if pile.is_steady {
        "and their number was still rising"
    } else {
        "though their number may be bounded"
    };
    finding.message =
        format!("objects of class {} pile up, held by {holder}, {trend}", finding.class);
    if hanging > 0 {
        finding.message += &format!("; about {hanging} others pile up with them");
    }
    let maker = analysis.maker(shape);
    let holding =
        item.site.game.first().map(|caller| caller.frame).filter(|_| item.line.call != Call::New);
    let mut candidates =
        if pile.is_of_scenes { stacked_scenes(analysis) } else { Vec::new() }.into_iter();
    match candidates.next() {
        Some(first) => finding.blame(Some(first.place), first.text),
        None => {
            finding.blame(analysis.place(holding.or(maker)), "what this adds is never taken away")
        }
    }
    finding.candidates.extend(candidates);
    let fix = if pile.is_of_scenes {
        "if the player cannot return to these scenes, pop them or do not push over them: `replaceScene` replaces only the top one"
    } else if analysis.is_asked_by(item.site, "ActionManager") {
        "stop this action when its node leaves for good, as a removal with cleanup does"
    } else if is_orphaned(holdings, hold) {
        "unregister it when the object that registered it ends, in its `onExit` or its destructor"
    } else {
        "if the game no longer needs the old ones, remove them from their holder"
    };
    if is_warning {
        finding.advise("use more memory the longer the game runs", fix);
    }
    let made = analysis.remark(maker, "they are made here");
    finding.related.extend(made.filter(|made| Some(&made.place) != finding.cause.as_ref()));
    finding.account = analysis.account(shape, holdings.pairing(hold.object));
    Finding { path, object: Some(holdings.survivor(hold.object).made.event), ..finding }
}
