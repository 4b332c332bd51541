//! Objects that keep each other alive, and plain memory that keeps objects, which nothing else holds.

use super::advice;
use super::holding::{Holdings, Link, Reference, with_more};
use super::leak_help::help_with_leaks;
use super::leaks::{self, recurrence};
use super::ranking::{Findings, Rank};
use crate::format::FrameId;
use crate::pairing::Context;
use crate::report::{Call, Finding, Level, StoryStep};
use crate::sites::Role;
use indexmap::IndexMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// How many links of a cycle its message and its story have.
const LINKS: usize = 8;

/// The strongly connected components of the nodes that are not in use.
pub struct Components {
    members: Vec<Vec<usize>>,
    /// By node.
    numbers: Vec<Option<usize>>,
}

impl Components {
    pub fn among(holdings: &Holdings, is_in_use: &[bool]) -> Self {
        let mut graph = DiGraph::<(), (), usize>::default();
        is_in_use.iter().for_each(|_| _ = graph.add_node(()));
        let links = holdings.links.iter().filter(|link| !is_in_use[link.to]);
        graph.extend_with_edges(links.map(|link| (link.from, link.to)));
        let components = kosaraju_scc(&graph).into_iter();
        let mut members: Vec<Vec<usize>> =
            components.map(|it| it.into_iter().map(NodeIndex::index).collect()).collect();
        members.retain(|nodes| !is_in_use[nodes[0]]);
        members.sort_by_cached_key(|nodes| nodes.iter().min().copied());
        let mut numbers = vec![None; is_in_use.len()];
        for (number, nodes) in members.iter().enumerate() {
            nodes.iter().for_each(|&node| numbers[node] = Some(number));
        }
        Components { members, numbers }
    }

    pub fn are_together(&self, one: usize, other: usize) -> bool {
        self.numbers[one].is_some() && self.numbers[one] == self.numbers[other]
    }

    /// Those to which no link leads from outside.
    fn unheld(&self, holdings: &Holdings) -> impl Iterator<Item = &Vec<usize>> {
        let mut is_held = vec![false; self.members.len()];
        for link in holdings.links.iter().filter(|link| !self.are_together(link.from, link.to)) {
            self.numbers[link.to].into_iter().for_each(|number| is_held[number] = true);
        }
        self.members.iter().zip(is_held).filter(|(_, is_held)| !is_held).map(|(nodes, _)| nodes)
    }
}

/// Reports the components that `is_held` does not account for, and marks what its warnings do.
pub fn report(
    holdings: &Holdings,
    components: &Components,
    is_held: &[bool],
    is_explained: &mut [bool],
    found: &mut Findings,
) {
    let analysis = holdings.analysis;
    let mut cycles = IndexMap::<Option<FrameId>, Vec<Link>>::new();
    let mut blocks = IndexMap::<Option<FrameId>, Vec<usize>>::new();
    for nodes in components.unheld(holdings).filter(|nodes| !is_held[nodes[0]]) {
        let links = nodes.iter().flat_map(|&node| &holdings.links[holdings.from(node)]);
        let inner = links.filter(|link| components.are_together(link.from, link.to));
        let chosen = inner
            .filter(|link| reference(holdings, link).is_some_and(|it| is_chosen(holdings, it)));
        if let Some(link) = chosen.min_by_key(|link| strength(holdings, link)) {
            let line = reference(holdings, link).and_then(|it| closing_line(holdings, it));
            cycles.entry(line).or_default().push(*link);
        } else if let Some((line, block)) = oldest_block_of_the_game(holdings, nodes) {
            blocks.entry(line).or_default().push(block);
        }
    }
    for closing in cycles.into_values() {
        let cycle = shortest_cycle(holdings, components, closing[0]);
        let references: Vec<_> =
            cycle.iter().filter_map(|link| reference(holdings, link)).collect();
        let lost: Vec<_> = closing.iter().filter_map(|link| reference(holdings, link)).collect();
        let is_sure = holdings.is_at_exit
            || recurrence(holdings, &holdings.accumulation(lost.iter().copied())).is_some();
        if is_sure {
            let reached = holdings.reach(closing.iter().map(|link| link.to), is_explained);
            let hanging = reached.saturating_sub((closing.len() * references.len()) as u64);
            if !analysis.norms.lasts_in_baseline(holdings.item(lost[0])) {
                found.add(Rank::Leak, describe(holdings, &cycle, &lost, Level::Warning, hanging));
            }
        } else {
            found.add(Rank::Remark, describe(holdings, &cycle, &lost, Level::Note, 0));
        }
    }
    for (line, blocks) in blocks {
        lost_blocks(holdings, line, &blocks, is_explained, found);
    }
}

