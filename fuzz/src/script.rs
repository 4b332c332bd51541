//! Calls on a runtime, read from a fuzzer's bytes.

use arbitrary::Arbitrary;

/// Calls on a runtime. Objects are picked by number from all the ids ever issued.
#[derive(Arbitrary, Debug)]
pub struct Script {
    pub(super) rule_set: u8,
    pub(super) calls: Vec<Call>,
}

#[derive(Arbitrary, Debug)]
pub(super) enum Call {
    Alloc { panics_on_drop: bool },
    Create,
    CreateWith { init: Vec<Call>, fails: bool },
    Own,
    Hold(u8),
    DropHandle(u8),
    GiveHandleTo(u8),
    Retain(u8),
    Release(u8),
    Autorelease(u8),
    Delete(u8),
    AddChild(u8, u8),
    RemoveChild(u8, u8),
    RemoveChildren(u8),
    RemoveFromParent(u8),
    Insert(u8, u8),
    Erase(u8, u8),
    CloneHandle,
    Set(u8, u8, Option<u8>),
    Put(u8, u8, u8),
    EraseKey(u8, u8),
    Purge(u8),
    PurgeKeys(u8),
    PlaceBefore(u8, u8),
    OnDestroy(u8, Vec<Deed>),
    Scope(Vec<Call>),
    Push,
    Pop,
    Drain,
    Frame,
    Shutdown,
}

/// What a destructor does.
#[derive(Arbitrary, Debug)]
pub(super) enum Deed {
    Alloc,
    Create,
    Retain(u8),
    Release(u8),
    Autorelease(u8),
    Read(u8),
    OnDestroy(u8, Vec<Deed>),
    Delete(u8),
    AddChild(u8, u8),
    RemoveChild(u8, u8),
    RemoveChildren(u8),
    RemoveFromParent(u8),
    Insert(u8, u8),
    Erase(u8, u8),
    RemoveOwnChildren,
    Panic,
}
