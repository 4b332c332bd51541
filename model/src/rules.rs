//! SPEC.md's table of version differences. No other file knows about versions.

/// A family of engine versions that behave alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RuleSet {
    /// cocos2d-x 2.2.
    V2_2,
    /// cocos2d-x 3.0 to 3.4.
    V3_0,
    /// cocos2d-x 3.5 to 3.17, 4.0 and Axmol.
    V3_5,
}

/// The end from which a sequence is worked through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// From the first that was added.
    OldestFirst,
    /// From the last that was added.
    NewestFirst,
}

/// The fate of a reference that a destructor autoreleases during a drain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reentry {
    /// The same drain releases it.
    Released,
    /// Nothing ever releases it.
    Lost,
    /// The pool's next drain releases it.
    Kept,
}

/// One column of the table. The rows are independent, so any mixture of columns has a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
}

impl RuleSet {
    /// Every rule set, oldest first.
    pub const ALL: &[RuleSet] = &[RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5];

    /// This rule set's column of the table.
    pub fn rules(self) -> Rules {
        let v2 = self == RuleSet::V2_2;
        Rules {
            drain_order: if v2 { Order::NewestFirst } else { Order::OldestFirst },
            drain_reentry: match self {
                RuleSet::V2_2 => Reentry::Released,
                RuleSet::V3_0 => Reentry::Lost,
                RuleSet::V3_5 => Reentry::Kept,
            },
            pop_loses: !v2,
            frame_pops: v2,
            base_pop_drains: v2,
            shutdown_order: if v2 { Order::OldestFirst } else { Order::NewestFirst },
            drops_entries: v2,
            release_order: if v2 { Order::NewestFirst } else { Order::OldestFirst },
            pools_child_list: v2,
            erase_is_busy: v2,
            max_count: u32::MAX,
        }
    }
}
