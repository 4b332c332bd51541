//! Objects that pile up while the game runs, although their counts balance.

use super::analysis::Analysis;
use super::holders::{Holder, Holdings, Reference};
use super::ranking::{Findings, Rank};
use super::stacked_scenes::stacked_scenes;
use crate::format::{FrameId, StackId};
use crate::ledger::{End, Ledger};
use crate::report::{Call, Finding, Level};
use crate::sites::{Role, Word};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

/// Fewer samples than this show no trend.
const SAMPLES: usize = 8;
/// The least rise that is worth a note, and a warning. Scenes are large, and few are ever needed.
const NOTE: u32 = 12;
const WARNING: u32 = 32;
const SCENES: u32 = 3;
/// The least rise of objects that a service keeps for owners that have died.
const ORPHANS: u32 = 4;
/// In how many samples a pile must rise within the life of one holder.
const SAWTOOTH_STEPS: usize = 5;
/// How far up from an object its holders are searched for another pile.
const HOLDERS: usize = 32;

/// The objects of one class from one line.
struct Pile {
    makings: Vec<StackId>,
    is_of_scenes: bool,
    /// The sample at which it was last near its greatest.
    top: usize,
    rise: u32,
    /// Whether it rose to the end, without slowing.
    is_steady: bool,
}

/// `leaked` has the makings whose objects other findings account for.
pub fn growth(analysis: &Analysis, leaked: &FxHashSet<StackId>, found: &mut Findings) {
    let samples = analysis.ledger.census.moments().len();
    report(analysis, &piles(analysis, leaked, samples), found);
    if !found.has(Rank::Growth) {
        report(analysis, tallest_sawtooth(analysis, leaked, samples).as_slice(), found);
    }
}

fn report(analysis: &Analysis, piles: &[Pile], found: &mut Findings) {
    let moments = analysis.ledger.census.moments();
    let Some(top) = piles.iter().map(|pile| pile.top).min() else { return };
    // The game may free the pile as it exits, so the holders are sought at an earlier moment.
    let ledger = Ledger::at(analysis.trace, analysis.ledger.rules, moments[top]);
    let holdings = Holdings::new(analysis, &ledger);
    let mut by_making = FxHashMap::default();
    for (at, pile) in piles.iter().enumerate() {
        by_making.extend(pile.makings.iter().map(|&making| (making, at)));
    }
    let pile_of = |object| by_making.get(&holdings.shape(object).making()?).copied();

    let mut holds = vec![IndexMap::<_, (u64, &Reference)>::new(); piles.len()];
    for reference in &holdings.references {
        if let Some(pile) = pile_of(reference.object) {
            let site = holdings.item(reference).site;
            holds[pile].entry((site.line(), site.owner())).or_insert((0, reference)).0 += 1;
        }
    }
    let do_scenes_pile = piles.iter().any(|pile| pile.is_of_scenes);
    let mut roots = Vec::new();
    let mut hanging = 0;
    for (at, (pile, holds)) in piles.iter().zip(holds).enumerate() {
        let commonest =
            holds.into_values().rev().max_by_key(|&(count, hold)| (count, holdings.is_games(hold)));
        let Some((_, hold)) = commonest else { continue };
        let above = std::iter::successors(Some(hold), |hold| match hold.holder {
            Holder::Alive(holder) => holdings.to(holder).first(),
            Holder::Gone | Holder::Unknown => None,
        });
        let mut piles_above = above.take(HOLDERS).filter_map(|hold| pile_of(hold.object));
        // The objects in a scene are too many for each guess at a parent to be right.
        let hangs =
            piles_above.any(|other| other != at) || (do_scenes_pile && !holdings.is_games(hold));
        if hangs && !pile.is_of_scenes {
            hanging += u64::from(pile.rise);
        } else {
            roots.push((pile, hold));
        }
    }
    roots
        .sort_by_key(|(pile, _)| std::cmp::Reverse((pile.is_of_scenes, pile.is_steady, pile.rise)));
    for (pile, hold) in roots {
        let is_large = pile.is_of_scenes || pile.rise >= WARNING || is_orphaned(&holdings, hold);
        let has_line = pile.is_of_scenes || !holdings.item(hold).site.game.is_empty();
        let is_warning = pile.is_steady && is_large && has_line && !found.has(Rank::Crash);
        if is_warning || pile.is_of_scenes || pile.rise >= if has_line { NOTE } else { WARNING } {
            let finding = describe(&holdings, pile, hold, is_warning, std::mem::take(&mut hanging));
            found.add(if is_warning { Rank::Growth } else { Rank::Remark }, finding);
        }
    }
}

