//! Calls on a runtime, read from a fuzzer's bytes.
//!
//! `Arbitrary` is written out, because its derive macro would more than double what a user of the
//! harness compiles.

use arbitrary::{Arbitrary, Result, Unstructured};

/// Calls on a runtime. Objects are picked by number from all the ids ever issued.
#[derive(Debug)]
pub struct Script {
    pub(super) rule_set: u8,
    pub(super) calls: Vec<Call>,
}

#[derive(Debug)]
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
#[derive(Debug)]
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

fn one_of(variants: u64, input: &mut Unstructured<'_>) -> Result<u64> {
    Ok((u64::from(input.arbitrary::<u32>()?) * variants) >> 32)
}

impl Arbitrary<'_> for Script {
    fn arbitrary(input: &mut Unstructured<'_>) -> Result<Script> {
        Ok(Script { rule_set: input.arbitrary()?, calls: input.arbitrary()? })
    }

    fn arbitrary_take_rest(mut input: Unstructured<'_>) -> Result<Script> {
        Ok(Script { rule_set: input.arbitrary()?, calls: Vec::arbitrary_take_rest(input)? })
    }

    fn size_hint(_depth: usize) -> (usize, Option<usize>) {
        (1, None)
    }
}

impl Arbitrary<'_> for Call {
    fn arbitrary(input: &mut Unstructured<'_>) -> Result<Call> {
        Ok(match one_of(31, input)? {
            0 => Call::Alloc { panics_on_drop: input.arbitrary()? },
            1 => Call::Create,
            2 => Call::CreateWith { init: input.arbitrary()?, fails: input.arbitrary()? },
            3 => Call::Own,
            4 => Call::Hold(input.arbitrary()?),
            5 => Call::DropHandle(input.arbitrary()?),
            6 => Call::GiveHandleTo(input.arbitrary()?),
            7 => Call::Retain(input.arbitrary()?),
            8 => Call::Release(input.arbitrary()?),
            9 => Call::Autorelease(input.arbitrary()?),
            10 => Call::Delete(input.arbitrary()?),
            11 => Call::AddChild(input.arbitrary()?, input.arbitrary()?),
            12 => Call::RemoveChild(input.arbitrary()?, input.arbitrary()?),
            13 => Call::RemoveChildren(input.arbitrary()?),
            14 => Call::RemoveFromParent(input.arbitrary()?),
            15 => Call::Insert(input.arbitrary()?, input.arbitrary()?),
            16 => Call::Erase(input.arbitrary()?, input.arbitrary()?),
            17 => Call::OnDestroy(input.arbitrary()?, input.arbitrary()?),
            18 => Call::Scope(input.arbitrary()?),
            19 => Call::Push,
            20 => Call::Pop,
            21 => Call::Drain,
            22 => Call::Frame,
            23 => Call::CloneHandle,
            24 => Call::Set(input.arbitrary()?, input.arbitrary()?, input.arbitrary()?),
            25 => Call::Put(input.arbitrary()?, input.arbitrary()?, input.arbitrary()?),
            26 => Call::EraseKey(input.arbitrary()?, input.arbitrary()?),
            27 => Call::Purge(input.arbitrary()?),
            28 => Call::PurgeKeys(input.arbitrary()?),
            29 => Call::PlaceBefore(input.arbitrary()?, input.arbitrary()?),
            _ => Call::Shutdown,
        })
    }
}

impl Arbitrary<'_> for Deed {
    fn arbitrary(input: &mut Unstructured<'_>) -> Result<Deed> {
        Ok(match one_of(16, input)? {
            0 => Deed::Alloc,
            1 => Deed::Create,
            2 => Deed::Retain(input.arbitrary()?),
            3 => Deed::Release(input.arbitrary()?),
            4 => Deed::Autorelease(input.arbitrary()?),
            5 => Deed::Read(input.arbitrary()?),
            6 => Deed::OnDestroy(input.arbitrary()?, input.arbitrary()?),
            7 => Deed::Delete(input.arbitrary()?),
            8 => Deed::AddChild(input.arbitrary()?, input.arbitrary()?),
            9 => Deed::RemoveChild(input.arbitrary()?, input.arbitrary()?),
            10 => Deed::RemoveChildren(input.arbitrary()?),
            11 => Deed::RemoveFromParent(input.arbitrary()?),
            12 => Deed::Insert(input.arbitrary()?, input.arbitrary()?),
            13 => Deed::Erase(input.arbitrary()?, input.arbitrary()?),
            14 => Deed::RemoveOwnChildren,
            _ => Deed::Panic,
        })
    }
}