fn reference<'h>(holdings: &'h Holdings, link: &Link) -> Option<&'h Reference> {
    link.reference.map(|at| &holdings.references[at])
}

/// A setter that is right for other objects is not what closes a cycle; its caller is.
fn closing_line(holdings: &Holdings, reference: &Reference) -> Option<FrameId> {
    let (analysis, item) = (holdings.analysis, holdings.item(reference));
    let familiar = analysis.norms.familiar_depth(Context::Paired(item.line.call), item.site);
    let caller = item.site.game.get(familiar).filter(|_| item.site.role() == Role::Setter);
    let unpaired = || analysis.unpaired_line(holdings.pairing(reference.object), reference.line);
    caller.map(|caller| caller.frame).or_else(unpaired)
}

/// Whether the game chose to make this link: by its own retain, or by a setter of the engine's.
fn is_chosen(holdings: &Holdings, reference: &Reference) -> bool {
    let site = holdings.item(reference).site;
    holdings.is_games(reference) || (site.role() == Role::Setter && !site.game.is_empty())
}

/// The link to cut is one that healthy objects lack, that points back at a maker, or that came last.
fn strength(holdings: &Holdings, link: &Link) -> Option<impl Ord + use<>> {
    let reference = reference(holdings, link)?;
    let item = holdings.item(reference);
    let is_normal = holdings.analysis.norms.returns(item).is_some();
    let making = holdings.pairing(link.to).items.first().map_or(&[][..], |first| &first.site.game);
    let is_makers = item.site.role() != Role::Capture
        && making.iter().any(|caller| Some(caller.function.owner) == item.site.owner())
        && (link.from < link.to || link.from >= holdings.object_count());
    Some((
        is_normal,
        is_makers,
        !holdings.is_games(reference),
        std::cmp::Reverse(holdings.taken(reference).last),
    ))
}

/// From the object that `closing` holds round to that link, which is last.
fn shortest_cycle(holdings: &Holdings, components: &Components, closing: Link) -> Vec<Link> {
    let mut came_by = FxHashMap::<usize, Link>::from_iter([(closing.to, closing)]);
    let mut waiting = VecDeque::from([closing.to]);
    while let Some(node) = waiting.pop_front().filter(|_| !came_by.contains_key(&closing.from)) {
        for link in &holdings.links[holdings.from(node)] {
            if components.are_together(node, link.to) && !came_by.contains_key(&link.to) {
                came_by.insert(link.to, *link);
                waiting.push_back(link.to);
            }
        }
    }
    let before = |link: &Link| came_by.get(&link.from).copied().filter(|_| link.from != closing.to);
    let mut cycle: Vec<Link> = std::iter::successors(Some(closing), before).collect();
    cycle.reverse();
    cycle
}

