//! Short programs over a few objects. The oracle runs alongside, so that most operands make sense.

use super::tape::Tape;
use crate::api::oracle::Oracle;
use crate::api::program::{Call, Program};
use crate::api::verb::Verb::{self, *};
use crate::api::verb::{Caller, Operand};
use poolproof_model::{Holder, Id};

/// Each program draws from a few topics only, so that their calls meet often (swarm testing).
/// A verb is listed once for each share that it has.
const TOPICS: &[&[Verb]] = &[
    &[Retain, Release, Release, Autorelease, Delete, Alloc],
    &[Push, Push, Pop, Drain, Shutdown, Autorelease, NestedPools],
    &[AddChild, AddChild, CreateChild, RemoveChild, RemoveChildren, RemoveFromParent, Parent],
    &[AddChild, AddChild, CreateChild, PlaceBefore, PlaceAfter, Sort, Children, ChildCount, Walk],
    &[AddChild, AddChild, CreateChild, RemoveFromParent, Walk, WalkMut, WalkMut, PlaceAfter],
    WALKERS,
    &[Insert, Insert, Insert, Erase, Erase, PurgeUnused, Items],
    &[Set, Set, Set, Set, Unset, Field, Release],
    &[Put, Put, Put, Put, EraseKey, PurgeUnusedKeys, PurgeUnusedKeys, Value, Entries],
    &[Own, Own, Hold, Hold, Clone, Clone, Drop, Drop, Drop, IntoId, Give, Give, Take, Delete],
    &[Scope, Scope, End, End, Push, Pop, Autorelease],
    &[CreateWith, CreateWith, End, Hold, Hold, Drop],
    &[OnDestroy, OnDestroy, OnDestroy, OnDestroy, Release, Touch, Get, Write],
    &[OnDestroy, OnDestroy, Arm, Panic, Release],
    &[Get, Write, Swap, Iter, IterMut, Counts, Census, LeakReport, LeakReport],
];

const WALKERS: &[Verb] = &[
    AddChild,
    AddChild,
    AddChild,
    AddChild,
    RemoveFromParent,
    RemoveFromParent,
    Walker,
    Restart,
    Next,
    Next,
    Next,
    Next,
    SkipChildren,
    SkipChildren,
    Fork,
    NextElsewhere,
];

/// What every program may call.
const BASICS: &[Verb] = &[Alloc, Create, Create, Release, Frame];

const MOST_CALLS: usize = 300;
/// So few, that they are often used again.
const HANDLES: u32 = 4;

struct Composer<'a> {
    tape: Tape<'a>,
    program: Program,
    oracle: Oracle,
    verbs: Vec<Verb>,
    /// How many names of fields and keys are in use.
    names: u32,
    /// How many numbers of objects have been given out.
    objects: u32,
}

pub(super) fn compose(program: Program, mut tape: Tape<'_>) -> Program {
    let mut verbs = BASICS.to_vec();
    for _ in 0..=tape.below(6) {
        verbs.extend(tape.one_of(TOPICS));
    }
    let (oracle, names) = (Oracle::new(&program), tape.one_of(&[1, 2, 4, 12]));
    let mut composer = Composer { tape, program, oracle, verbs, names, objects: 0 };
    while !composer.tape.is_empty() && composer.program.calls.len() < MOST_CALLS {
        composer.phrase();
    }
    composer.program
}

