//! What a game could do to a repair that the scenario does not.

use super::recurring::{gain, recurring};
use crate::repair::edit::Change;
use poolproof_harness::program::{Callback, Id, Keyword, Op, Rule, Verb, call_in, deed};
use poolproof_harness::scenario::Scenario;
use std::collections::{HashMap, HashSet};

/// A scenario before and after the changes that mend a finding of `rule`.
pub(super) struct Edited<'a> {
    pub(super) rule: Rule,
    pub(super) written: &'a Scenario,
    pub(super) changes: &'a [Change],
    pub(super) edited: &'a Scenario,
    /// Whether the changes take a reference that no line gives back.
    pub(super) leaves_open: bool,
}

impl Edited<'_> {
    /// Whether it suits only a game that runs a callback just once, or that never pushes a scene.
    pub(super) fn suits_one_path(&self) -> bool {
        self.made_up_for_once().is_some() || self.is_lost_after_a_pause()
    }

    /// What the repair relies on, in words.
    pub(super) fn caution(&self) -> Option<String> {
        let words = if self.releases_in_a_destructor() {
            "that destructor runs for every object of its class, so each must take a reference of its own"
        } else if self.leaves_open {
            "the destructor of whatever keeps the pointer then has to give that reference back"
        } else if self.rule == Rule::LeakService && self.drops_a_registration() {
            "that call does nothing outside a running scene, so if it is needed, add the node to one instead"
        } else if self.rule == Rule::ActionRunning {
            "if the node has other actions, stop this one alone"
        } else {
            return None;
        };
        Some(words.to_owned())
    }

    /// A line that gains or loses a reference at each event, for which the changes make up only once.
    fn made_up_for_once(&self) -> Option<Op> {
        let changed =
            self.changes.iter().filter_map(|it| it.added().or(self.written.op_at(it.line())));
        let is_counting = |op| call_in(op).is_some() || Keyword::of(op) == Keyword::Set;
        let once = changed.filter(|&op| recurring(op).is_none() && is_counting(op));
        once.filter_map(|op| op.operands().last()).find_map(|name| self.unbalanced_line(name))
    }

    fn unbalanced_line(&self, name: Id) -> Option<Op> {
        let calls =
            || self.operations().filter(|&op| recurring(op).is_some() && gain(op, name) != 0);
        // Each `onEnter` has its `onExit`, so the two balance together.
        let paired = |callback| if callback == Callback::Exit { Callback::Enter } else { callback };
        let event = |op| recurring(op).map(|(callback, owner)| (paired(callback), owner));
        let mut balances: HashMap<_, i64> = HashMap::new();
        for op in calls().collect::<HashSet<Op>>() {
            *balances.entry(event(op)).or_default() += gain(op, name);
        }
        calls().find(|&op| balances[&event(op)] * gain(op, name) > 0)
    }

    /// Whether an `onExit` now undoes what no `onEnter` does again.
    fn is_lost_after_a_pause(&self) -> bool {
        let is_redone = |undo: Op, owner| {
            let redoes = |op| deed(op).operands().next() == deed(undo).operands().next();
            self.operations()
                .any(|op| recurring(op) == Some((Callback::Enter, owner)) && redoes(op))
        };
        self.added().filter(|&op| call_in(op).is_none()).any(
            |op| matches!(recurring(op), Some((Callback::Exit, owner)) if !is_redone(op, owner)),
        )
    }

    /// Whether a destructor now releases an object that it did not take itself.
    fn releases_in_a_destructor(&self) -> bool {
        self.added().any(|op| {
            let Op::OnDestroy(owner, Verb::Release, name) = op else { return false };
            let takes =
                |op| matches!(op, Op::OnDestroy(it, ..) if it == owner) && gain(op, name) > 0;
            !self.operations().any(takes)
        })
    }

    fn drops_a_registration(&self) -> bool {
        let removed = self.changes.iter().filter(|change| matches!(change, Change::Remove(_)));
        let mut ops = removed.filter_map(|change| self.written.op_at(change.line()));
        ops.any(|op| [Keyword::RunAction, Keyword::Schedule].contains(&Keyword::of(deed(op))))
    }

    fn added(&self) -> impl Iterator<Item = Op> {
        self.changes.iter().filter_map(|change| change.added())
    }

    fn operations(&self) -> impl Iterator<Item = Op> {
        self.edited.written().filter_map(|(_, written)| written.op())
    }
}
