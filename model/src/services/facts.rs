//! What a search asks of the services. No rule is here.
//!
//! Each struct is taken apart in full, so a new field does not compile until it has a place here.

use super::state::{Actions, Director, Touches, Updates};
use crate::aside::facts::FIRST_SERVICE_TAG;
use crate::{Callback, Facts, Holder, Id, Model, Services};
use std::num::NonZeroU32;

impl Services {
    /// The objects that have a line which waits for this callback.
    pub fn waiting_for(&self, callback: Callback) -> impl Iterator<Item = Id> {
        let waiting = self.waiting.iter();
        waiting.filter(move |(_, lines)| lines.contains_key(&callback)).map(|(&owner, _)| owner)
    }

    /// Whether the next frame will switch scenes.
    pub fn has_waiting_scene(&self) -> bool {
        self.director.next.is_some()
    }

    pub(crate) fn is_waiting(&self, owner: Id, callback: Callback, index: usize) -> bool {
        let lines = self.waiting.get(&owner).and_then(|lines| lines.get(&callback));
        lines.is_some_and(|lines| lines.contains(&index))
    }

    pub(crate) fn state_facts(&self, facts: &mut impl Facts) {
        let Services { in_use: _, waiting: _, running, director, actions, updates, touches } = self;
        let Director { running: scene, next, cleans_up, phase, scenes, without_camera } = director;
        let Actions { paused: paused_targets, steps_left: _, turn: _ } = actions;
        let Updates { entries, paused, leaving, joining, is_ticking: _, fetched: _ } = updates;
        let Touches { tied, fixed, delegates, handlers, leaving: _ } = touches;
        let mut tags = FIRST_SERVICE_TAG..;

        let [scene, next] = [scene, next].map(|it| it.map(|id| facts.number(id)));
        // The flag matters only to the switch, and each call that asks for one sets it.
        facts.add((tags.next(), scene, next, *cleans_up && next.is_some(), phase));
        for set in [running, scenes, without_camera, paused_targets, paused, leaving, tied, fixed] {
            let tag = tags.next();
            set.iter().for_each(|&id| facts.add((tag, facts.number(id))));
        }
        for queue in [entries, joining, delegates] {
            let tag = tags.next();
            queue
                .iter()
                .enumerate()
                .for_each(|(place, id)| facts.add((tag, place, facts.number(id))));
        }
        let tag = tags.next();
        handlers.iter().for_each(|(&node, handler)| facts.add((tag, facts.number(node), handler)));
    }
}

impl Model {
    /// Gives `facts`, for each action that will end, how many of the others end sooner, and how many
    /// of `durations`, which are in order, are shorter than the time that it has left.
    pub fn state_time_left(&self, durations: &[u32], facts: &mut impl Facts) {
        let steps_left = &self.services.actions.steps_left;
        let mut times: Vec<u32> = steps_left.values().map(|left| left.get()).collect();
        times.sort_unstable();
        for (&action, left) in steps_left {
            let ranks = [&times, durations].map(|it| it.partition_point(|&it| it < left.get()));
            facts.add((FIRST_SERVICE_TAG - 1, facts.number(action), ranks[0], ranks[1]));
        }
    }

    /// How many frames a running action has left, unless it never ends.
    pub fn time_left(&self, action: Id) -> Option<u32> {
        self.services.actions.steps_left.get(&action).map(|left| left.get())
    }

    /// How many frames it takes until one of the actions that are not paused is done.
    pub fn frames_until_an_action_ends(&self) -> Option<u32> {
        self.stepping_actions().filter_map(|action| self.time_left(action)).min()
    }

    /// Lets frames pass in which nothing happens but that the actions take a step.
    ///
    /// # Panics
    /// If an action would be done.
    pub fn skip_frames(&mut self, frames: u32) {
        for action in self.stepping_actions().collect::<Vec<_>>() {
            if let Some(left) = self.services.actions.steps_left.get_mut(&action) {
                *left = NonZeroU32::new(left.get().saturating_sub(frames)).expect("no action ends");
            }
        }
    }

    /// The running actions that are not paused.
    pub fn stepping_actions(&self) -> impl Iterator<Item = Id> {
        let targets = self.ledger().objects(Holder::Targets);
        let unpaused = targets.filter(|target| !self.services.actions.paused.contains(target));
        unpaused.flat_map(|target| self.ledger().objects(Holder::Actions(target)))
    }
}
