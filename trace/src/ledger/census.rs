//! How many objects from each making were alive, at evenly spaced frames.

use super::account::Moment;
use crate::format::{ClassId, StackId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// At this many samples, every other one is dropped.
const SAMPLES: usize = 128;

pub struct Census {
    /// By the stack of the making: the class, and how many are alive.
    makings: IndexMap<StackId, (ClassId, u32), FxBuildHasher>,
    samples: Vec<(Moment, Vec<u32>)>,
    interval: u32,
}

impl Census {
    pub(super) fn new() -> Self {
        Census { makings: IndexMap::default(), samples: Vec::new(), interval: 1 }
    }

    pub(super) fn made(&mut self, making: StackId) {
        self.makings.entry(making).or_default().1 += 1;
    }

    pub(super) fn name(&mut self, making: StackId, class: ClassId) {
        if class != ClassId(0) {
            self.makings.entry(making).or_default().0 = class;
        }
    }

    pub(super) fn died(&mut self, making: StackId) {
        self.makings.entry(making).and_modify(|(_, alive)| *alive -= 1);
    }

    pub(super) fn end_frame(&mut self, now: Moment) {
        if !now.frame.is_multiple_of(self.interval) {
            return;
        }
        self.samples.push((now, self.makings.values().map(|&(_, alive)| alive).collect()));
        if self.samples.len() == SAMPLES {
            self.interval *= 2;
            self.samples.retain(|(moment, _)| moment.frame.is_multiple_of(self.interval));
        }
    }

    pub fn makings(&self) -> impl Iterator<Item = (StackId, ClassId)> {
        self.makings.iter().map(|(&stack, &(class, _))| (stack, class))
    }

    pub fn moments(&self) -> Vec<Moment> {
        self.samples.iter().map(|&(moment, _)| moment).collect()
    }

    /// How many objects from `making` were alive at each of the [moments](Self::moments).
    pub fn series(&self, making: StackId) -> impl Iterator<Item = u32> {
        let index = self.makings.get_index_of(&making).unwrap_or(usize::MAX);
        self.samples.iter().map(move |(_, alive)| alive.get(index).copied().unwrap_or(0))
    }
}
