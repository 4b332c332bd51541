//! The graph of who holds whom: its cycles, and what hangs from a leak.

use crate::warnings::groups::{Edge, cyclic_groups, membership};
use crate::warnings::members::Members;
use foldhash::HashSet;
use poolproof_harness::program::{Held, Holder, Id, Model};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A strongly connected group.
pub(crate) struct Cycle {
    /// A shortest round trip from the oldest member, and then the other members.
    pub(crate) members: Vec<Id>,
    /// The length of that round trip.
    pub(crate) path: usize,
}

/// Who holds whom: as an item, a child, a field, a key, or a member that a destructor will release.
#[derive(Clone, Copy)]
pub(crate) struct Graph<'a> {
    pub(crate) model: &'a Model,
    pub(crate) members: &'a Members,
}

pub(crate) fn held_by(Graph { model, members }: Graph<'_>, id: Id) -> impl Iterator<Item = Id> {
    let ledger = model.ledger();
    let listed = ledger.objects(Holder::Items(id)).chain(ledger.objects(Holder::Children(id)));
    listed.chain(ledger.members(id).map(|(_, member)| member)).chain(members.of(id, model))
}

fn holders_of(Graph { model, members }: Graph<'_>, id: Id) -> impl Iterator<Item = Id> {
    let holders = model.ledger().holders(Held::Object(id));
    holders.filter_map(|(holder, _)| holder.owner()).chain(members.owners_of(id, model))
}

/// The edges that can be reached from `starts`, one at a time.
fn reach<I: Iterator<Item = Id>>(
    starts: impl Iterator<Item = Id>,
    neighbours: impl Fn(Id) -> I,
) -> impl Iterator<Item = Edge> {
    let mut seen: BTreeSet<Id> = starts.collect();
    let mut waiting: Vec<Id> = seen.iter().copied().collect();
    let mut current: Option<(Id, I)> = None;
    std::iter::from_fn(move || {
        loop {
            if let Some((from, rest)) = &mut current
                && let Some(to) = rest.next()
            {
                if seen.insert(to) {
                    waiting.push(to);
                }
                return Some((*from, to));
            }
            current = Some(waiting.pop().map(|id| (id, neighbours(id)))?);
        }
    })
}

/// The groups that one of `new_edges` has closed or joined, oldest first.
///
/// Such a group lies both below the new edges and above them. Searching both ways in step, and
/// keeping the side that ends first, spares a scene that grows between shutdowns a full search.
pub(crate) fn cycles(graph: Graph, new_edges: &[Edge]) -> Vec<Cycle> {
    let model = graph.model;
    let alive =
        || new_edges.iter().filter(|edge| model.count(edge.0) > 0 && model.count(edge.1) > 0);
    let mut down = reach(alive().map(|edge| edge.1), |id| held_by(graph, id));
    let mut up = reach(alive().map(|edge| edge.0), |id| holders_of(graph, id));
    let (mut below, mut above) = (Vec::new(), Vec::new());
    let edges = loop {
        let Some(edge) = down.next() else { break below };
        below.push(edge);
        let Some((held, holder)) = up.next() else { break above };
        above.push((holder, held));
    };
    let groups = cyclic_groups(&edges);
    let group_of = membership(&groups);
    let edges = BTreeSet::from_iter(edges);
    let touched: BTreeSet<usize> = alive()
        .filter(|edge| edges.contains(edge) && group_of.get(&edge.0) == group_of.get(&edge.1))
        .filter_map(|edge| group_of.get(&edge.0).copied())
        .collect();
    let mut found: Vec<Cycle> =
        touched.into_iter().filter_map(|group| round_trip(graph, groups[group].clone())).collect();
    found.sort_by_key(|cycle| cycle.members[0]);
    found
}

fn round_trip(graph: Graph, mut group: BTreeSet<Id>) -> Option<Cycle> {
    let start = *group.first()?;
    let (mut came_from, mut queue) = (BTreeMap::new(), VecDeque::from([start]));
    while !came_from.contains_key(&start) {
        let from = queue.pop_front()?;
        for to in held_by(graph, from).filter(|to| group.contains(to)) {
            came_from.entry(to).or_insert_with(|| {
                queue.push_back(to);
                from
            });
        }
    }
    let backwards = |&id: &Id| (id != start).then(|| came_from[&id]);
    let mut members: Vec<Id> = std::iter::successors(Some(came_from[&start]), backwards).collect();
    members.reverse();
    let path = members.len();
    for id in &members {
        group.remove(id);
    }
    members.extend(group);
    Some(Cycle { members, path })
}

/// How many objects below `roots` are not yet in `counted`. They are added to it.
pub(crate) fn hanging_from(graph: Graph, roots: &[Id], counted: &mut HashSet<Id>) -> usize {
    let (before, mut waiting) = (counted.len(), roots.to_vec());
    while let Some(id) = waiting.pop() {
        waiting.extend(held_by(graph, id).filter(|&held| counted.insert(held)));
    }
    counted.len() - before
}