fn describe(
    holdings: &Holdings,
    cycle: &[Link],
    lost: &[&Reference],
    level: Level,
    hanging: u64,
) -> Finding {
    let (analysis, first) = (holdings.analysis, lost[0]);
    let line = closing_line(holdings, first);
    if cycle.len() == 1 && holdings.item(first).is_own() {
        let mut warning = [(leaks::describe(holdings, line, lost, level, hanging), lost)];
        help_with_leaks(holdings, &mut warning);
        let [(mut finding, _)] = warning;
        finding.message += ": it seems to have retained itself";
        return finding;
    }
    let path = holdings.steps(cycle);
    let class = analysis.class_name(holdings.shape(first.object));
    let mut finding = Finding::new(level, "leak.cycle", class, lost.len() as u64);
    finding.object = Some(holdings.survivor(first.object).made.event);
    let names =
        [finding.class.as_str()].into_iter().chain(path.iter().map(|step| step.held.as_str()));
    let verdict =
        if level == Level::Note { "has no other holder that was found" } else { "is never freed" };
    finding.message = format!(
        "a cycle {verdict}{}: {}",
        with_more(hanging),
        Vec::from_iter(names.take(LINKS + 1)).join(" holds ")
    );
    finding.blame(analysis.place(line), "this reference closes the cycle");
    let fix = if holdings.item(first).site.role() == Role::Capture {
        "no destructor can break the cycle: capture a plain pointer if the lambda cannot outlive the object, or else clear the callback after the object's last use"
    } else if line != holdings.item(first).site.line() || !holdings.is_games(first) {
        "no destructor can break the cycle: keep a plain pointer in place of this call, if the holder cannot outlive the object; or else undo the call after the object's last use, as in `onExit` or `cleanup`"
    } else {
        "no destructor can break the cycle: if the holder cannot outlive the object, keep a plain pointer, with neither this reference nor any release of it; or else give the reference back after the object's last use, as in `onExit` or `cleanup`"
    };
    if level == Level::Warning {
        let fix = advice::with_untried_destructor(holdings, first, fix);
        finding.advise("never run these destructors, and say nothing", &fix);
    }
    finding.account =
        analysis.account(holdings.shape(first.object), holdings.pairing(first.object));
    let references: Vec<Reference> =
        cycle.iter().rev().filter_map(|link| reference(holdings, link)).copied().collect();
    for (link, step) in references.iter().zip(path.iter().rev()).skip(1).take(LINKS) {
        let item = holdings.item(link);
        let remark = analysis
            .remark(item.site.line(), format!("{} holds {} from here", step.holder, step.held));
        if holdings.is_games(link) && analysis.norms.returns(item).is_none() {
            finding.candidates.extend(remark);
        } else {
            finding.related.extend(remark);
        }
    }
    if references.len() <= LINKS {
        finding.story = story(holdings, &references);
    }
    Finding { path, ..finding }
}

/// In a component of plain memory alone: the game's line that allocated its oldest block, and that.
fn oldest_block_of_the_game(
    holdings: &Holdings,
    nodes: &[usize],
) -> Option<(Option<FrameId>, usize)> {
    let memory = holdings.memory.as_ref()?;
    let blocks: Option<Vec<usize>> =
        nodes.iter().map(|node| node.checked_sub(holdings.object_count())).collect();
    let oldest = blocks?.into_iter().min_by_key(|&block| memory.blocks[block].serial)?;
    (!memory.is_engines(oldest))
        .then(|| (memory.site(oldest).line(), oldest + holdings.object_count()))
}

/// Objects of a class that is not counted, made by `new` and never deleted, with counted members.
fn lost_blocks(
    holdings: &Holdings,
    line: Option<FrameId>,
    blocks: &[usize],
    is_explained: &mut [bool],
    found: &mut Findings,
) {
    let analysis = holdings.analysis;
    let first_held = |&block: &usize| {
        let down =
            |link: &&Link| holdings.links[holdings.from(link.to)].iter().min_by_key(|it| it.to);
        let first = holdings.links[holdings.from(block)].iter().min_by_key(|it| it.to);
        std::iter::successors(first, down).take(LINKS).find_map(|link| reference(holdings, link))
    };
    let held: Vec<_> = blocks.iter().filter_map(first_held).collect();
    let Some(reason) = recurrence(holdings, &holdings.accumulation(held.iter().copied())) else {
        return;
    };
    let objects = holdings.reach(blocks.iter().copied(), is_explained);
    let class = analysis.class_name(holdings.shape(held[0].object));
    let mut finding = Finding::new(Level::Warning, "leak.unreleased", class, objects);
    finding.object = Some(holdings.survivor(held[0].object).made.event);
    finding.message = format!("memory that holds {} is never freed: {reason}", finding.subject());
    finding.blame(analysis.place(line), "nothing points at what this allocates any more");
    finding
        .related
        .extend(analysis.remark(holdings.item(held[0]).site.line(), "it takes the reference here"));
    finding.advise(
        "keep the memory until the game exits, and say nothing",
        "delete what this line allocates after its last use, or keep it in a `std::unique_ptr`",
    );
    found.add(Rank::Leak, finding);
}

/// In `cycle`, each reference's holder is the object of the next.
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
