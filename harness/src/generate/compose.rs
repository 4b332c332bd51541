//! A program as a series of moves from a menu.

use super::builder::Builder;
use super::space::Space;
use super::{motifs, moves};
use crate::program::Program;

/// A move gives up, with `None`, if the state offers it nothing to work on.
pub(super) type Move = fn(&mut Builder) -> Option<()>;

/// No move starts once a small program is this long.
const MOST_OPS: usize = 400;

/// Each move with its weight. The first is in every menu.
const MOVES: &[(usize, Move)] = &[
    (6, moves::make),
    (3, moves::retain),
    (4, moves::release),
    (3, moves::autorelease),
    (1, moves::touch),
    (1, moves::delete),
    (4, moves::add_child),
    (2, moves::remove_child),
    (1, moves::remove_children),
    (3, moves::insert),
    (3, moves::erase),
    (2, moves::push),
    (2, moves::pop),
    (4, moves::drain),
    (1, moves::shutdown),
    (2, moves::any_destructor_line),
    (2, motifs::member),
    (2, motifs::relay),
    (2, motifs::siblings),
    (2, motifs::duplicates),
    (1, motifs::chain),
    (1, motifs::nested_pools),
    (1, motifs::repeated_entries),
    (1, motifs::doomed_holder),
];

/// Each move as often as its weight. A program leaves out about a quarter of the moves, so that the
/// rest go deeper: those whose bit is clear in both of two masks.
pub(super) fn menu(builder: &mut Builder) -> Vec<Move> {
    let mut menu = Vec::with_capacity(64);
    for moves in MOVES.chunks(u32::BITS as usize) {
        let mask =
            builder.tape.arbitrary::<[u32; 2]>().map_or(u32::MAX, |[one, other]| one | other);
        for (bit, &(weight, play)) in moves.iter().enumerate() {
            if menu.is_empty() || mask >> bit & 1 == 1 {
                menu.extend(std::iter::repeat_n(play, weight));
            }
        }
    }
    menu
}

/// Makes moves from `menu` until they have added about `length` operations.
pub(super) fn play(builder: &mut Builder, menu: &[Move], length: usize) {
    let goes_on = builder.allowance(length);
    while goes_on(builder) {
        let next = menu[builder.below(menu.len())];
        next(builder);
    }
}

/// The small program that `tape` stands for.
pub(super) fn compose(space: &Space, tape: &[u8]) -> Program {
    let mut builder = Builder::small(space, tape);
    let menu = menu(&mut builder);
    play(&mut builder, &menu, MOST_OPS);
    builder.finish()
}
