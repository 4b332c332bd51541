//! Short programs over many objects.
//!
//! Each round makes a crowd, gives it to a hub, changes and reads it, and mostly destroys it. So the
//! next round finds slots, rows and tables that have been large, and uses the same names again.

mod routines;

use crate::api::program::{Call, Term};
use crate::api::verb::Verb::{self, *};
use crate::api::verb::{Ending, Spelling};
use std::num::NonZeroU32;

/// The most calls in one line that each cost the oracle as much as the crowd is large.
const MOST_COSTLY_CALLS: u32 = 4;

/// How a crowd is held.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Pool,
    /// A nested pool for each.
    Pools,
    Layer,
    /// A tree with so many children to a node. With 1 it is a chain.
    Tree(u32),
    List,
    Fields,
    Map,
    Handles,
    /// Each holds the next by this call.
    Chain(Verb),
}

/// Objects with consecutive numbers. The hub's is the one before them.
#[derive(Clone, Copy)]
struct Crowd {
    hub: u32,
    size: u32,
    shape: Shape,
    /// Of its fields or keys. Each of a text's spellings reaches them all.
    is_text: bool,
    /// Whether the program has a reference to each, as it has to what a cache is to keep.
    is_in_use: bool,
}

/// Some of a crowd, in some order.
#[derive(Clone, Copy)]
struct Part {
    turns: u32,
    /// Each one's place in the crowd.
    place: Term,
}

impl Part {
    fn first(turns: u32) -> Part {
        Part { turns, place: Term { step: 1, ..0.into() } }
    }

    fn from(self, start: u32) -> Term {
        Term { base: self.place.base + start, ..self.place }
    }
}

struct Composer {
    random: fastrand::Rng,
    calls: Vec<Call>,
    /// How many numbers of objects have been given out.
    objects: u32,
}

fn call<const N: usize>(verb: Verb, terms: [Term; N]) -> Call {
    Call::new(verb, terms)
}

pub(super) fn compose(size: u32, random: fastrand::Rng) -> Vec<Call> {
    let mut composer = Composer { random, calls: Vec::new(), objects: 0 };
    let mut crowds: Vec<Crowd> = Vec::new();
    for round in 0..composer.random.u32(2..=if size > 1000 { 2 } else { 4 }) {
        let earlier = crowds.last().copied().filter(|_| composer.random.bool());
        let size =
            if round > 0 && composer.once_in(3) { composer.random.u32(1..=size) } else { size };
        let size = size + composer.random.u32(..=size / 4);
        let is_scoped = composer.once_in(4);
        composer.calls.extend(is_scoped.then(|| call(Scope, [])));
        let crowd = composer.gather(size, earlier);
        crowds.push(crowd);
        for _ in 0..composer.random.u32(2..12) {
            let other = composer.one_of(&crowds);
            let crowd = if composer.once_in(4) { other } else { crowd };
            composer.disturb(crowd, other);
        }
        composer.disperse(crowd);
        if is_scoped {
            let ending = composer.one_of(Ending::ALL);
            composer.emit(End, [ending as u32]);
        }
    }
    match composer.random.u32(..if size > 2000 { 16 } else { 4 }) {
        0 => composer.purge_in_turn(size),
        1 => composer.play_frames(size),
        _ => {}
    }
    composer.emit(Shutdown, []);
    composer.emit(LeakReport, []);
    composer.calls
}

impl Composer {
    /// `like` is a crowd to take after.
    fn gather(&mut self, size: u32, like: Option<Crowd>) -> Crowd {
        use Shape::*;
        let (tree, chain) =
            (self.one_of(&[2, 3, 8, 40]), self.one_of(&[Insert, Set, Put, OnDestroy]));
        let other = self.one_of(&[Pools, Tree(1), Chain(chain), Chain(chain)]);
        let shapes =
            [Pool, Layer, Layer, Tree(1), Tree(tree), List, List, Fields, Map, Handles, other];
        let (shape, is_text) = (self.one_of(&shapes), self.random.bool());
        let (shape, is_text) = like.map_or((shape, is_text), |it| (it.shape, it.is_text));
        let is_in_use = self.once_in(if matches!(shape, List | Map) { 2 } else { 8 });
        let crowd = Crowd { hub: self.new_objects(1 + size), size, shape, is_text, is_in_use };
        let all = Part::first(size);
        let each = all.from(crowd.hub + 1);
        self.emit(Alloc, [crowd.hub]);
        let mut body = match shape {
            _ if is_in_use => vec![call(Alloc, [each])],
            _ if self.once_in(3) => vec![call(Alloc, [each]), call(Release, [each])],
            _ => vec![call(Create, [each])],
        };
        if shape != Pool || body[0].verb == Alloc {
            body.splice(1..1, self.attach(crowd, all));
        }
        let body = self.sometimes_fused(body);
        self.repeat(size, body);
        for _ in 0..self.random.u32(..3) {
            self.adorn(crowd);
        }
        if shape != Pool && !self.once_in(4) {
            self.emit(Frame, []);
        }
        crowd
    }

