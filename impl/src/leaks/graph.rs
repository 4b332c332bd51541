//! Who holds whom, with objects numbered by their place in a census.

use crate::census::{Alive, Holder};
use crate::store::Id;
use std::collections::{HashMap, VecDeque};

pub(super) struct Graph {
    /// What each object holds, and as which holder.
    held: Vec<Vec<(usize, Holder)>>,
    holders: Vec<Vec<usize>>,
}

impl Graph {
    pub(super) fn of(census: &[Alive]) -> Graph {
        let numbers: HashMap<Id, usize> = census.iter().map(|alive| alive.id).zip(0..).collect();
        let (mut held, mut holders) = (vec![vec![]; census.len()], vec![vec![]; census.len()]);
        for (object, alive) in census.iter().enumerate() {
            for (owner, way) in alive.holders.iter().filter_map(|&it| Some((owner_of(it)?, it))) {
                held[numbers[&owner]].push((object, way));
                holders[object].push(numbers[&owner]);
            }
        }
        Graph { held, holders }
    }

    /// All that `tops` hold, directly or not, short of what is claimed already. It claims them.
    pub(super) fn claim_below(&self, tops: &[usize], claimed: &mut [bool]) -> Vec<usize> {
        let mut below = Vec::new();
        let mut waiting: VecDeque<usize> = tops.iter().copied().collect();
        while let Some(object) = waiting.pop_front() {
            for &(held, _) in &self.held[object] {
                if !std::mem::replace(&mut claimed[held], true) {
                    below.push(held);
                    waiting.push_back(held);
                }
            }
        }
        below
    }

    /// The groups of objects that all hold each other, directly or not, by Kosaraju's algorithm.
    /// A group comes before those that it holds.
    pub(super) fn knots(&self) -> Vec<Vec<usize>> {
        let mut grouped = vec![false; self.held.len()];
        let mut knots = Vec::new();
        for first in self.in_post_order().into_iter().rev() {
            let (mut group, mut waiting) = (Vec::new(), vec![first]);
            while let Some(object) = waiting.pop() {
                if !std::mem::replace(&mut grouped[object], true) {
                    group.push(object);
                    waiting.extend(&self.holders[object]);
                }
            }
            if group.len() > 1 || (group == [first] && self.holders[first].contains(&first)) {
                group.sort_unstable();
                knots.push(group);
            }
        }
        knots
    }

    fn in_post_order(&self) -> Vec<usize> {
        let mut seen = vec![false; self.held.len()];
        let mut order = Vec::new();
        for first in 0..self.held.len() {
            if std::mem::replace(&mut seen[first], true) {
                continue;
            }
            let mut path = vec![(first, self.held[first].iter())];
            while let Some((object, rest)) = path.last_mut() {
                if let Some(&(next, _)) = rest.find(|(held, _)| !seen[*held]) {
                    seen[next] = true;
                    path.push((next, self.held[next].iter()));
                } else {
                    order.push(*object);
                    path.pop();
                }
            }
        }
        order
    }

    /// A shortest way from the first of a sorted knot back to it: each object that is held on the
    /// way, and how.
    pub(super) fn cycle_in(&self, knot: &[usize]) -> Vec<(usize, Holder)> {
        let mut came_from = HashMap::new();
        let mut waiting = VecDeque::from([knot[0]]);
        while let Some(object) = waiting.pop_front() {
            for &(held, way) in &self.held[object] {
                if knot.binary_search(&held).is_ok() && !came_from.contains_key(&held) {
                    came_from.insert(held, (object, way));
                    waiting.push_back(held);
                }
            }
        }
        let back = |object: &usize| Some(came_from[object].0).filter(|&holder| holder != knot[0]);
        let objects: Vec<usize> = std::iter::successors(Some(knot[0]), back).collect();
        objects.into_iter().rev().map(|object| (object, came_from[&object].1)).collect()
    }
}

/// The object that a holder is part of.
fn owner_of(holder: Holder) -> Option<Id> {
    match holder {
        Holder::Parent(it) | Holder::Container(it) | Holder::Field(it) | Holder::Key(it) => {
            Some(it)
        }
        Holder::Pool(_) | Holder::ChildList(_) => None,
    }
}
