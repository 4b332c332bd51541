//! The rules of SPEC.md that a program can exercise.

use poolproof_model::{FaultKind, RuleSet};
use std::fmt;

macro_rules! rules {
    ($($name:ident = $id:literal,)*) => {
        /// A rule of SPEC.md that a program can exercise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("`", $id, "`")] $name,)*
        }

        impl Rule {
            /// Every such rule: the core's, and then the services'.
            pub const ALL: &[Rule] = &[$(Rule::$name,)*];

            /// The id in SPEC.md, such as `"destroy.held"`.
            pub fn id(self) -> &'static str {
                match self {
                    $(Rule::$name => $id,)*
                }
            }
        }
    };
}

rules! {
    CountNew = "count.new",
    CountRetain = "count.retain",
    CountRelease = "count.release",
    ObjectUse = "object.use",
    ObjectDelete = "object.delete",
    PoolAutorelease = "pool.autorelease",
    PoolCreate = "pool.create",
    PoolEntryRepeat = "pool.entry.repeat",
    PoolEntryDropped = "pool.entry.dropped",
    PoolDrain = "pool.drain",
    PoolDrainOrder = "pool.drain.order",
    PoolDrainReentry = "pool.drain.reentry",
    PoolPush = "pool.push",
    PoolPop = "pool.pop",
    PoolPopReentry = "pool.pop.reentry",
    PoolPopBase = "pool.pop.base",
    FrameEnd = "frame.end",
    ShutdownDrain = "shutdown.drain",
    ShutdownOrder = "shutdown.order",
    TreeAdd = "tree.add",
    TreeRemove = "tree.remove",
    TreeRemoveAbsent = "tree.remove.absent",
    TreeRemoveOrder = "tree.remove.order",
    TreeDetach = "tree.detach",
    TreeClear = "tree.clear",
    TreeListPooled = "tree.list.pooled",
    ContainerInsert = "container.insert",
    ContainerDuplicate = "container.duplicate",
    ContainerErase = "container.erase",
    ContainerEraseFirst = "container.erase.first",
    ContainerEraseAbsent = "container.erase.absent",
    ContainerEraseBusy = "container.erase.busy",
    DestroyZero = "destroy.zero",
    DestroyActions = "destroy.actions",
    DestroyItems = "destroy.items",
    DestroyChildren = "destroy.children",
    DestroyOrder = "destroy.order",
    DestroyDepth = "destroy.depth",
    FaultRefused = "fault.refused",
    FaultSpared = "fault.spared",
    ObjectDead = "object.dead",
    DestroyHeld = "destroy.held",
    DestroyBusy = "destroy.busy",
    TreeReparent = "tree.reparent",
    TreeCycle = "tree.cycle",
    PoolUnderflow = "pool.underflow",
    CountOverflow = "count.overflow",
    OwnerOverdrawn = "owner.overdrawn",
    PoolLost = "pool.lost",
    PoolOpen = "pool.open",
    LeakUnreleased = "leak.unreleased",
    LeakCycle = "leak.cycle",
    HolderBusy = "holder.busy",
    FrameOrder = "frame.order",
    CallbackOnce = "callback.once",
    SceneRun = "scene.run",
    ScenePush = "scene.push",
    SceneReplace = "scene.replace",
    ScenePop = "scene.pop",
    SceneSwitch = "scene.switch",
    SceneQuit = "scene.quit",
    NodeEnter = "node.enter",
    NodeExit = "node.exit",
    NodeAdd = "node.add",
    NodeRemove = "node.remove",
    NodeCleanup = "node.cleanup",
    NodePause = "node.pause",
    NodeWalk = "node.walk",
    ActionRun = "action.run",
    ActionStep = "action.step",
    ActionDone = "action.done",
    ActionStop = "action.stop",
    ActionProtected = "action.protected",
    ActionDrop = "action.drop",
    UpdateSchedule = "update.schedule",
    UpdateTick = "update.tick",
    UpdateUnschedule = "update.unschedule",
    TouchListen = "touch.listen",
    TouchFixed = "touch.fixed",
    TouchUnlisten = "touch.unlisten",
    TouchDispatch = "touch.dispatch",
    TouchHandler = "touch.handler",
    MemberSet = "member.set",
    MapPut = "map.put",
    MapErase = "map.erase",
    CachePurge = "cache.purge",
    DestroyMembers = "destroy.members",
    DestroyRunning = "destroy.running",
    DestroyRegistered = "destroy.registered",
    ActionRunning = "action.running",
    SceneState = "scene.state",
    RegisterTwice = "register.twice",
    SceneCamera = "scene.camera",
    LeakService = "leak.service",
}

