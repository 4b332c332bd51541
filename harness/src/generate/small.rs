//! A small program: a series of moves, each of which says one phrase from a menu.

use super::builder::Builder;
use super::callbacks;
use super::phrases::{Menu, core, services};
use super::space::Space;
use crate::program::{Extension, Op, Program, Verb};

/// No move starts once a small program has this many operations.
pub(super) const MOST_OPS: usize = 160;
/// No move starts once a series has made this many objects.
pub(super) const MOST_OBJECTS: usize = 48;
/// A series ends after this many moves, however many of them gave up.
const MOST_MOVES: usize = 150;
/// A series whose state leaves it few safe moves ends after this many replays.
const MOST_REPLAYS: u32 = 4;

/// The small program that `tape` stands for, over `extension` if there is one.
pub(super) fn compose(space: &Space, extension: Option<Extension>, tape: &[u8]) -> Program {
    let mut builder = Builder::small(space, extension, tape);
    let b = &mut builder;
    let menu = Menu::draw(b);
    let length = MOST_OPS / 4 * (1 + b.tape.below(4));
    if b.has_services() && !b.tape.once_in(8) {
        play(b, &menu, services::change_scene);
        play(b, &menu, core::frame);
    }
    play_series(b, &menu, length);
    tear_down(b, &menu);
    builder.close()
}

/// Makes moves from `menu` until they have added about `length` operations.
pub(super) fn play_series(b: &mut Builder, menu: &Menu, length: usize) {
    let most_ops = b.length() + length;
    let most_objects = b.ids().count() + MOST_OBJECTS;
    let most_replays = b.replays + MOST_REPLAYS;
    for _ in 0..MOST_MOVES {
        let has_room = b.length() < most_ops && b.ids().count() < most_objects;
        let is_stuck = b.replays >= most_replays || b.model.services().has_quit();
        if b.tape.is_empty() || !has_room || is_stuck {
            return;
        }
        let phrase = b.tape.one_of(&menu.top_level).unwrap_or(core::make);
        let length = b.length();
        play(b, menu, phrase);
        if b.length() == length && b.ids().all(|id| b.model.count(id) == 0) {
            play(b, menu, core::make);
        }
    }
}

/// Most programs quit and let go of what they own, so that the order of every list shows.
pub(super) fn tear_down(b: &mut Builder, menu: &Menu) {
    let quits = b.has_services() && !b.tape.once_in(3);
    let quits_first = quits && b.tape.once_in(2);
    if quits_first {
        play(b, menu, |_| Some(vec![Op::Quit]));
    }
    // The tape may be used up, so the length stands in for chance.
    if !b.length().is_multiple_of(8) {
        if b.extension.is_none() {
            b.repay_overdrafts();
        }
        for id in b.ids() {
            for _ in 0..b.spare(id) {
                play(b, menu, |_| Some(vec![Op::Call(Verb::Release, id)]));
            }
        }
    }
    if quits && !quits_first {
        play(b, menu, |_| Some(vec![Op::Quit]));
    }
}

/// One move. Over an extension, the callbacks that the phrase sets off are given lines first.
fn play(b: &mut Builder, menu: &Menu, phrase: impl FnOnce(&mut Builder) -> Option<Vec<Op>>) {
    if b.extension.is_some() {
        callbacks::play_with_lines(b, menu, phrase);
    } else if let Some(ops) = phrase(b) {
        if ops.iter().copied().any(makes_a_holder_release) {
            b.repay_overdrafts();
        }
        b.run(ops);
    }
    b.forget_unused_ids();
}

fn makes_a_holder_release(op: Op) -> bool {
    use Op::{Drain, Erase, Frame, Pop, RemoveChild, RemoveChildren, RemoveFromParent, Shutdown};
    matches!(op, RemoveChild(..) | RemoveChildren(_) | RemoveFromParent(_) | Erase(..))
        || matches!(op, Pop | Drain | Frame | Shutdown)
}
