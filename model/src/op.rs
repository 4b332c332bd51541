//! What a program can do.

use std::num::NonZeroU32;

/// An object. Number objects from 0 without gaps: the model's memory grows with the highest id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

/// A call on one object, open to a program and to a destructor alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    /// Make the object. An id is made once; making it again does nothing.
    New,
    /// `New`, then `Autorelease`.
    Create,
    /// Take a reference.
    Retain,
    /// Give a reference up now.
    Release,
    /// Give a reference to the current pool.
    Autorelease,
    /// Touch the object.
    Use,
}

/// One operation. Every operation has a defined result in every state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// Call the verb on the object.
    Call(Verb, Id),
    /// Destroy the object, whatever its count.
    Delete(Id),
    /// Parent, child.
    AddChild(Id, Id),
    /// Parent, child.
    RemoveChild(Id, Id),
    /// Remove every child of this parent.
    RemoveChildren(Id),
    /// Remove this child from its parent, if it has one.
    RemoveFromParent(Id),
    /// Container, item.
    Insert(Id, Id),
    /// Container, item.
    Erase(Id, Id),
    /// Open a nested pool.
    Push,
    /// Drain the current pool and close it.
    Pop,
    /// Drain the current pool.
    Drain,
    /// End one turn of the main loop.
    Frame,
    /// Drain every pool and start again with one.
    Shutdown,
    /// The first object's destructor will call the verb on the second.
    OnDestroy(Id, Verb, Id),
    /// At the next such event of this object, the line will run. [`Op::on`] makes one.
    On(Callback, Id, Line),
    /// A call that one of the engine's services answers.
    Service(Service),
    /// Dispatch a touch that only this node claims.
    Touch(Id),
    /// End the Director, and run the turn that purges it.
    Quit,
}

/// An event at which the engine calls the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Callback {
    /// The object's destructor.
    Destroy,
    /// The node's `onEnter`.
    Enter,
    /// The node's `onExit`.
    Exit,
    /// The node's `update`.
    Update,
    /// The node's touch listener.
    Touch,
    /// The step in which the action is done.
    Done,
}

/// An operation that a callback may carry out. Each is the [`Op`] of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Line {
    /// [`Op::Call`]
    Call(Verb, Id),
    /// [`Op::Delete`]
    Delete(Id),
    /// [`Op::AddChild`]
    AddChild(Id, Id),
    /// [`Op::RemoveChild`]
    RemoveChild(Id, Id),
    /// [`Op::RemoveChildren`]
    RemoveChildren(Id),
    /// [`Op::RemoveFromParent`]
    RemoveFromParent(Id),
    /// [`Op::Insert`]
    Insert(Id, Id),
    /// [`Op::Erase`]
    Erase(Id, Id),
    /// [`Op::Service`]
    Service(Service),
}

/// The name of a field, or a key of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(pub u32);

/// A call that one of the engine's services answers, open to a program and to a callback alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Service {
    /// `runWithScene`
    RunScene(Id),
    /// `replaceScene`
    ReplaceScene(Id),
    /// `pushScene`
    PushScene(Id),
    /// `popScene`
    PopScene,
    /// [`Op::RemoveChild`] without cleanup.
    RemoveChildNoCleanup(Id, Id),
    /// [`Op::RemoveChildren`] without cleanup.
    RemoveChildrenNoCleanup(Id),
    /// [`Op::RemoveFromParent`] without cleanup.
    RemoveFromParentNoCleanup(Id),
    /// Node, action, and the step in which the action is done, if it ever is.
    RunAction(Id, Id, Option<NonZeroU32>),
    /// `stopAllActions`
    StopActions(Id),
    /// `scheduleUpdate`
    Schedule(Id),
    /// `unscheduleUpdate`
    Unschedule(Id),
    /// Add a touch listener that is tied to this node.
    Listen(Id),
    /// Add a touch listener of fixed priority that points at this node.
    ListenFixed(Id),
    /// Remove this node's listeners.
    Unlisten(Id),
    /// Owner, field, and the new value or null.
    Set(Id, Word, Option<Id>),
    /// Map, key, value.
    Put(Id, Word, Id),
    /// Map, key.
    EraseKey(Id, Word),
    /// Erase each item of this container that nothing else keeps.
    PurgeUnused(Id),
}

/// Where an operation names objects, from left to right.
type Places<'a> = [Option<&'a mut Id>; 3];

impl Op {
    /// The operation that gives `owner` a line. It is an [`Op::OnDestroy`] wherever that can say it.
    pub fn on(callback: Callback, owner: Id, line: Line) -> Op {
        match (callback, line) {
            (Callback::Destroy, Line::Call(verb, id)) => Op::OnDestroy(owner, verb, id),
            _ => Op::On(callback, owner, line),
        }
    }