/// Whether a service of the engine holds this for an object of the game that has died.
fn is_orphaned(holdings: &Holdings, hold: &Reference) -> bool {
    let (analysis, site) = (holdings.analysis, holdings.item(hold).site);
    let is_service =
        ["Dispatcher", "Manager", "Scheduler"].iter().any(|name| analysis.is_asked_by(site, name));
    let has_died = |owner| {
        analysis.sites.lineage.is_counted(owner)
            && holdings.latest(owner, holdings.taken(hold), hold.object).is_none()
    };
    is_service
        && !holdings.is_games(hold)
        && site.game.first().is_some_and(|caller| has_died(caller.function.owner))
}

fn piles(analysis: &Analysis, leaked: &FxHashSet<StackId>, samples: usize) -> Vec<Pile> {
    let census = &analysis.ledger.census;
    let mut groups = IndexMap::<(Option<Word>, Option<FrameId>), Vec<StackId>>::new();
    for (making, _) in census.makings().filter(|(making, _)| !leaked.contains(making)) {
        let (site, class) =
            (analysis.sites.of(Call::New, making), analysis.sites.class_made_at(making));
        groups.entry((class, analysis.receiving_line(site, class, None))).or_default().push(making);
    }
    let pile = |((class, _), makings): ((Option<Word>, _), Vec<StackId>)| {
        trend(&series(analysis, &makings, samples), analysis.is_scene(class), makings)
    };
    if samples < SAMPLES { Vec::new() } else { groups.into_iter().filter_map(pile).collect() }
}

fn series(analysis: &Analysis, makings: &[StackId], samples: usize) -> Vec<u32> {
    let mut series = vec![0; samples];
    for &making in makings {
        series
            .iter_mut()
            .zip(analysis.ledger.census.series(making))
            .for_each(|(sum, alive)| *sum += alive);
    }
    series
}

/// Objects that pile up for as long as their holder lives, and go only with it. A change of scene
/// hides such a pile from the trend of the whole run.
fn tallest_sawtooth(
    analysis: &Analysis,
    leaked: &FxHashSet<StackId>,
    samples: usize,
) -> Option<Pile> {
    let is_dying = |stack| analysis.sites.functions(stack).any(|f| f.role == Role::Destructor);
    let mut removed = FxHashSet::default();
    for (shape, _) in analysis.shapes() {
        let is_removed = match shape.end {
            End::Alive => false,
            // An object from `create()` in its holder's last frame dies in the next drain.
            End::Released { by_drain: true, .. } => {
                !shape.lines.iter().any(|line| line.call == Call::Release && is_dying(line.stack))
            }
            End::Released { stack, .. } => !is_dying(stack),
            End::Deleted { .. } => true,
        };
        if is_removed {
            removed.insert(shape.making());
        }
    }
    let mut groups = IndexMap::<_, Vec<StackId>>::new();
    for (making, _) in
        analysis.ledger.census.makings().filter(|(making, _)| !leaked.contains(making))
    {
        let site = analysis.sites.of(Call::New, making);
        // The label that `Enemy::init` makes lives as long as its enemy, so it is no pile of its own.
        let class = analysis.sites.class_made_at(making);
        let is_part = site
            .game
            .iter()
            .any(|caller| matches!(caller.function.role, Role::Constructor | Role::Init));
        if !site.game.is_empty() && !is_part && !analysis.is_scene(class) {
            let lines: Vec<_> = site.game.iter().take(2).map(|caller| caller.frame).collect();
            groups.entry((class, lines)).or_default().push(making);
        }
    }
    let never_removed = groups
        .into_values()
        .filter(|makings| makings.iter().all(|&making| !removed.contains(&Some(making))));
    never_removed
        .filter_map(|makings| sawtooth(&series(analysis, &makings, samples), makings))
        .max_by_key(|pile| pile.rise)
}