    /// Half of the time, with `create_child` for the `create` that `body` begins with and its `add_child`.
    fn sometimes_fused(&mut self, mut body: Vec<Call>) -> Vec<Call> {
        let adding = body.iter().position(|call| call.verb == AddChild);
        if let Some(adding) = adding.filter(|_| body[0].verb == Create && self.random.bool()) {
            body[adding].verb = CreateChild;
            body.remove(0);
        }
        body
    }

    /// The calls that give a part to its holders.
    fn attach(&mut self, crowd: Crowd, part: Part) -> Vec<Call> {
        let (hub, each) = (crowd.hub.into(), part.from(crowd.hub + 1));
        let (previous, spelling) = (part.from(crowd.hub), self.spelling(crowd));
        vec![match crowd.shape {
            Shape::Pools => {
                return vec![call(Push, []), call(Retain, [each]), call(Autorelease, [each])];
            }
            Shape::Pool => return vec![call(Retain, [each]), call(Autorelease, [each])],
            Shape::Layer => call(AddChild, [hub, each]),
            Shape::Tree(width) => {
                let divisor = NonZeroU32::new(width).unwrap_or(NonZeroU32::MIN);
                call(AddChild, [Term { divisor, ..previous }, each])
            }
            Shape::List => call(Insert, [hub, each]),
            Shape::Fields => call(Set, [hub, spelling, part.place, each]),
            Shape::Map => call(Put, [hub, spelling, part.place, each]),
            Shape::Handles if self.random.bool() => call(Hold, [each, part.place]),
            Shape::Handles => {
                return vec![call(Hold, [each, part.place]), call(Give, [hub, part.place])];
            }
            Shape::Chain(OnDestroy) => {
                let destructor = call(OnDestroy, [previous]).around(vec![call(Release, [each])]);
                return vec![call(Retain, [each]), destructor];
            }
            Shape::Chain(Insert) => call(Insert, [previous, each]),
            Shape::Chain(verb) => call(verb, [previous, spelling, 0.into(), each]),
        }]
    }

    /// The call that takes a part from its holders.
    fn detach(&mut self, crowd: Crowd, part: Part) -> Call {
        let (hub, each) = (crowd.hub.into(), part.from(crowd.hub + 1));
        match crowd.shape {
            Shape::Layer if self.random.bool() => call(RemoveChild, [hub, each]),
            Shape::Layer | Shape::Tree(_) => call(RemoveFromParent, [each]),
            Shape::List => call(Erase, [hub, each]),
            Shape::Fields => call(Unset, [hub, self.spelling(crowd), part.place]),
            Shape::Map => call(EraseKey, [hub, self.spelling(crowd), part.place]),
            Shape::Handles => call(Drop, [part.place]),
            Shape::Pool | Shape::Pools | Shape::Chain(_) => {
                call(self.one_of(&[Release, Delete]), [each])
            }
        }
    }

    /// Gives a part of the crowd more to do when it dies.
    fn adorn(&mut self, crowd: Crowd) {
        let part = self.part(crowd);
        let (each, neighbour) = (part.from(crowd.hub + 1), part.from(crowd.hub + 2));
        let new = Part::first(part.turns).from(self.new_objects(part.turns));
        let (spelling, names) = (self.spelling(crowd), self.one_of(&[1, 3, 20, 80]));
        let name = Term { step: 1, modulus: NonZeroU32::new(names), ..0.into() };
        let on_destroy = |body| vec![call(OnDestroy, [each]).around(body)];
        let body = match self.random.u32(..10) {
            0 => on_destroy(vec![]),
            1 => on_destroy(vec![call(Create, [new])]),
            2 => on_destroy(vec![self.detach(crowd, Part { place: part.from(1), ..part })]),
            3 => vec![call(Set, [each, spelling, name, neighbour])],
            4 => vec![call(Create, [new]), call(Set, [each, spelling, name, new])],
            5 => vec![call(Create, [new]), call(AddChild, [each, new])],
            6 => vec![call(Create, [new]), call(Insert, [each, new])],
            7 => vec![call(Own, [new, 0.into()]), call(Give, [each, 0.into()])],
            8 => vec![call(Insert, [each, neighbour])],
            _ => vec![call(Retain, [each]), call(Autorelease, [each])],
        };
        self.repeat(part.turns, body);
    }

