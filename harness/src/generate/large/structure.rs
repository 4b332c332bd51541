//! A structure that is being grown.

use crate::generate::builder::Builder;
use crate::program::Id;
use std::collections::VecDeque;

/// Something done to a structure. It gives up, with `None`, if the state or the subject forbids it.
pub(super) type Step = fn(&mut Builder, &mut Structure) -> Option<()>;

pub(super) struct Structure {
    /// The object that holds the structure, if one does.
    pub(super) root: Id,
    /// The end of a chain that starts at the root.
    pub(super) tip: Id,
    /// The object that is held many times, if one is.
    pub(super) shared: Id,
    /// What growing has added, oldest first.
    pub(super) members: VecDeque<Id>,
    /// Which member the next step works on.
    pub(super) place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    First,
    Last,
    Middle,
    /// This position, counted round and round.
    At(usize),
}

impl Place {
    pub(super) fn any(b: &mut Builder) -> Place {
        match b.tape.below(4) {
            0 => Place::First,
            1 => Place::Last,
            2 => Place::Middle,
            _ => Place::At(b.tape.below(1 << 20)),
        }
    }
}

impl Structure {
    pub(super) fn new(b: &mut Builder, root: Id) -> Option<Structure> {
        let shared = b.owned()?;
        Some(Structure { root, tip: root, shared, members: VecDeque::new(), place: Place::First })
    }

    fn position(&self) -> Option<usize> {
        let last = self.members.len().checked_sub(1)?;
        Some(match self.place {
            Place::First => 0,
            Place::Last => last,
            Place::Middle => last / 2,
            Place::At(position) => position % (last + 1),
        })
    }

    pub(super) fn member(&self) -> Option<Id> {
        Some(self.members[self.position()?])
    }

    pub(super) fn take_member(&mut self) -> Option<Id> {
        self.members.remove(self.position()?)
    }

    /// The objects on which ordinary moves are most likely to meet the structure's size.
    pub(super) fn key_objects(&self) -> impl Iterator<Item = Id> {
        let ends =
            [self.members.front(), self.members.get(self.members.len() / 2), self.members.back()];
        [self.root, self.tip, self.shared].into_iter().chain(ends.into_iter().flatten().copied())
    }
}