impl Rule {
    /// The rules that are faults.
    pub const FAULTS: &[Rule] = &[
        Rule::ObjectDead,
        Rule::DestroyHeld,
        Rule::DestroyBusy,
        Rule::TreeReparent,
        Rule::TreeCycle,
        Rule::PoolUnderflow,
        Rule::CountOverflow,
        Rule::HolderBusy,
        Rule::DestroyRunning,
        Rule::DestroyRegistered,
        Rule::ActionRunning,
        Rule::SceneState,
        Rule::RegisterTwice,
        Rule::SceneCamera,
    ];

    /// The rules that are warnings.
    pub const WARNINGS: &[Rule] = &[
        Rule::OwnerOverdrawn,
        Rule::PoolLost,
        Rule::PoolOpen,
        Rule::LeakUnreleased,
        Rule::LeakCycle,
        Rule::LeakService,
    ];

    /// The fault whose rule has this id.
    #[cfg(feature = "process")]
    pub(crate) fn fault_named(id: &str) -> Option<FaultKind> {
        use FaultKind::{ActionRunning, Busy, Camera, Cycle, Dead, Held, HolderBusy, Overflow};
        use FaultKind::{Registered, Reparent, Running, SceneState, Twice, Underflow};
        let core = [Dead, Held, Busy, Reparent, Cycle, Underflow, Overflow, HolderBusy];
        let services = [Running, Registered, ActionRunning, SceneState, Twice, Camera];
        core.into_iter().chain(services).find(|&kind| Rule::of_fault(kind).id() == id)
    }

    /// The rule that a fault breaks.
    pub fn of_fault(kind: FaultKind) -> Rule {
        match kind {
            FaultKind::Dead => Rule::ObjectDead,
            FaultKind::Held => Rule::DestroyHeld,
            FaultKind::Busy => Rule::DestroyBusy,
            FaultKind::Reparent => Rule::TreeReparent,
            FaultKind::Cycle => Rule::TreeCycle,
            FaultKind::Underflow => Rule::PoolUnderflow,
            FaultKind::Overflow => Rule::CountOverflow,
            FaultKind::HolderBusy => Rule::HolderBusy,
            FaultKind::Running => Rule::DestroyRunning,
            FaultKind::Registered => Rule::DestroyRegistered,
            FaultKind::ActionRunning => Rule::ActionRunning,
            FaultKind::SceneState => Rule::SceneState,
            FaultKind::Twice => Rule::RegisterTwice,
            FaultKind::Camera => Rule::SceneCamera,
            _ => unreachable!("the model has a fault that the harness lacks: {kind:?}"),
        }
    }

    /// Whether any program can exercise this rule under `rule_set`.
    pub fn applies_to(self, rule_set: RuleSet) -> bool {
        let rules = rule_set.rules();
        let conditional = [
            (Rule::PoolEntryDropped, rules.drops_entries),
            (Rule::PoolPopBase, rules.base_pop_drains),
            (Rule::TreeListPooled, rules.pools_child_list),
            (Rule::PoolUnderflow, !rules.base_pop_drains),
            (Rule::PoolLost, rules.pop_loses),
            (Rule::ActionDrop, rules.services.drops_lone_targets),
            (Rule::SceneCamera, rules.services.scene_has_camera),
            (Rule::TouchHandler, rules.services.dispatcher_retains),
            (Rule::RegisterTwice, rules.services.dispatcher_retains),
            (Rule::DestroyRegistered, !rules.services.dispatcher_retains),
        ];
        !conditional.contains(&(self, false))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_can_name_every_fault() {
        for &rule in Rule::ALL {
            let named = Rule::fault_named(rule.id()).map(Rule::of_fault);
            assert_eq!(named, Rule::FAULTS.contains(&rule).then_some(rule));
        }
    }
}
