//! The ways in which a program can be large.

macro_rules! dimensions {
    ($($(#[$doc:meta])* $variant:ident: $name:literal,)*) => {
        /// Something in a program that has a size.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Dimension {
            $($(#[$doc])* $variant,)*
        }

        impl Dimension {
            /// Every dimension.
            pub const ALL: &[Dimension] = &[$(Dimension::$variant,)*];

            /// What a report calls it, such as `"nested-pools"`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Dimension::$variant => $name,)*
                }
            }
        }
    };
}

dimensions! {
    /// The count of one object.
    Count: "count",
    /// The references that nodes and containers hold to one object.
    Holders: "holders",
    /// The `use` operations on one object so far. Other calls on it come with each.
    Uses: "uses",
    /// The entries in one pool.
    Entries: "entries",
    /// The pool entries for one object.
    RepeatedEntries: "repeated-entries",
    /// The nested pools that are open.
    NestedPools: "nested-pools",
    /// The children of one node.
    Children: "children",
    /// The items of one container.
    Items: "items",
    /// The times that one container lists one item.
    Duplicates: "duplicates",
    /// The children that have been removed from one node.
    ChildTurnover: "child-turnover",
    /// The items that have been erased from one container.
    ItemTurnover: "item-turnover",
    /// The depth of a destruction, through children.
    TreeDepth: "tree-depth",
    /// The depth of a destruction, through items.
    ContainerDepth: "container-depth",
    /// The depth of a destruction, through destructor lines.
    DestructorDepth: "destructor-depth",
    /// The destructor lines of one object.
    DestructorLines: "destructor-lines",
    /// The autoreleases during one drain.
    DrainAutoreleases: "drain-autoreleases",
    /// The objects in a row that were each made by the destructor of the one before.
    Generations: "generations",
    /// The objects that are alive.
    LiveObjects: "live-objects",
    /// The objects made so far.
    ObjectsMade: "objects-made",
    /// The `frame` operations so far.
    Frames: "frames",
    /// The latest `frame` operations in a row that had nothing to release.
    EmptyFrames: "empty-frames",
    /// The `drain` operations so far.
    Drains: "drains",
    /// The `pop` operations so far.
    Pops: "pops",
    /// The `shutdown` operations so far.
    Shutdowns: "shutdowns",
}
