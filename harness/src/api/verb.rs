//! The words of the language: one for each call of the runtime, with its operands.

/// What an operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    /// An object. Until it is made, it stands for an id of another runtime.
    Object,
    /// An object to make. Making it again does nothing.
    New,
    /// A variable that may have a handle. Assigning to it drops the old one.
    Handle,
    /// A variable with a walker, which is empty at first.
    Walker,
    /// A field or a key, in the spelling that comes before it.
    Name,
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
}

/// How a name is passed to the runtime. All but a number are text, and name the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Number,
    Literal,
    /// As a `Field`.
    Declared,
    /// From a buffer that is gone after the call. For `set`, a literal at another address.
    Borrowed,
    Owned,
}

impl Spelling {
    pub(super) const ALL: &[Spelling] =
        &[Self::Number, Self::Literal, Self::Declared, Self::Borrowed, Self::Owned];
    const OPERAND: Operand =
        Operand::Choice(&["number", "literal", "declared", "borrowed", "owned"]);
}

/// How the body of a `scope` or of a `create_with` ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// The scope is closed, or `init` succeeds.
    Ok,
    /// The scope is dropped, or `init` returns an error.
    Early,
    Panic,
}

impl Ending {
    pub(super) const ALL: &[Ending] = &[Self::Ok, Self::Early, Self::Panic];
    const OPERAND: Operand = Operand::Choice(&["ok", "early", "panic"]);
}

/// Who may make a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Caller {
    Program,
    Destructor,
    Both,
}

macro_rules! verbs {
    ($($(#[$note:meta])* $verb:ident $word:literal $caller:ident [$($operand:expr),*];)*) => {
        /// A call. Unless a note says otherwise, it is the runtime's call of the same name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Verb {
            $($(#[$note])* $verb,)*
        }

        impl Verb {
            pub(super) const ALL: &[Verb] = &[$(Verb::$verb),*];

            pub(super) fn word(self) -> &'static str {
                match self {
                    $(Verb::$verb => $word,)*
                }
            }

            pub(super) fn operands(self) -> &'static [Operand] {
                use Operand::*;
                match self {
                    $(Verb::$verb => &[$($operand),*],)*
                }
            }

            pub(super) fn is_open_to(self, caller: Caller) -> bool {
                let allowed = match self {
                    $(Verb::$verb => Caller::$caller,)*
                };
                allowed == Caller::Both || allowed == caller
            }
        }
    };
}

verbs! {
    Alloc "alloc" Both [New];
    Create "create" Both [New];
    Retain "retain" Both [Object];
    Release "release" Both [Object];
    Autorelease "autorelease" Both [Object];
    Delete "delete" Both [Object];
    AddChild "add_child" Both [Object, Object];
    CreateChild "create_child" Program [Object, New];
    RemoveChild "remove_child" Both [Object, Object];
    RemoveChildren "remove_children" Both [Object];
    RemoveFromParent "remove_from_parent" Both [Object];
    Insert "insert" Both [Object, Object];
    Erase "erase" Both [Object, Object];
    Set "set" Both [Object, Spelling::OPERAND, Name, Object];
    /// `set` to `None`.
    Unset "unset" Both [Object, Spelling::OPERAND, Name];
    Put "put" Both [Object, Spelling::OPERAND, Name, Object];
    EraseKey "erase_key" Both [Object, Spelling::OPERAND, Name];
    PurgeUnused "purge_unused" Both [Object];
    PurgeUnusedKeys "purge_unused_keys" Program [Object];
    Push "push" Program [];
    Pop "pop" Program [];
    Drain "drain" Program [];
    Frame "frame" Program [];
    Shutdown "shutdown" Program [];

    /// Its body is the destructor.
    OnDestroy "on_destroy" Both [Object];
    Touch "touch" Destructor [Object];
    /// The destructor panics.
    Panic "panic" Destructor [];
    /// Makes the object's data panic when it is dropped.
    Arm "arm" Program [Object];

    /// What follows, up to its `end`, is `init`.
    CreateWith "create_with" Program [New];
    /// What follows, up to its `end`, goes through the scope.
    Scope "scope" Program [];
    End "end" Program [Ending::OPERAND];

    Own "own" Program [New, Handle];
    Hold "hold" Program [Object, Handle];
    /// From the first variable to the second.
    Clone "clone" Both [Handle, Handle];
    Drop "drop" Both [Handle];
    IntoId "into_id" Program [Handle];
    /// Moves the handle into the object's data.
    Give "give" Program [Object, Handle];
    /// Moves the newest handle out of the object's data.
    Take "take" Program [Object, Handle];

    PlaceBefore "place_before" Program [Object, Object];
    PlaceAfter "place_after" Program [Object, Object];
    /// `sort_children_by_key`, by [`sort_key`] with this number.
    Sort "sort" Program [Object, Number];

    /// Takes this many nodes one by one, and folds the rest.
    Walk "walk" Program [Object, Number];
    /// Adds 1 to each node's data. It panics at the node with this number, counted from 1.
    WalkMut "walk_mut" Program [Object, Number];
    Walker "walker" Program [Walker, Object];
    Restart "restart" Program [Walker, Object];
    /// `next`, and then `depth`.
    Next "next" Program [Walker];
    SkipChildren "skip_children" Program [Walker];
    /// Clones the first walker into the second.
    Fork "fork" Program [Walker, Walker];
    /// `next` of a clone, in another runtime.
    NextElsewhere "next_elsewhere" Program [Walker];

    /// An object's data is a number, which is the object's own at first.
    Get "get" Both [Object];
    /// Writes through `get_mut`.
    Write "write" Both [Object, Number];
    /// Swaps through `get_disjoint_mut`.
    Swap "swap" Program [Object, Object];
    Iter "iter" Program [];
    /// Adds 1 to each object's data.
    IterMut "iter_mut" Program [];
    /// `is_alive`, `count` and `holder_count`.
    Counts "counts" Program [Object];
    Parent "parent" Program [Object];
    /// Each bit of the number, from the lowest and round again, says from which end to take.
    Children "children" Program [Object, Number];
    ChildCount "child_count" Program [Object];
    /// Takes this many items one by one, and folds the rest.
    Items "items" Program [Object, Number];
    Entries "entries" Program [Object];
    Field "field" Both [Object, Spelling::OPERAND, Name];
    Value "value" Both [Object, Spelling::OPERAND, Name];
    NestedPools "nested_pools" Program [];
    Census "census" Program [];
    LeakReport "leak_report" Program [];

    /// Its body, this many times, with `i` counting from 0.
    Repeat "repeat" Both [Number];
}

impl Verb {
    pub(super) fn has_body(self) -> bool {
        matches!(self, Verb::OnDestroy | Verb::Repeat)
    }
}

/// What `sort` sorts by. A small `highest` gives many equal keys.
pub(super) fn sort_key(data: u32, highest: u32) -> u32 {
    data % (highest + 1)
}

/// Whether `children` takes its child number `turn` from the back.
pub(super) fn takes_from_back(pattern: u32, turn: usize) -> bool {
    pattern >> (turn % 8) & 1 == 1
}
