//! All that can be seen of one call, in the model's words.

use poolproof_model::{Fault, Id, Word};

/// Any id of another runtime. To the model it is an object that is never made.
pub(super) const FOREIGN: Id = Id(u32::MAX);

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Outcome {
    pub(super) result: Result<Answer, Failure>,
    /// What the program's own code saw during the call, in order.
    pub(super) log: Vec<Note>,
}

/// What the runtime gives in no particular order is sorted.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Nothing,
    Flag(bool),
    Number(usize),
    Object(Option<Id>),
    Objects(Vec<Id>),
    /// Objects, each with its depth.
    Nodes(Vec<(usize, Id)>),
    /// Objects, each with its data.
    Data(Vec<(Id, u32)>),
    Entries(Vec<(Word, Id)>),
    Counts {
        is_alive: bool,
        count: u32,
        holders: usize,
    },
    Census(Vec<(Id, u32, Vec<Holding>)>),
    Leaks {
        leaks: Vec<(Leak, Vec<Id>)>,
        hanging: Vec<Id>,
        is_empty: bool,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Failure {
    Refused(Vec<Fault>),
    WentOn(Vec<Fault>),
    /// The error of `init`.
    Init,
    Panic(Panic),
}

/// The payload of a panic that the program asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Panic {
    Destructor(Id),
    Data(Id),
    /// In a scope, an `init` or a visit.
    Caller,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Note {
    /// A destructor of this object began, and found this data.
    Destructor(Id, u32),
    /// What a destructor's call answered at once.
    Read(Result<Answer, Failure>),
    Dropped(Id),
    /// By `walk_mut`, at this depth.
    Visited(usize, Id),
}

/// The runtime's `Holder`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holding {
    Pool(usize),
    Parent(Id),
    Container(Id),
    ChildList(usize),
    Field(Id),
    Key(Id),
}

/// The runtime's `LeakKind`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leak {
    Root(u32),
    Cycle,
    Handle,
}
