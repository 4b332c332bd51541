//! What the services know, beside the references that the ledger has for them.

use crate::aside::queue::Queue;
use crate::{Callback, Fault, FaultKind, Id, Time};
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

/// What the Director, the action manager, the scheduler and the dispatcher know.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Services {
    /// Whether the program has named any of them. Until it does, the core need not ask them.
    pub(crate) in_use: bool,
    /// The indices of the lines that have yet to run, other than destructors'.
    pub(super) waiting: BTreeMap<Id, BTreeMap<Callback, Vec<usize>>>,
    pub(super) running: BTreeSet<Id>,
    pub(super) director: Director,
    pub(super) actions: Actions,
    pub(super) updates: Updates,
    pub(super) touches: Touches,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Director {
    /// A switch leaves this alone until the old scene has been released, so it may be dying.
    pub(super) running: Option<Id>,
    /// No reference comes with this.
    pub(super) next: Option<Id>,
    pub(super) cleans_up: bool,
    pub(super) phase: Phase,
    /// The objects that have ever been on the stack, and so are known to be scenes.
    pub(super) scenes: BTreeSet<Id>,
    /// The nodes that, if they are scenes, have lost their default camera.
    pub(super) without_camera: BTreeSet<Id>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Phase {
    #[default]
    Playing,
    LastScenePopped,
    Quitting,
    Over,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Actions {
    pub(super) paused: BTreeSet<Id>,
    /// For each running action that is ever done.
    pub(super) steps_left: BTreeMap<Id, NonZeroU32>,
    pub(super) turn: Option<Turn>,
}

/// The walk over one target's actions. The engine walks by an index that `stop-actions` does not reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Turn {
    pub(super) target: Id,
    /// The engine's index of the next action.
    pub(super) index: usize,
    /// That action is found by passing over `skip` of those started at `from` or later.
    pub(super) from: Time,
    pub(super) skip: usize,
    /// The action whose `on-done` lines are running.
    pub(super) stepping: Option<Id>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Updates {
    pub(super) entries: Queue<Id>,
    pub(super) paused: BTreeSet<Id>,
    /// The entries that go at the end of a tick.
    pub(super) leaving: BTreeSet<Id>,
    /// The entries that start with the next tick.
    pub(super) joining: Queue<Id>,
    pub(super) is_ticking: bool,
    /// The entry that a walk has fetched for its next step.
    pub(super) fetched: Option<Id>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Touches {
    pub(super) tied: BTreeSet<Id>,
    pub(super) fixed: BTreeSet<Id>,
    /// The nodes for which the dispatcher lists a handler, and that handler's number.
    pub(super) delegates: Queue<Id>,
    pub(super) handlers: BTreeMap<Id, u32>,
    /// During a dispatch, the delegates that go at its end.
    pub(super) leaving: Option<Queue<Id>>,
}

/// Something that a service is in the middle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ServiceLock {
    /// It walks down from this node, and began when this many lines had run.
    Descent(Id, usize),
    /// It runs the callbacks of removing the child that this parent took at this time.
    Removal(Id, Time),
    /// It releases a handler that the dispatcher still lists.
    Handlers,
}

impl ServiceLock {
    /// What it is to disturb this.
    pub(crate) fn fault(self) -> Fault {
        match self {
            ServiceLock::Descent(node, _) => Fault::on(node, FaultKind::Cycle),
            ServiceLock::Removal(parent, _) => Fault::on(parent, FaultKind::HolderBusy),
            ServiceLock::Handlers => Fault(FaultKind::HolderBusy, None),
        }
    }
}

/// Whether a removal stops actions and updates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cleanup {
    With,
    Without,
}

/// What a walk over the scheduler's entries does with each.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pass {
    Call,
    Sweep,
    Clear,
}

impl Services {
    /// Whether the node has had its `onEnter`, and no `onExit` since.
    pub fn is_running(&self, node: Id) -> bool {
        self.running.contains(&node)
    }

    /// The scene that is running.
    pub fn running_scene(&self) -> Option<Id> {
        self.director.running
    }

    /// Whether the last scene was popped, so that the next frame will be a `quit`.
    pub fn is_ending(&self) -> bool {
        self.director.phase == Phase::LastScenePopped
    }

    /// Whether the Director has been purged, or is being purged.
    pub fn has_quit(&self) -> bool {
        self.director.phase >= Phase::Quitting
    }

    /// Whether the node has lost its default camera, if it is a scene (`scene.camera`).
    pub fn has_lost_camera(&self, node: Id) -> bool {
        self.director.without_camera.contains(&node)
    }

    /// Whether the node has an update, paused or not.
    pub fn is_scheduled(&self, node: Id) -> bool {
        self.updates.entries.contains(node) && !self.updates.leaving.contains(&node)
    }

    /// Whether the node has a touch listener that is tied to it, paused or not.
    pub fn has_tied_listener(&self, node: Id) -> bool {
        self.touches.tied.contains(&node)
    }

    /// Whether a touch listener of fixed priority points at the node.
    pub fn has_fixed_listener(&self, node: Id) -> bool {
        self.touches.fixed.contains(&node)
    }

    /// The number of the node's [handler](crate::Holder::Handler) that the dispatcher lists. Any other
    /// only waits for a drain.
    pub fn listed_handler(&self, node: Id) -> Option<u32> {
        self.touches.handlers.get(&node).copied()
    }
}
