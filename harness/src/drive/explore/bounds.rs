//! What a search covers.

use super::state::State;
use crate::program::{Held, Holder, Id, Model, Op, VERBS, Verb, introduced};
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
    /// With destructor actions.
    Destructors,
    /// With the tree, containers and actions together.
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
    /// Actions that have yet to run.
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

    /// Its bounds in the default search.
    pub fn bounds(self) -> Bounds {
        let (objects, pools, entries, items, actions, strays) = match self {
            Alphabet::Pools => (3, 2, 3, 0, 0, 1),
            Alphabet::Tree => (3, 1, 2, 0, 0, 0),
            Alphabet::Containers => (3, 0, 2, 3, 0, 0),
            Alphabet::Destructors => (3, 1, 2, 0, 1, 1),
            Alphabet::Mixed => (2, 1, 1, 1, 1, 1),
        };
        let count = NonZeroU32::MIN.saturating_add(1);
        Bounds { alphabet: self, objects, pools, entries, count, items, actions, strays }
    }
}

impl Bounds {
    /// Every operation on every object, dead or yet to be made. Objects are made in the order of
    /// their ids, which loses nothing, because names do not matter.
    pub(super) fn operations(&self, state: &State, ops: &mut Vec<Op>) {
        let has = |alphabet| self.alphabet == alphabet || self.alphabet == Alphabet::Mixed;
        let known = || (0..state.introduced).map(Id);
        let fresh = Some(Id(state.introduced)).filter(|id| id.0 < self.objects);
        let calls = || {
            VERBS.into_iter().flat_map(move |verb: Verb| {
                let makes = introduced(Op::Call(verb, Id(0))).is_some();
                known()
                    .filter(move |_| !makes)
                    .chain(fresh.filter(|_| makes))
                    .map(move |id| (verb, id))
            })
        };
        ops.extend(calls().map(|(verb, id)| Op::Call(verb, id)));
        ops.extend([Op::Push, Op::Pop, Op::Drain, Op::Frame, Op::Shutdown]);
        for one in known() {
            ops.push(Op::Delete(one));
            if has(Alphabet::Tree) {
                ops.extend([Op::RemoveChildren(one), Op::RemoveFromParent(one)]);
                ops.extend(
                    known()
                        .flat_map(|other| [Op::AddChild(one, other), Op::RemoveChild(one, other)]),
                );
            }
            if has(Alphabet::Containers) {
                ops.extend(
                    known().flat_map(|other| [Op::Insert(one, other), Op::Erase(one, other)]),
                );
            }
            // One action too many does nothing until it runs, in a state that is not followed.
            if has(Alphabet::Destructors) && waiting_actions(&state.model) < self.actions as usize {
                ops.extend(calls().map(|(verb, other)| Op::OnDestroy(one, verb, other)));
            }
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

fn waiting_actions(model: &Model) -> usize {
    let not_dead = model.objects().iter().filter(|object| object.count > 0 || !object.made);
    not_dead.map(|object| object.actions.len()).sum()
}
