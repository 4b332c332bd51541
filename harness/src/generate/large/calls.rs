//! Short runs of operations that the steps of a large program share.

use crate::generate::builder::{Builder, require};
use crate::generate::space::KnownFailure;
use crate::program::{Id, Op, Verb};

impl Builder<'_> {
    /// A new object whose reference the caller owns.
    pub(super) fn owned(&mut self) -> Option<Id> {
        self.make(&[Verb::New]).or_else(|| self.make(&[Verb::Create, Verb::Retain]))
    }

    /// A new object whose reference the current pool holds.
    pub(super) fn pooled(&mut self) -> Option<Id> {
        self.make(&[Verb::Create]).or_else(|| self.make(&[Verb::New, Verb::Autorelease]))
    }

    fn make(&mut self, verbs: &[Verb]) -> Option<Id> {
        let id = self.next_id();
        self.run(verbs.iter().map(|&verb| Op::Call(verb, id)))?;
        Some(id)
    }

    /// A new object that only `holder` holds, by way of `link`.
    pub(super) fn held_by(&mut self, holder: Id, link: fn(Id, Id) -> Op) -> Option<Id> {
        let id = self.owned()?;
        let linked = self.emit(link(holder, id));
        self.give_up(id);
        linked.then_some(id)
    }

    /// Releases a reference, if the caller has one to spare.
    pub(super) fn give_up(&mut self, id: Id) -> Option<()> {
        require(self.spare(id) > 0)?;
        self.run([Op::Call(Verb::Release, id)])
    }

    /// A `shutdown` that the program will outlive.
    pub(super) fn shut_down_early(&mut self) -> Option<()> {
        require(!self.space.avoids(KnownFailure::AfterShutdown))?;
        if self.space.avoids(KnownFailure::NestedShutdown) {
            self.run(std::iter::repeat_n(Op::Pop, self.model.current_pool() as usize))?;
        }
        self.run([Op::Shutdown])
    }
}
