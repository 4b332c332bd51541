//! The strongly connected groups of a graph.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use poolproof_harness::program::Id;
use std::collections::{BTreeMap, BTreeSet};

/// From one object to another.
pub(crate) type Edge = (Id, Id);

/// The groups in which every member can reach every other, and itself.
pub(crate) fn cyclic_groups(edges: &[Edge]) -> Vec<BTreeSet<Id>> {
    let graph = DiGraphMap::<Id, ()>::from_edges(edges);
    let is_cyclic = |group: &Vec<Id>| group.len() > 1 || graph.contains_edge(group[0], group[0]);
    // Unlike `tarjan_scc` it does not recurse, so a long chain cannot overflow the stack.
    kosaraju_scc(&graph).into_iter().filter(is_cyclic).map(BTreeSet::from_iter).collect()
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
