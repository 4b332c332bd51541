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

impl Op {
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

    fn places(&mut self) -> [Option<&mut Id>; 2] {
        match self {
            Op::Push | Op::Pop | Op::Drain | Op::Frame | Op::Shutdown => [None, None],
            Op::Call(_, id)
            | Op::Delete(id)
            | Op::RemoveChildren(id)
            | Op::RemoveFromParent(id) => [Some(id), None],
            Op::AddChild(first, second)
            | Op::RemoveChild(first, second)
            | Op::Insert(first, second)
            | Op::Erase(first, second)
            | Op::OnDestroy(first, _, second) => [Some(first), Some(second)],
        }
    }
}