    /// The inverse of [`Op::on`].
    pub fn callback(self) -> Option<(Callback, Id, Line)> {
        if let Op::OnDestroy(owner, verb, id) = self {
            return Some((Callback::Destroy, owner, Line::Call(verb, id)));
        }
        let Op::On(callback, owner, line) = self else { return None };
        Some((callback, owner, line))
    }

    /// The same operation as a callback's line, if it may be one.
    pub fn line(self) -> Option<Line> {
        Some(match self {
            Op::Call(verb, id) => Line::Call(verb, id),
            Op::Delete(id) => Line::Delete(id),
            Op::AddChild(parent, child) => Line::AddChild(parent, child),
            Op::RemoveChild(parent, child) => Line::RemoveChild(parent, child),
            Op::RemoveChildren(parent) => Line::RemoveChildren(parent),
            Op::RemoveFromParent(child) => Line::RemoveFromParent(child),
            Op::Insert(container, item) => Line::Insert(container, item),
            Op::Erase(container, item) => Line::Erase(container, item),
            Op::Service(service) => Line::Service(service),
            Op::Push | Op::Pop | Op::Drain | Op::Frame | Op::Shutdown => return None,
            Op::OnDestroy(..) | Op::On(..) | Op::Touch(_) | Op::Quit => return None,
        })
    }

    /// The objects that it names, from left to right.
    pub fn operands(mut self) -> impl Iterator<Item = Id> + Clone {
        self.places().map(|place| place.copied()).into_iter().flatten()
    }

    /// The same operation with each operand replaced, from left to right.
    #[must_use]
    pub fn rename(mut self, mut new: impl FnMut(Id) -> Id) -> Op {
        for place in self.places().into_iter().flatten() {
            *place = new(*place);
        }
        self
    }

    fn places(&mut self) -> Places<'_> {
        match self {
            Op::Push | Op::Pop | Op::Drain | Op::Frame | Op::Shutdown | Op::Quit => {
                [None, None, None]
            }
            Op::Call(_, id)
            | Op::Delete(id)
            | Op::RemoveChildren(id)
            | Op::RemoveFromParent(id)
            | Op::Touch(id) => [Some(id), None, None],
            Op::AddChild(first, second)
            | Op::RemoveChild(first, second)
            | Op::Insert(first, second)
            | Op::Erase(first, second)
            | Op::OnDestroy(first, _, second) => [Some(first), Some(second), None],
            Op::Service(service) => service.places(),
            Op::On(_, owner, line) => {
                let [first, second, _] = line.places();
                [Some(owner), first, second]
            }
        }
    }
}

impl Line {
    /// The operation that it carries out.
    pub fn op(self) -> Op {
        match self {
            Line::Call(verb, id) => Op::Call(verb, id),
            Line::Delete(id) => Op::Delete(id),
            Line::AddChild(parent, child) => Op::AddChild(parent, child),
            Line::RemoveChild(parent, child) => Op::RemoveChild(parent, child),
            Line::RemoveChildren(parent) => Op::RemoveChildren(parent),
            Line::RemoveFromParent(child) => Op::RemoveFromParent(child),
            Line::Insert(container, item) => Op::Insert(container, item),
            Line::Erase(container, item) => Op::Erase(container, item),
            Line::Service(service) => Op::Service(service),
        }
    }

    fn places(&mut self) -> Places<'_> {
        match self {
            Line::Call(_, id)
            | Line::Delete(id)
            | Line::RemoveChildren(id)
            | Line::RemoveFromParent(id) => [Some(id), None, None],
            Line::AddChild(first, second)
            | Line::RemoveChild(first, second)
            | Line::Insert(first, second)
            | Line::Erase(first, second) => [Some(first), Some(second), None],
            Line::Service(service) => service.places(),
        }
    }
}

impl Service {
    fn places(&mut self) -> Places<'_> {
        match self {
            Service::PopScene => [None, None, None],
            Service::RunScene(id)
            | Service::ReplaceScene(id)
            | Service::PushScene(id)
            | Service::RemoveChildrenNoCleanup(id)
            | Service::RemoveFromParentNoCleanup(id)
            | Service::StopActions(id)
            | Service::Schedule(id)
            | Service::Unschedule(id)
            | Service::Listen(id)
            | Service::ListenFixed(id)
            | Service::Unlisten(id)
            | Service::EraseKey(id, _)
            | Service::PurgeUnused(id) => [Some(id), None, None],
            Service::RemoveChildNoCleanup(first, second)
            | Service::RunAction(first, second, _)
            | Service::Put(first, _, second) => [Some(first), Some(second), None],
            Service::Set(owner, _, value) => [Some(owner), value.as_mut(), None],
        }
    }
}
