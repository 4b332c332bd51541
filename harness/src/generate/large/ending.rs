//! The ways to tear a large structure down.

use super::structure::Structure;
use crate::generate::builder::Builder;
use crate::generate::space::{FIRST_CAPACITY, KnownFailure};
use crate::program::{Holder, Id, Line, Op, Verb};

/// Most are named after the operation that the whole structure dies in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Release,
    Delete,
    /// `remove-children`
    Clear,
    /// `remove-from-parent`
    Detach,
    Erase,
    Frame,
    Drain,
    Pop,
    Shutdown,
    /// Frames pass until the end of the chain has lived and died.
    Outlast,
    /// It shrinks back step by step, and what is left is released.
    Unwind,
}

impl Ending {
    /// Those that need nothing special of a structure.
    pub(super) const GENERAL: &[Ending] = &[
        Ending::Release,
        Ending::Delete,
        Ending::Clear,
        Ending::Detach,
        Ending::Erase,
        Ending::Frame,
        Ending::Drain,
        Ending::Pop,
        Ending::Shutdown,
    ];

    pub(super) fn drains(self) -> bool {
        [Ending::Frame, Ending::Drain, Ending::Pop, Ending::Shutdown].contains(&self)
    }

    pub(super) fn play(self, b: &mut Builder, it: &Structure) -> Option<()> {
        let root = it.root;
        if self != Ending::Delete {
            while b.spare(root) > 1 {
                b.give_up(root)?;
            }
        }
        match self {
            Ending::Release | Ending::Unwind => b.give_up(root),
            Ending::Delete => b.run([Op::Delete(root)]),
            Ending::Clear => clear_and_refill(b, it),
            Ending::Detach => hand_over(b, root, Op::AddChild, |_, id| Op::RemoveFromParent(id)),
            Ending::Erase => hand_over(b, root, Op::Insert, Op::Erase),
            Ending::Frame => drain(b, root, |b| b.run([Op::Frame])),
            Ending::Drain => drain(b, root, |b| b.run([Op::Drain])),
            Ending::Pop => drain(b, root, |b| b.run([Op::Pop])),
            Ending::Shutdown => drain(b, root, |b| b.shut_down_early()),
            Ending::Outlast => {
                b.give_up(root)?;
                for _ in root.0..it.tip.0 {
                    if b.has_died(it.tip) {
                        break;
                    }
                    b.run([Op::Frame])?;
                }
                Some(())
            }
        }
    }
}

/// Empties the root, which must then be as good as new: to a former child, and to a new one.
fn clear_and_refill(b: &mut Builder, it: &Structure) -> Option<()> {
    let root = it.root;
    let child = it.member().filter(|&id| b.parent(id) == Some(root));
    let survivor = child.filter(|&id| b.emit(Op::Call(Verb::Retain, id)));
    b.run([Op::RemoveChildren(root)])?;
    if let Some(id) = survivor {
        b.run([Op::RemoveFromParent(id), Op::RemoveChild(root, id)]);
        b.give_up(id);
    }
    b.held_by(root, Op::AddChild);
    b.give_up(root)
}

/// Leaves the root to a holder, and then takes it from that.
fn hand_over(
    b: &mut Builder,
    root: Id,
    link: fn(Id, Id) -> Op,
    removal: fn(Id, Id) -> Op,
) -> Option<()> {
    let holder = b.owned()?;
    b.run([link(holder, root)])?;
    b.give_up(root)?;
    b.run([removal(holder, root)])
}

fn drain(b: &mut Builder, root: Id, how: fn(&mut Builder) -> Option<()>) -> Option<()> {
    if b.spare(root) > 0 {
        b.run([Op::Call(Verb::Autorelease, root)]);
    }
    make_room(b);
    how(b)
}

/// Adds entries until a real pool's vector has grown, if it would otherwise grow during its drain.
pub(super) fn make_room(b: &mut Builder) -> Option<()> {
    if !b.space.avoids(KnownFailure::FullPool) {
        return Some(());
    }
    let objects = b.model.ids().filter(|&id| !b.has_died(id));
    let lines = objects.flat_map(|id| &b.model.object(id).lines);
    let late = lines
        .filter(|(_, line)| matches!(line, Line::Call(Verb::Create | Verb::Autorelease, _)))
        .count();
    let entries = b.model.ledger().objects(Holder::Pool(b.model.current_pool())).count();
    let (mut capacity, mut needed) = (FIRST_CAPACITY, entries);
    while needed + late > capacity {
        needed = needed.max(capacity + 1);
        capacity *= 2;
    }
    if needed > entries {
        let filler = b.pooled()?;
        for _ in entries + 1..needed {
            b.run([Op::Call(Verb::Retain, filler), Op::Call(Verb::Autorelease, filler)])?;
        }
    }
    Some(())
}
