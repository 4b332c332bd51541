//! Walks along the links.

use super::{Holdings, Link};
use crate::report::PathStep;
use std::collections::VecDeque;

const TWINS: usize = 2;

impl Holdings<'_> {
    /// The indices of the links by which a node holds others.
    pub fn from(&self, node: usize) -> std::ops::Range<usize> {
        self.links.partition_point(|link| link.from < node)
            ..self.links.partition_point(|link| link.from <= node)
    }

    /// Marks all that `starts` hold, and themselves. Gives how many objects were not marked before.
    pub fn reach(&self, starts: impl IntoIterator<Item = usize>, marks: &mut [bool]) -> u64 {
        let mut waiting = Vec::from_iter(starts);
        let mut objects = 0;
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut marks[node], true) {
                objects += u64::from(node < self.object_count());
                waiting.extend(self.from(node).map(|at| self.links[at].to));
            }
        }
        objects
    }

    /// By node, whether a root holds it.
    pub fn in_use(&self) -> Vec<bool> {
        let mut marks = vec![false; self.is_root.len()];
        self.reach((0..marks.len()).filter(|&node| self.is_root[node]), &mut marks);
        marks
    }

    /// For each node that a root holds, the last link of a shortest path to it. A path from a static
    /// says more than one from a stack or from an object that cannot be judged.
    pub fn shortest_paths(&self) -> Vec<Option<Link>> {
        let is_static = |node: usize| {
            let block = node.checked_sub(self.object_count()).zip(self.memory.as_ref());
            block.is_some_and(|(at, memory)| !memory.blocks[at].area.is_stack())
        };
        let roots = (0..self.is_root.len()).filter(|&node| self.is_root[node]);
        let (statics, others): (Vec<_>, Vec<_>) = roots.partition(|&node| is_static(node));
        let mut paths = vec![None; self.is_root.len()];
        let mut is_seen = vec![false; self.is_root.len()];
        for mut roots in [statics, others] {
            roots.retain(|&root| !std::mem::replace(&mut is_seen[root], true));
            let mut waiting = VecDeque::from(roots);
            while let Some(node) = waiting.pop_front() {
                for link in &self.links[self.from(node)] {
                    if !std::mem::replace(&mut is_seen[link.to], true) {
                        paths[link.to] = Some(*link);
                        waiting.push_back(link.to);
                    }
                }
            }
        }
        paths
    }

    /// One step for each object that `links` lead to. The plain blocks between belong to their holder.
    pub fn steps(&self, links: &[Link]) -> Vec<PathStep> {
        let analysis = self.analysis;
        let step = |links: &[Link]| {
            let (first, last) = (links.first()?, links.last()?);
            let reference = &self.references[last.reference?];
            let holder = match self.memory.as_ref().zip(first.pointer) {
                Some((memory, _)) => {
                    // Of two members that point at one object, the scan cannot tell which holds it.
                    let twins = self.links[self.from(first.from)]
                        .iter()
                        .filter(|it| (it.to, it.reference) == (first.to, first.reference));
                    let mut names: Vec<_> = twins
                        .filter_map(|it| Some(memory.describe(&memory.pointers[it.pointer?])))
                        .collect();
                    names.dedup();
                    names.truncate(if first.reference.is_some() { TWINS } else { 1 });
                    names.join(" or ")
                }
                None if first.from < self.object_count() => {
                    analysis.class_name(self.shape(first.from))
                }
                None => return None,
            };
            let place = analysis.place(self.item(reference).site.line());
            Some(PathStep { holder, held: analysis.class_name(self.shape(last.to)), place })
        };
        links.split_inclusive(|link| link.to < self.object_count()).filter_map(step).collect()
    }
}
