//! The strongly connected groups of a graph, by Kosaraju's two passes.

use poolproof_harness::program::Id;
use std::collections::{BTreeMap, BTreeSet};

/// From one object to another.
pub(crate) type Edge = (Id, Id);

/// The groups in which every member can reach every other, and itself.
pub(crate) fn cyclic_groups(edges: &[Edge]) -> Vec<BTreeSet<Id>> {
    let forward: BTreeSet<Edge> = edges.iter().copied().collect();
    let backward: BTreeSet<Edge> = edges.iter().map(|&(from, to)| (to, from)).collect();
    let mut seen = BTreeSet::new();
    let finished: Vec<Id> =
        forward.iter().flat_map(|&(from, _)| finish_order(&forward, from, &mut seen)).collect();

    let mut seen = BTreeSet::new();
    let groups = finished.iter().rev().map(|&id| finish_order(&backward, id, &mut seen));
    let is_cyclic = |group: &Vec<Id>| match group[..] {
        [] => false,
        [alone] => forward.contains(&(alone, alone)),
        _ => true,
    };
    groups.filter(is_cyclic).map(BTreeSet::from_iter).collect()
}

/// What `start` reaches that is not yet `seen`, each after all that it leads to.
fn finish_order(edges: &BTreeSet<Edge>, start: Id, seen: &mut BTreeSet<Id>) -> Vec<Id> {
    let targets = |from| edges.range((from, Id(0))..=(from, Id(u32::MAX))).map(|&(_, to)| to);
    let mut finished = Vec::new();
    let mut open = Vec::new();
    if seen.insert(start) {
        open.push((start, targets(start)));
    }
    while let Some((id, rest)) = open.last_mut() {
        if let Some(next) = rest.find(|&to| seen.insert(to)) {
            open.push((next, targets(next)));
        } else {
            finished.push(*id);
            open.pop();
        }
    }
    finished
}

/// The position in `groups` of each member.
pub(crate) fn membership(groups: &[BTreeSet<Id>]) -> BTreeMap<Id, usize> {
    let members = groups.iter().enumerate();
    members.flat_map(|(position, group)| group.iter().map(move |&id| (id, position))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_graph_of_three_objects_gets_the_groups_of_its_closure() {
        let pairs: Vec<Edge> = (0..9).map(|pair| (Id(pair / 3), Id(pair % 3))).collect();
        for graph in 0..1 << 9 {
            let edges: Vec<Edge> =
                (0..9).filter(|bit| graph >> bit & 1 == 1).map(|bit| pairs[bit]).collect();
            let mut closure = BTreeSet::from_iter(edges.clone());
            for via in [Id(0), Id(1), Id(2)] {
                for &(from, to) in &pairs {
                    if closure.contains(&(from, via)) && closure.contains(&(via, to)) {
                        closure.insert((from, to));
                    }
                }
            }
            let group = membership(&cyclic_groups(&edges));
            for &(one, other) in &pairs {
                let together = group.contains_key(&one) && group.get(&one) == group.get(&other);
                let mutual = closure.contains(&(one, other)) && closure.contains(&(other, one));
                assert_eq!(together, mutual, "{edges:?}");
            }
        }
    }
}
