//! Rounds that do one thing again and again, as a game does. A runtime may carry what it has learned
//! from one purge or walk to the next, and only a change in between can show that to be stale.

use super::{Composer, Crowd, Part, Shape, call};
use crate::api::program::{Call, Term};
use crate::api::verb::Verb::*;

impl Composer {
    /// Two caches of objects that each have one user. Users let go in every way, between purges.
    pub(super) fn purge_in_turn(&mut self, size: u32) {
        let crowd = self.empty_crowd(size, Shape::List);
        let users = self.empty_crowd(size, Shape::Layer);
        let twins = self.empty_crowd(size, Shape::List);
        let (all, spelling) = (Part::first(size), self.spelling(users));
        let [item, user, twin] = [crowd, users, twins].map(|it| all.from(it.hub + 1));
        let name = [user, spelling, 0.into()];
        let using = match self.one_of(&[Set, Set, Put, Insert, AddChild]) {
            verb @ (Set | Put) => call(verb, [name[0], name[1], name[2], item]),
            verb => call(verb, [user, item]),
        };
        let body = vec![
            call(CreateChild, [users.hub.into(), user]),
            call(Create, [item]),
            call(Insert, [crowd.hub.into(), item]),
            using,
            call(Alloc, [twin]),
            call(Insert, [twins.hub.into(), twin]),
        ];
        self.repeat(size, body);
        self.emit(Frame, []);
        for _ in 0..self.random.u32(6..20) {
            let part = self.part(crowd);
            let few = part.turns.min(3);
            let [item, user, twin] = [crowd, users, twins].map(|it| part.from(it.hub + 1));
            match self.random.u32(..6) {
                0 | 1 => self.repeat(few, vec![call(RemoveFromParent, [user])]),
                2 => self.repeat(few, vec![call(Unset, [user, spelling, 0.into()])]),
                3 => self.repeat(few, vec![call(Release, [twin])]),
                // Many releases that change nothing.
                4 => self.repeat(2 * size, vec![call(Retain, [item]), call(Release, [item])]),
                _ => {}
            }
            for _ in 0..self.random.u32(..3) {
                let cache = self.one_of(&[crowd.hub, twins.hub]);
                self.emit(PurgeUnused, [cache]);
            }
        }
    }

    /// Frames of a layer, each of which changes it and then visits it in the same way as the last.
    pub(super) fn play_frames(&mut self, size: u32) {
        let layer = self.empty_crowd(size, Shape::Layer);
        self.repeat(
            size,
            vec![call(CreateChild, [layer.hub.into(), Part::first(size).from(layer.hub + 1)])],
        );
        let (by_walker, mut newest) = (self.random.bool(), layer.hub + size);
        for _ in 0..self.random.u32(4..9) {
            self.emit(Frame, []);
            if by_walker {
                self.emit(Restart, [0, layer.hub]);
                self.repeat(2 * size, vec![Call::new(Next, [0])]);
            } else {
                self.emit(WalkMut, [layer.hub, 0]);
            }
            let part = self.part(layer);
            match self.random.u32(..6) {
                0 | 1 => {
                    // The newcomer gets the slot and the place of the one that it replaces.
                    self.emit(RemoveFromParent, [newest]);
                    newest = self.new_objects(1);
                    self.emit(Alloc, [newest]);
                    self.emit(AddChild, [layer.hub, newest]);
                    self.emit(Release, [newest]);
                }
                2 => self.renew(layer, part),
                3 => self.reorder(layer),
                4 => self.graft(layer.hub + 1 + part.place.base, size),
                _ => {}
            }
        }
        self.disperse(layer);
    }

    /// Hangs a chain of this length below a node.
    fn graft(&mut self, node: u32, length: u32) {
        let top = self.new_objects(1 + length);
        self.emit(CreateChild, [node, top]);
        let [parent, child]: [Term; 2] = [top, top + 1].map(|it| Part::first(length).from(it));
        self.repeat(length, vec![call(CreateChild, [parent, child])]);
    }

    /// Only its hub is made.
    fn empty_crowd(&mut self, size: u32, shape: Shape) -> Crowd {
        let (hub, is_text) = (self.new_objects(1 + size), !self.once_in(4));
        self.emit(Alloc, [hub]);
        Crowd { hub, size, shape, is_text, is_in_use: false }
    }
}
