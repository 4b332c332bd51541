//! What a search covers.

use super::state::State;
use crate::program::{Held, Holder, Id, Keyword, Model, Op, VERBS, introduced, mentioned};
use std::num::NonZeroU32;

/// A set of operations that is searched in full. Each has the calls on one object, `delete`, and
/// the operations on pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alphabet {
    /// Nothing more.
    Pools,
    /// With the node tree.
    Tree,
    /// With containers.
    Containers,
    /// With destructor lines.
    Destructors,
    /// With the tree, containers and destructors together.
    Mixed,
}

/// The limits of a search. A transition that passes one is still checked, but not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// The operations.
    pub alphabet: Alphabet,
    /// Objects in the whole program, dead ones included.
    pub objects: u32,
    /// Nested pools.
    pub pools: u32,
    /// Entries in all pools together, 2.2's child lists included.
    pub entries: u32,
    /// The maximum count, at which `count.overflow` strikes.
    pub count: NonZeroU32,
    /// Items in all containers together.
    pub items: u32,
    /// Destructor lines that have yet to run.
    pub actions: u32,
    /// Lost and spared references to live objects, together.
    pub strays: u32,
}

impl Alphabet {
    /// Every alphabet.
    pub const ALL: &[Alphabet] =
        &[Self::Pools, Self::Tree, Self::Containers, Self::Destructors, Self::Mixed];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Alphabet::Pools => "pools",
            Alphabet::Tree => "tree",
            Alphabet::Containers => "containers",
            Alphabet::Destructors => "destructors",
            Alphabet::Mixed => "mixed",
        }
    }

    fn has(self, keyword: Keyword) -> bool {
        let home = match keyword {
            Keyword::New
            | Keyword::Create
            | Keyword::Retain
            | Keyword::Release
            | Keyword::Autorelease
            | Keyword::Use
            | Keyword::Delete
            | Keyword::Push
            | Keyword::Pop
            | Keyword::Drain
            | Keyword::Frame
            | Keyword::Shutdown => return true,
            Keyword::AddChild
            | Keyword::RemoveChild
            | Keyword::RemoveChildren
            | Keyword::RemoveFromParent => Alphabet::Tree,
            Keyword::Insert | Keyword::Erase => Alphabet::Containers,
            Keyword::OnDestroy => Alphabet::Destructors,
            Keyword::RunScene
            | Keyword::ReplaceScene
            | Keyword::PushScene
            | Keyword::PopScene
            | Keyword::Quit
            | Keyword::RunAction
            | Keyword::StopActions
            | Keyword::Schedule
            | Keyword::Unschedule
            | Keyword::Listen
            | Keyword::Unlisten
            | Keyword::Touch
            | Keyword::Set
            | Keyword::Put
            | Keyword::EraseKey
            | Keyword::PurgeUnused
            | Keyword::OnEnter
            | Keyword::OnExit
            | Keyword::OnUpdate
            | Keyword::OnTouch
            | Keyword::OnDone => return false,
        };
        self == home || self == Alphabet::Mixed
    }

    /// Its bounds in the default search.
    pub fn bounds(self) -> Bounds {
        let count = NonZeroU32::MIN.saturating_add(1);
        let usual = Bounds {
            alphabet: self,
            objects: 3,
            pools: 1,
            entries: 2,
            count,
            items: 0,
            actions: 0,
            strays: 0,
        };
        match self {
            Alphabet::Pools => Bounds { pools: 2, entries: 3, strays: 1, ..usual },
            Alphabet::Tree => usual,
            Alphabet::Containers => Bounds { pools: 0, items: 3, ..usual },
            Alphabet::Destructors => Bounds { actions: 1, strays: 1, ..usual },
            Alphabet::Mixed => {
                Bounds { objects: 2, entries: 1, items: 1, actions: 1, strays: 1, ..usual }
            }
        }
    }
}

impl Bounds {
    /// Every operation on every object, dead or yet to be made. Objects are made in the order of
    /// their ids, which loses nothing, because names do not matter.
    pub(super) fn operations(&self, state: &State) -> Vec<Op> {
        let mut ops = Vec::new();
        // One line too many does nothing until it runs, in a state that is not followed.
        let room_for_a_line = waiting_lines(&state.model) < self.actions as usize;
        for keyword in Keyword::all().filter(|&keyword| self.alphabet.has(keyword)) {
            if keyword != Keyword::OnDestroy {
                self.instances(keyword.template(), state, &mut ops);
            } else if room_for_a_line {
                for verb in VERBS {
                    self.instances(Op::OnDestroy(Id(0), verb, Id(1)), state, &mut ops);
                }
            }
        }
        ops
    }

    /// `template` on every choice of operands.
    fn instances(&self, template: Op, state: &State, ops: &mut Vec<Op>) {
        let (known, fresh) = (state.introduced, Id(state.introduced));
        let made = introduced(template);
        if made.is_some() && known == self.objects {
            return;
        }
        // The digits of `choice`, in base `known`, are the operands.
        for choice in 0..known.pow(mentioned(template).count() as u32) {
            let operand = |place: Id| {
                if Some(place) == made { fresh } else { Id(choice / known.pow(place.0) % known) }
            };
            ops.push(template.rename(operand));
        }
    }

    pub(super) fn contain(&self, model: &Model) -> bool {
        let references =
            |which: fn((Holder, Held)) -> bool| model.ledger().all().filter(|&r| which(r)).count();
        let live = model.objects().iter().filter(|object| object.count > 0);
        model.current_pool() <= self.pools
            && references(|r| matches!(r, (Holder::Pool(_), _))) <= self.entries as usize
            && references(|r| matches!(r, (Holder::Items(_), _))) <= self.items as usize
            && live.map(|object| object.lost + object.spared).sum::<i64>() <= self.strays.into()
    }
}

fn waiting_lines(model: &Model) -> usize {
    let not_dead = model.objects().iter().filter(|object| object.count > 0 || !object.made);
    not_dead.map(|object| object.actions.len()).sum()
}