    /// Changes `crowd`, and reads it. Some changes involve `other`, which may be the same or gone.
    fn disturb(&mut self, crowd: Crowd, other: Crowd) {
        let part = self.part(crowd);
        let each = part.from(crowd.hub + 1);
        let is_tree = matches!(crowd.shape, Shape::Layer | Shape::Tree(_));
        match self.random.u32(..if is_tree { 17 } else { 11 }) {
            0 | 1 => {
                let detach = self.detach(crowd, part);
                self.repeat(part.turns, vec![detach]);
            }
            2 => {
                let mut body = vec![call(Retain, [each]), self.detach(crowd, part)];
                body.extend(self.attach(crowd, part));
                body.push(call(Release, [each]));
                self.repeat(part.turns, body);
            }
            3 | 4 => self.renew(crowd, part),
            5 => {
                // Held a second time, as `other` is.
                let theirs = part.from(other.hub + 1);
                let attach = self.attach(other, part).into_iter();
                self.repeat(part.turns, attach.map(|it| with_replaced(it, theirs, each)).collect());
            }
            6 => self.adorn(crowd),
            7 => {
                let verb = self.one_of(&[Frame, Frame, Drain, Push, Pop, IterMut]);
                self.emit(verb, []);
            }
            8..=10 if crowd.is_in_use => {
                let verb = self.one_of(&[Release, Release, Autorelease]);
                self.repeat(part.turns, vec![call(verb, [each])]);
            }
            11..=13 => self.reorder(crowd),
            14..=16 => self.update(crowd, part),
            _ => {}
        }
        if is_tree {
            self.walk(crowd);
            if self.once_in(3) {
                self.walk(other);
            }
        } else if crowd.is_in_use || self.once_in(4) {
            self.ask(crowd);
        }
    }

    /// Newcomers take the places, and the names, of a part: at once, or one in each frame.
    fn renew(&mut self, crowd: Crowd, part: Part) {
        let new = Part::first(part.turns).from(self.new_objects(part.turns));
        let mut body = vec![call(Create, [new])];
        body.extend(self.random.bool().then(|| self.detach(crowd, part)));
        let (attach, old) = (self.attach(crowd, part), part.from(crowd.hub + 1));
        body.extend(attach.into_iter().map(|it| with_replaced(it, old, new)));
        body.extend(self.once_in(3).then(|| call(Frame, [])));
        if part.turns <= MOST_COSTLY_CALLS {
            body.push(Call::new(WalkMut, [crowd.hub, 0]));
        }
        let body = self.sometimes_fused(body);
        self.repeat(part.turns, body);
    }

    fn ask(&mut self, crowd: Crowd) {
        let part = self.part(crowd);
        match crowd.shape {
            Shape::List => self.emit(PurgeUnused, [crowd.hub]),
            Shape::Map if !self.once_in(3) => self.emit(PurgeUnusedKeys, [crowd.hub]),
            Shape::Handles => {
                let clone = call(Clone, [part.place, part.from(crowd.size)]);
                let verb = self.one_of(&[Drop, Drop, IntoId]);
                self.repeat(part.turns, vec![clone, call(verb, [part.place])]);
            }
            _ => {
                let terms = [crowd.hub.into(), self.spelling(crowd), part.place];
                self.repeat(part.turns, vec![call(Field, terms), call(Value, terms)]);
            }
        }
    }

    fn reorder(&mut self, crowd: Crowd) {
        if self.random.bool() {
            let highest = self.one_of(&[1, 2, 6, 50]);
            return self.emit(Sort, [crowd.hub, highest]);
        }
        let terms = [(); 2].map(|()| self.part(crowd).from(crowd.hub + 1));
        let (verb, turns) =
            (self.one_of(&[PlaceBefore, PlaceAfter]), self.random.u32(1..=MOST_COSTLY_CALLS));
        self.repeat(turns, vec![call(verb, terms)]);
    }

