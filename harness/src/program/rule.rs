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
            /// Every such rule, in the order of SPEC.md.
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
}

impl Rule {
    pub(crate) const FAULTS: &[Rule] = &[
        Rule::ObjectDead,
        Rule::DestroyHeld,
        Rule::DestroyBusy,
        Rule::TreeReparent,
        Rule::TreeCycle,
        Rule::PoolUnderflow,
        Rule::CountOverflow,
    ];

    pub(crate) const WARNINGS: &[Rule] = &[
        Rule::OwnerOverdrawn,
        Rule::PoolLost,
        Rule::PoolOpen,
        Rule::LeakUnreleased,
        Rule::LeakCycle,
    ];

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
        ];
        !conditional.contains(&(self, false))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}