/// The tallest stretch of a series that rises at nearly every sample, up to a fall.
fn sawtooth(series: &[u32], makings: Vec<StackId>) -> Option<Pile> {
    let mut end = 0;
    let mut tallest: Option<(u32, usize)> = None;
    for stretch in series.chunk_by(|before, after| before <= after) {
        end += stretch.len();
        let rising = &stretch[stretch.partition_point(|&alive| alive == stretch[0]) - 1..];
        let steps = rising.windows(2).filter(|pair| pair[0] < pair[1]).count();
        let last = rising.len() - 1;
        let rise = rising[last] - rising[0];
        let keeps_pace = rising[last] - rising[last * 3 / 4] >= rise / 8;
        if end < series.len() && steps >= SAWTOOTH_STEPS && steps * 4 >= last * 3 && keeps_pace {
            tallest = tallest.max(Some((rise, end - 1)));
        }
    }
    let (rise, top) = tallest?;
    Some(Pile { makings, is_of_scenes: false, top, rise, is_steady: true })
}

/// Looks at the floor of a series: what is made and never goes, beneath whatever comes and goes.
fn trend(series: &[u32], is_of_scenes: bool, makings: Vec<StackId>) -> Option<Pile> {
    let greatest = u64::from(*series.iter().max()?);
    let top = series.iter().rposition(|&alive| u64::from(alive) * 10 >= greatest * 9)?;
    let mut floor = series[..=top].to_vec();
    for at in (0..top).rev() {
        floor[at] = floor[at].min(floor[at + 1]);
    }
    let steps = floor.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let quarters =
        [1, 2, 3, 4].map(|quarter| floor[top * quarter / 4] - floor[top * (quarter - 1) / 4]);
    let lasts = top * 4 >= (series.len() - 1) * 3;
    let rise = floor[top] - if is_of_scenes { 0 } else { floor[0] };
    let is_pile =
        if is_of_scenes { rise >= SCENES && steps >= 2 } else { rise >= ORPHANS && steps >= 3 };
    // A texture cache fills ever more slowly and a pool of bullets stops, so neither keeps pace.
    let keeps_pace = quarters.iter().all(|&quarter| quarter > 0) && quarters[3] >= rise / 8;
    let is_steady = if is_of_scenes { quarters[2] + quarters[3] > 0 } else { keeps_pace };
    (lasts && is_pile).then_some(Pile { makings, is_of_scenes, top, rise, is_steady })
}

fn describe(
    holdings: &Holdings,
    pile: &Pile,
    hold: &Reference,
    is_warning: bool,
    hanging: u64,
) -> Finding {
    let analysis = holdings.analysis;
    let (shape, item) = (holdings.shape(hold.object), holdings.item(hold));
    let level = if is_warning { Level::Warning } else { Level::Note };
    let mut finding =
        Finding::new(level, "leak.growth", analysis.class_name(shape), pile.rise.into());
    let holder = item.site.asker.filter(|asker| !asker.function.is_free);
    let holder =
        holder.map_or("a function", |asker| analysis.sites.codes.text(asker.function.owner));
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
    } else {
        "if the game no longer needs the old ones, remove them from their holder"
    };
    finding.advise("use more memory the longer the game runs", fix);
    let made = analysis.remark(maker, "they are made here");
    finding.related.extend(made.filter(|made| Some(&made.place) != finding.cause.as_ref()));
    finding.account = analysis.account(shape, holdings.pairing(hold.object));
    finding
}
