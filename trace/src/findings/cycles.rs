//! Objects that keep each other alive, and that nothing else holds.

use super::advice;
use super::holders::{Holder, Holdings, Reference, reach, with_more};
use super::ranking::{Findings, Rank};
use crate::format::FrameId;
use crate::report::{Call, Finding, Level, StoryStep};
use crate::sites::Role;
use indexmap::IndexMap;

/// How many links of a cycle are shown.
const LINKS: usize = 8;

/// Reports the cycles among the survivors that nothing explains, and marks what hangs from them.
pub fn cycles(
    holdings: &Holdings,
    held: &[Vec<usize>],
    closed_its_scenes: bool,
    is_explained: &mut [bool],
    found: &mut Findings,
) {
    // While scenes still run, a wrong guess at a parent could make a cycle of what is in use.
    let is_detached = |cycle: &[Reference]| {
        cycle.iter().all(|link| holdings.is_games(link))
            || cycle.iter().any(|link| holdings.former_holders(link.object).next().is_some())
    };
    let mut by_line = IndexMap::<Option<FrameId>, Vec<Vec<Reference>>>::new();
    for mut cycle in find(holdings, is_explained) {
        let links = (0..cycle.len()).filter(|&at| is_chosen(holdings, &cycle[at]));
        let weakest = links.min_by_key(|&at| strength(holdings, &cycle[at]));
        if let Some(weakest) = weakest.filter(|_| closed_its_scenes || is_detached(&cycle)) {
            cycle.rotate_left(weakest);
            by_line.entry(holdings.item(&cycle[0]).site.line()).or_default().push(cycle);
        }
    }
    // Objects of one class are easily mistaken for each other, so the line counts the cycles.
    let mut counts = IndexMap::<Option<FrameId>, u64>::new();
    for link in holdings
        .references
        .iter()
        .filter(|link| !is_explained[link.object] && is_chosen(holdings, link))
    {
        *counts.entry(holdings.item(link).site.line()).or_default() += 1;
    }
    for (line, cycles) in by_line {
        let members = cycles.iter().flatten().map(|link| link.object);
        let count = counts.get(&line).copied().unwrap_or(1);
        let hanging =
            reach(held, members, is_explained).saturating_sub(count * cycles[0].len() as u64);
        found.add(Rank::Leak, describe(holdings, &cycles[0], count, hanging));
    }
}

/// Whether the game chose to make this link: by its own retain, or by a setter of the engine's.
fn is_chosen(holdings: &Holdings, link: &Reference) -> bool {
    let site = holdings.item(link).site;
    holdings.is_games(link) || (site.role() == Role::Setter && !site.game.is_empty())
}

/// Walks from each object to a holder until the walk meets itself. In a cycle, each link's holder is
/// the object of the next.
fn find(holdings: &Holdings, is_explained: &[bool]) -> Vec<Vec<Reference>> {
    let mut is_visited = is_explained.to_vec();
    let mut cycles = Vec::new();
    for start in 0..is_explained.len() {
        let mut path: Vec<Reference> = Vec::new();
        let mut object = start;
        while !std::mem::replace(&mut is_visited[object], true) {
            let links = holdings.to(object).iter().filter_map(|link| match link.holder {
                Holder::Alive(holder) => Some((holder, link)),
                Holder::Gone | Holder::Unknown => None,
            });
            let surest =
                links.min_by_key(|&(holder, link)| (!is_chosen(holdings, link), holder == object));
            let Some((holder, link)) = surest else { break };
            path.push(*link);
            object = holder;
        }
        if let Some(first) = path.iter().position(|link| link.object == object) {
            cycles.push(path.split_off(first));
        }
    }
    cycles
}

/// The link to cut is one that healthy objects lack, that points back at a maker, or that came last.
fn strength(holdings: &Holdings, link: &Reference) -> impl Ord + use<> {
    let item = holdings.item(link);
    let is_normal = holdings.analysis.norms.returns(item).is_some();
    let making =
        holdings.pairing(link.object).items.first().map_or(&[][..], |first| &first.site.game);
    let is_makers = making.iter().any(|caller| Some(caller.function.owner) == item.site.owner())
        && matches!(link.holder, Holder::Alive(holder) if holder < link.object);
    (is_normal, is_makers, !holdings.is_games(link), std::cmp::Reverse(holdings.taken(link)))
}

fn describe(holdings: &Holdings, cycle: &[Reference], count: u64, hanging: u64) -> Finding {
    let analysis = holdings.analysis;
    let first = &cycle[0];
    if cycle.len() == 1 && holdings.item(first).is_own() {
        let mut finding = holdings.leak(first, Level::Warning, count, hanging);
        finding.message += ": it seems to have retained itself";
        return finding;
    }
    let name = |at: usize| analysis.class_name(holdings.shape(cycle[at % cycle.len()].object));
    let mut finding = Finding::new(Level::Warning, "leak.cycle", name(0), count);
    let path: Vec<String> = (0..=cycle.len()).rev().take(LINKS + 1).map(name).collect();
    finding.message =
        format!("a cycle is never freed{}: {}", with_more(hanging), path.join(" holds "));
    let line = analysis.unpaired_line(holdings.pairing(first.object), first.line);
    finding.blame(analysis.place(line), "this reference closes the cycle");
    finding.advise(
        "never run these destructors, and say nothing",
        &format!("no destructor can break the cycle, so {}", advice::FOR_AN_OPEN_REFERENCE),
    );
    finding.account =
        analysis.account(holdings.shape(first.object), holdings.pairing(first.object));
    for (at, link) in cycle.iter().enumerate().skip(1).take(LINKS) {
        let item = holdings.item(link);
        let remark = analysis
            .remark(item.site.line(), format!("{} holds {} from here", name(at + 1), name(at)));
        if holdings.is_games(link) && analysis.norms.returns(item).is_none() {
            finding.candidates.extend(remark);
        } else {
            finding.related.extend(remark);
        }
    }
    if cycle.len() <= LINKS {
        finding.story = story(holdings, cycle);
    }
    finding
}

fn story(holdings: &Holdings, cycle: &[Reference]) -> Vec<StoryStep> {
    let analysis = holdings.analysis;
    let mut steps = Vec::new();
    for (object, link) in cycle.iter().enumerate() {
        let line = analysis.maker(holdings.shape(link.object));
        steps.extend(
            [Call::New, Call::Autorelease]
                .map(|call| StoryStep { object, ..analysis.step(call, line) }),
        );
    }
    for (object, link) in cycle.iter().enumerate().rev() {
        let retain = analysis.step(Call::Retain, holdings.item(link).site.line());
        steps.push(StoryStep {
            object,
            other: Some((object + 1) % cycle.len()),
            by_holder: true,
            ..retain
        });
    }
    steps.push(analysis.step(Call::Shutdown, None));
    steps
}
