//! SPEC.md's two tables of version differences. No other file knows about versions.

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// From the first that was added.
    OldestFirst,
    /// From the last that was added.
    NewestFirst,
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

    /// The edition whose services [`rules`](Self::rules) has.
    pub fn edition(self) -> Edition {
        match self {
            RuleSet::V2_2 => Edition::V2_2,
            RuleSet::V3_0 => Edition::V3_2,
            RuleSet::V3_5 => Edition::V3_17,
        }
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
    services: SERVICES_2_2,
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
    services: SERVICES_3_2,
};

const V3_5: Rules = Rules { drain_reentry: Reentry::Kept, services: SERVICES_3_17, ..V3_0 };

/// A family of engine versions whose services behave alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Edition {
    /// cocos2d-x 2.2.
    V2_2,
    /// cocos2d-x 3.2.
    V3_2,
    /// cocos2d-x 3.17 and 4.0.
    V3_17,
    /// Axmol.
    Axmol,
}

/// One column of the services' table. The rows are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ServiceRules {
    /// `scene.replace`: the scene that was waiting gets cleanup, and is released before the new one
    /// is retained.
    pub replace_cleans_up: bool,
    /// `scene.replace`: with no scene running it is `run-scene`, or else a fault.
    pub replace_starts: bool,
    /// `scene.quit`: updates and listeners go before the running scene, or else after it.
    pub quit_unschedules_first: bool,
    /// `scene.quit`: the order in which the stack is released.
    pub quit_order: Order,
    /// `scene.camera`
    pub scene_has_camera: bool,
    /// `node.enter`: a node is running before its children enter, or else after.
    pub runs_before_children: bool,
    /// `node.remove`: the child's index is found before its callbacks, or else after.
    pub removes_by_stale_index: bool,
    /// `action.stop`: the order in which a target's actions are released.
    pub stop_order: Order,
    /// `action.stop`: the manager still lists a target while it releases it.
    pub releases_listed_target: bool,
    /// `action.drop`
    pub drops_lone_targets: bool,
    /// `update.schedule`
    pub scheduler_retains: bool,
    /// `update.unschedule`: during a tick it takes effect at the tick's end, or else at once.
    pub unschedule_waits: bool,
    /// `update.tick`: a node that is scheduled during a tick always waits for the next.
    pub schedule_waits: bool,
    /// `destroy.registered`: a dying node unschedules itself.
    pub death_unschedules: bool,
    /// `touch.listen`: on a running node it walks the subtree.
    pub listen_walks: bool,
    /// `touch.handler`
    pub dispatcher_retains: bool,
    /// `map.put`: the old value is released before the new one is retained, or else after.
    pub put_releases_first: bool,
}

impl Edition {
    /// Every edition, oldest first.
    pub const ALL: &[Edition] = &[Edition::V2_2, Edition::V3_2, Edition::V3_17, Edition::Axmol];

    /// The rule set that its core follows.
    pub fn rule_set(self) -> RuleSet {
        match self {
            Edition::V2_2 => RuleSet::V2_2,
            Edition::V3_2 => RuleSet::V3_0,
            Edition::V3_17 | Edition::Axmol => RuleSet::V3_5,
        }
    }

    /// This edition's column of the services' table.
    pub fn services(self) -> ServiceRules {
        match self {
            Edition::V2_2 => SERVICES_2_2,
            Edition::V3_2 => SERVICES_3_2,
            Edition::V3_17 => SERVICES_3_17,
            Edition::Axmol => SERVICES_AXMOL,
        }
    }
}

const SERVICES_2_2: ServiceRules = ServiceRules {
    replace_cleans_up: false,
    replace_starts: false,
    quit_unschedules_first: true,
    quit_order: Order::NewestFirst,
    scene_has_camera: false,
    runs_before_children: true,
    removes_by_stale_index: false,
    stop_order: Order::NewestFirst,
    releases_listed_target: false,
    drops_lone_targets: false,
    scheduler_retains: true,
    unschedule_waits: true,
    schedule_waits: false,
    death_unschedules: false,
    listen_walks: false,
    dispatcher_retains: true,
    put_releases_first: false,
};

const SERVICES_3_2: ServiceRules = ServiceRules {
    replace_cleans_up: true,
    quit_order: Order::OldestFirst,
    runs_before_children: false,
    removes_by_stale_index: true,
    scheduler_retains: false,
    listen_walks: true,
    dispatcher_retains: false,
    put_releases_first: true,
    ..SERVICES_2_2
};

const SERVICES_3_17: ServiceRules = ServiceRules {
    replace_starts: true,
    quit_unschedules_first: false,
    quit_order: Order::NewestFirst,
    scene_has_camera: true,
    drops_lone_targets: true,
    unschedule_waits: false,
    death_unschedules: true,
    listen_walks: false,
    put_releases_first: false,
    ..SERVICES_3_2
};

const SERVICES_AXMOL: ServiceRules = ServiceRules {
    stop_order: Order::OldestFirst,
    releases_listed_target: true,
    schedule_waits: true,
    ..SERVICES_3_17
};
