//! SPEC.md's table of how the versions' cores differ.

use crate::{Edition, Order, ServiceRules};

/// A family of engine versions that behave alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RuleSet {
    /// cocos2d-x 2.2.
    V2_2,
    /// cocos2d-x 3.0 to 3.4.
    V3_0,
    /// cocos2d-x 3.5 to 3.17, 4.0 and Axmol.
    V3_5,
}

/// The fate of a reference that a destructor autoreleases during a drain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reentry {
    /// The same drain releases it.
    Released,
    /// Nothing ever releases it.
    Lost,
    /// The pool's next drain releases it.
    Kept,
}

/// One column of the table. The rows are independent, so any mixture of columns has a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// `pool.drain.order`
    pub drain_order: Order,
    /// `pool.drain.reentry`
    pub drain_reentry: Reentry,
    /// `pool.pop.reentry`: lost, or else released.
    pub pop_loses: bool,
    /// `frame.end`
    pub frame_pops: bool,
    /// `pool.pop.base`
    pub base_pop_drains: bool,
    /// `shutdown.order`
    pub shutdown_order: Order,
    /// `pool.entry.dropped`
    pub drops_entries: bool,
    /// `destroy.order`
    pub release_order: Order,
    /// `tree.list.pooled`
    pub pools_child_list: bool,
    /// `container.erase.busy`
    pub erase_is_busy: bool,
    /// `count.overflow`
    pub max_count: u32,
    /// A column of the services' table.
    pub services: ServiceRules,
}

impl RuleSet {
    /// Every rule set, oldest first.
    pub const ALL: &[RuleSet] = &[RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5];

    /// This rule set's column of the table.
    pub fn rules(self) -> Rules {
        match self {
            RuleSet::V2_2 => V2_2,
            RuleSet::V3_0 => V3_0,
            RuleSet::V3_5 => V3_5,
        }
    }
}

impl Default for Rules {
    fn default() -> Rules {
        V3_5
    }
}

const V2_2: Rules = Rules {
    drain_order: Order::NewestFirst,
    drain_reentry: Reentry::Released,
    pop_loses: false,
    frame_pops: true,
    base_pop_drains: true,
    shutdown_order: Order::OldestFirst,
    drops_entries: true,
    release_order: Order::NewestFirst,
    pools_child_list: true,
    erase_is_busy: true,
    max_count: u32::MAX,
    services: Edition::V2_2.services(),
};

const V3_0: Rules = Rules {
    drain_order: Order::OldestFirst,
    drain_reentry: Reentry::Lost,
    pop_loses: true,
    frame_pops: false,
    base_pop_drains: false,
    shutdown_order: Order::NewestFirst,
    drops_entries: false,
    release_order: Order::OldestFirst,
    pools_child_list: false,
    erase_is_busy: false,
    max_count: u32::MAX,
    services: Edition::V3_2.services(),
};

const V3_5: Rules =
    Rules { drain_reentry: Reentry::Kept, services: Edition::V3_17.services(), ..V3_0 };