    /// An update loop that removes nodes on its way.
    fn update(&mut self, crowd: Crowd, part: Part) {
        let (walker, verb) = (Term::from(0), self.one_of(&[Walker, Restart, Restart]));
        self.emit(verb, [0, crowd.hub]);
        let before = self.random.u32(..=crowd.size / 2);
        self.repeat(before, vec![call(Next, [walker])]);
        let (each, mut body) = (part.from(crowd.hub + 1), vec![call(Next, [walker])]);
        match self.random.u32(..6) {
            0 => body.push(call(SkipChildren, [walker])),
            1 | 2 => {
                // Away and back, perhaps with a step in between.
                body.extend([call(Retain, [each]), self.detach(crowd, part)]);
                body.extend(self.random.bool().then(|| call(Next, [walker])));
                body.extend(self.attach(crowd, part));
                body.push(call(Release, [each]));
            }
            // All the removals come between two steps.
            3 => body = vec![self.detach(crowd, part)],
            _ => body.push(self.detach(crowd, part)),
        }
        self.repeat(part.turns, body);
        self.repeat(crowd.size - before, vec![call(Next, [walker])]);
    }

    fn walk(&mut self, crowd: Crowd) {
        if crowd.size < 1000 && self.once_in(6) {
            // Many roots in turn, twice round.
            let roots = self.random.u32(2..12);
            let root = Term { step: 1, modulus: NonZeroU32::new(roots), ..crowd.hub.into() };
            let verb = self.one_of(&[Walk, WalkMut]);
            return self.repeat(2 * roots, vec![call(verb, [root, 0.into()])]);
        }
        let root =
            crowd.hub + if self.once_in(4) { self.random.u32(..=crowd.size.min(4)) } else { 0 };
        let number = if self.once_in(6) { self.random.u32(..=crowd.size) } else { 0 };
        let verb = self.one_of(&[Walk, Walk, WalkMut, WalkMut, WalkMut, Children]);
        let times = self.one_of(&[1, 1, 2, 3]);
        self.repeat(times, vec![Call::new(verb, [root, number])]);
    }

    fn disperse(&mut self, crowd: Crowd) {
        if crowd.is_in_use && !self.once_in(4) {
            let each = Part::first(crowd.size).from(crowd.hub + 1);
            self.repeat(crowd.size, vec![call(Release, [each])]);
        }
        match (crowd.shape, self.random.u32(..6)) {
            (_, 0) => return,
            (Shape::Layer | Shape::Tree(_), 1 | 2) => self.emit(RemoveChildren, [crowd.hub]),
            (Shape::List, 1 | 2) => self.emit(PurgeUnused, [crowd.hub]),
            (Shape::Map, 1 | 2) => self.emit(PurgeUnusedKeys, [crowd.hub]),
            _ => {
                let verb = self.one_of(&[Release, Release, Autorelease, Delete]);
                self.emit(verb, [crowd.hub]);
            }
        }
        self.emit(Frame, []);
    }

    /// One, a few, a stretch, every so many, or all: forwards, backwards or scattered.
    fn part(&mut self, crowd: Crowd) -> Part {
        let size = crowd.size;
        let turns = self.one_of(&[1, 3, size / 8, size / 2, size * 7 / 8, size]).clamp(1, size);
        let step = self.one_of(&[1, 1, 2, 7, size - 1]);
        let base = if step == 1 { self.one_of(&[0, (size - turns) / 2, size - turns]) } else { 0 };
        Part { turns, place: Term { step, modulus: NonZeroU32::new(size), ..base.into() } }
    }

    fn spelling(&mut self, crowd: Crowd) -> Term {
        let is_text = crowd.is_text != self.once_in(10);
        Term::from(if is_text { self.one_of(&Spelling::ALL[1..]) } else { Spelling::Number } as u32)
    }

    /// The first of so many unused numbers.
    fn new_objects(&mut self, number: u32) -> u32 {
        self.objects += number;
        self.objects - number
    }

    fn emit<const N: usize>(&mut self, verb: Verb, operands: [u32; N]) {
        self.calls.push(Call::new(verb, operands));
    }

    fn repeat(&mut self, turns: u32, body: Vec<Call>) {
        self.calls.push(Call::new(Repeat, [turns]).around(body));
    }

    fn once_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }
}

/// `call`, with `new` for its last operand that is `old`.
fn with_replaced(mut call: Call, old: Term, new: Term) -> Call {
    if let Some(term) = call.terms.iter_mut().rfind(|term| **term == old) {
        *term = new;
    }
    call.body = call.body.into_iter().map(|it| with_replaced(it, old, new)).collect();
    call
}