impl Composer<'_> {
    fn phrase(&mut self) {
        let verb = self.verb(Caller::Program);
        let call = self.call(verb, None);
        let first = call.terms.first().map_or(0, |term| term.base);
        match verb {
            _ if self.tape.once_in(2) => self.emit([call]),
            AddChild | Insert | Set | Put => self.with_new_object(call),
            Hold | Own => {
                let owner =
                    if self.tape.once_in(2) { first } else { self.object(Give, None, None) };
                let give = Call::new(Give, [owner.into(), call.terms[1]]);
                self.emit([call, give]);
            }
            CreateWith => {
                self.emit([call]);
                for _ in 0..self.tape.below(4) {
                    self.phrase();
                }
                let end = self.call(End, None);
                self.emit([end]);
            }
            Walker | Restart => {
                self.grow_tree(call.terms[1].base);
                self.emit([call]);
                self.update_loop(first);
            }
            Next => self.update_loop(first),
            RemoveChildren => {
                self.grow_family(first);
                self.emit([call]);
            }
            Clone => self.clone_in_destructor(call),
            _ => self.emit([call]),
        }
    }

    fn grow_tree(&mut self, root: u32) {
        let mut nodes = vec![root];
        for _ in 0..self.tape.below(10) {
            let parent = self.tape.one_of(&nodes[nodes.len().saturating_sub(3)..]);
            self.with_new_object(Call::new(AddChild, [parent, 0]));
            nodes.push(self.objects - 1);
        }
    }

    /// Children in another order than that of their making, some of whose destructors remove a sibling.
    fn grow_family(&mut self, parent: u32) {
        let eldest = self.objects;
        for _ in 0..self.tape.below(8) {
            self.with_new_object(Call::new(AddChild, [parent, 0]));
            let child = self.objects - 1;
            let [place, victim] = [(); 2].map(|()| eldest + self.tape.below(self.objects - eldest));
            self.emit([Call::new(PlaceBefore, [child, place])]);
            if self.tape.once_in(2) {
                let removal = Call::new(RemoveChild, [parent, victim]);
                self.emit([Call::new(OnDestroy, [child]).around(vec![removal])]);
            }
        }
        if self.tape.once_in(2) {
            self.emit([Call::new(Frame, [0; 0])]);
        }
    }

    /// A destructor clones a handle, and then does something with its object.
    fn clone_in_destructor(&mut self, clone: Call) {
        let [held, dying] = [(); 2].map(|()| self.new_object());
        let verb = self.tape.one_of(&[Release, Retain, Autorelease, Delete]);
        let own = Call::new(Own, [held.into(), clone.terms[0]]);
        let destructor = Call::new(OnDestroy, [dying]).around(vec![clone, Call::new(verb, [held])]);
        self.emit([own, Call::new(Create, [dying]), destructor]);
    }

    /// Steps of a walker, between which the nodes on its path and the nodes below those move or die.
    fn update_loop(&mut self, walker: u32) {
        let mut away = Vec::new();
        for _ in 0..=self.tape.below(10) {
            self.emit([Call::new(Next, [walker])]);
            let path = self.oracle.path_of(walker);
            if path.is_empty() {
                break;
            }
            let on_path = self.tape.one_of(&path);
            let around: Vec<Id> = self.oracle.children(on_path).chain([on_path]).collect();
            let Id(node) = self.tape.one_of(&around);
            match self.tape.below(12) {
                0 | 1 => self.emit([Call::new(SkipChildren, [walker])]),
                2 => self.emit([Call::new(RemoveFromParent, [node])]),
                3 => self.emit([Call::new(RemoveChildren, [node])]),
                4 => self.with_new_object(Call::new(AddChild, [node, 0])),
                5 | 6 => {
                    away.push((self.oracle.model().object(Id(node)).parent, node));
                    self.emit([Call::new(Retain, [node]), Call::new(RemoveFromParent, [node])]);
                }
                _ => {}
            }
            if let Some((old, node)) = away.pop_if(|_| self.tape.once_in(2)) {
                let Id(parent) =
                    old.filter(|_| self.tape.once_in(2)).unwrap_or(self.tape.one_of(&path));
                self.emit([Call::new(AddChild, [parent, node]), Call::new(Release, [node])]);
            }
        }
    }

    /// Most objects in a game have one holder and no other reference.
    fn with_new_object(&mut self, mut call: Call) {
        let new = self.new_object();
        call.terms.pop();
        call.terms.push(new.into());
        if self.verbs.contains(&Own) && self.tape.once_in(3) {
            let handles = [(); 2].map(|()| self.tape.below(HANDLES));
            self.emit([Call::new(Own, [new, handles[0]]), Call::new(Clone, handles), call]);
        } else if self.tape.once_in(2) {
            self.emit([Call::new(Create, [new]), call]);
        } else {
            self.emit([Call::new(Alloc, [new]), call, Call::new(Release, [new])]);
        }
    }

    fn emit(&mut self, calls: impl IntoIterator<Item = Call>) {
        for call in calls {
            let mut steps = Vec::new();
            call.unroll(0, &mut steps);
            steps.iter().for_each(|step| _ = self.oracle.call(step));
            self.program.calls.push(call);
        }
    }

    fn verb(&mut self, caller: Caller) -> Verb {
        if caller == Caller::Program && self.oracle.alive().next().is_none() {
            return self.tape.one_of(&[Alloc, Create]);
        }
        let from = if self.tape.once_in(16) { Verb::ALL } else { &self.verbs };
        let is_open = |verb: &Verb| verb.is_open_to(caller) && *verb != Repeat;
        self.tape.one_of(&from.iter().copied().filter(is_open).collect::<Vec<_>>())
    }

    /// `dying` is the object in whose destructor the call is.
    fn call(&mut self, verb: Verb, dying: Option<u32>) -> Call {
        let mut operands: Vec<u32> = Vec::new();
        for &operand in verb.operands() {
            operands.push(match operand {
                Operand::Object if dying.is_some() && self.tape.once_in(4) => dying.unwrap_or(0),
                Operand::Object => self.object(verb, operands.first().copied(), dying),
                Operand::New => self.new_object(),
                Operand::Handle => self.tape.below(HANDLES),
                Operand::Walker => u32::from(self.tape.once_in(5)),
                Operand::Name => self.tape.below(self.names),
                Operand::Number if verb == Children => self.tape.below(256),
                Operand::Number => self.tape.one_of(&[0, 0, 1, 2, 3, 5, 100]),
                Operand::Choice(words) => self.tape.below(words.len() as u32),
            });
        }
        let mut body = Vec::new();
        if verb == OnDestroy {
            // The tape runs out, so this does not go on for ever.
            for _ in 0..self.tape.one_of(&[0, 1, 1, 1, 2, 2, 3, 5]) {
                let verb = self.verb(Caller::Destructor);
                body.push(self.call(verb, Some(operands[0])));
            }
        }
        Call::new(verb, operands).around(body)
    }

    fn new_object(&mut self) -> u32 {
        self.objects += 1;
        self.objects - 1
    }

    /// `first` is the call's first operand, if this is a later one.
    fn object(&mut self, verb: Verb, first: Option<u32>, dying: Option<u32>) -> u32 {
        let first = first.filter(|_| verb.operands()[0] == Operand::Object).map(Id);
        let choices: Vec<Id> = match self.tape.below(16) {
            // Dead, foreign, or made by a destructor.
            15 => return self.tape.below(self.objects + 1),
            13 | 14 => return self.objects.saturating_sub(1),
            11 | 12 => Vec::new(),
            8..=10 if dying.is_some() => dying.map(|it| self.near(Id(it))).unwrap_or_default(),
            _ => self.oracle.alive().filter(|&id| self.suits(verb, first, id)).collect(),
        };
        let choices = if choices.is_empty() { self.oracle.alive().collect() } else { choices };
        if choices.is_empty() { 0 } else { self.tape.one_of(&choices).0 }
    }

    /// The owners of an object, and all that they hold.
    fn near(&self, id: Id) -> Vec<Id> {
        let owners = |id| self.oracle.holders(id).filter_map(Holder::owner);
        let is_near =
            |&it: &Id| owners(id).any(|own| own == it || owners(it).any(|its| its == own));
        self.oracle.alive().filter(is_near).collect()
    }

    /// Whether the call would do something with `id`, as its first operand or after `first`.
    fn suits(&self, verb: Verb, first: Option<Id>, id: Id) -> bool {
        let model = self.oracle.model();
        let holds = |holder| model.ledger().objects(holder).next().is_some();
        let parent = model.object(id).parent;
        match (verb, first) {
            (Release | Autorelease, _) => model.account(id).balance > 0,
            (Delete, _) => self.oracle.holders(id).next().is_none(),
            (AddChild | CreateChild, None) => parent.is_some() || holds(Holder::Children(id)),
            (AddChild, Some(first)) => parent.is_none() && id != first,
            (RemoveChild, Some(first)) => parent == Some(first),
            (Erase, Some(first)) => self.oracle.holders(id).any(|it| it == Holder::Items(first)),
            (PlaceBefore | PlaceAfter, Some(first)) => {
                model.objects().get(first.0 as usize).is_some_and(|it| it.parent == parent)
            }
            (PlaceBefore | PlaceAfter | RemoveFromParent, None) => parent.is_some(),
            (
                RemoveChild | RemoveChildren | Sort | Children | Walk | WalkMut | Walker | Restart,
                None,
            ) => holds(Holder::Children(id)),
            (Erase | PurgeUnused | Items, None) => holds(Holder::Items(id)),
            (Put | EraseKey | PurgeUnusedKeys | Value | Entries | Unset | Field, None) => {
                model.ledger().members(id).next().is_some()
            }
            _ => true,
        }
    }
}
