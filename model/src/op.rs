//! What a program can do.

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
}
