//! A phrase for hostile programs, whose destructors disturb the list that is releasing them.

use super::draft::Draft;
use crate::program::{Callback, Id, Kind, Op, Verb};

/// A small family, each of whose members may have lines about the others, and then a removal from
/// it. Chance seldom lines up the three generations that the last case of `holder.busy` needs.
pub(super) fn disturbed_family(d: &mut Draft) -> Option<Vec<Op>> {
    let family: [Id; 8] = std::array::from_fn(|_| d.fresh(Kind::Node));
    let [root, elder, parent, first, second, grandchild, item, other_item] = family;
    let mut ops: Vec<Op> = family.iter().map(|&id| Op::Call(Verb::New, id)).collect();
    let links =
        [(root, elder), (elder, parent), (parent, first), (parent, second), (first, grandchild)];
    ops.extend(links.map(|(above, below)| Op::AddChild(above, below)));
    ops.extend([Op::Insert(parent, item), Op::Insert(parent, other_item)]);
    let dying = [first, second, grandchild, item];
    for _ in 0..=d.below(4) {
        let (one, other) = (d.one_of(&family)?, d.one_of(&family)?);
        let deed = match d.below(10) {
            0 => Op::AddChild(one, other),
            1 => Op::Insert(parent, other),
            2 => Op::Erase(parent, d.one_of(&[item, other_item])?),
            3 | 4 => Op::RemoveChild(parent, d.one_of(&[first, second, other])?),
            5 => Op::RemoveChildren(one),
            6 => Op::RemoveFromParent(one),
            7 => Op::RemoveFromParent(second),
            _ => Op::RemoveFromParent(d.one_of(&[elder, parent])?),
        };
        ops.push(Op::on(Callback::Destroy, d.one_of(&dying)?, deed.line()?));
    }
    ops.extend(dying.map(|id| Op::Call(Verb::Release, id)));
    ops.push(match d.below(5) {
        0 => Op::Erase(parent, item),
        1 => Op::RemoveChild(parent, first),
        2 => Op::RemoveFromParent(grandchild),
        _ => Op::RemoveChildren(parent),
    });
    Some(ops)
}
