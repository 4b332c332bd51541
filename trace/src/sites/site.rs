//! Reduces a stack to the function that asked, and the lines of the game beneath it.

use super::code::{Code, Codes, Function, TAIL_CALL, Word};
use super::flaw::StackFlaw;
use super::lineage::Lineage;
use super::name::Role;
use crate::format::{ClassId, FrameId, StackId, Trace};
use crate::report::{Call, Place};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::hash::BuildHasher;

/// How many of the game's frames a site keeps.
const DEPTH: usize = 8;
/// How many callers tell one invocation from another. A stack's far end may have been cut off.
const CALLERS: usize = 6;

/// Whose reference a call takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ownership {
    /// The game made the call itself.
    Own,
    /// A container of the game's did.
    Container,
    /// The engine did, perhaps on behalf of the game.
    Engine,
}

/// One frame of a site.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub frame: FrameId,
    pub function: Function,
    /// Equal for calls from anywhere in one function, if it has the same callers.
    pub invocation: u64,
}

/// Where a call came from.
#[derive(Debug)]
pub struct CallSite {
    pub ownership: Ownership,
    /// The kind of the container through which the call went.
    pub container: Option<Word>,
    /// The first frame that is in no container and no library.
    pub asker: Option<Caller>,
    /// The innermost frame of the game, and its callers for as long as they are the game's too.
    pub game: Vec<Caller>,
}

impl CallSite {
    /// The game's line if there is one, and else the engine's.
    pub fn line(&self) -> Option<FrameId> {
        self.game.first().or(self.asker.as_ref()).map(|caller| caller.frame)
    }

    pub fn owner(&self) -> Option<Word> {
        self.asker.map(|asker| asker.function.owner)
    }

    pub fn role(&self) -> Role {
        self.asker.map_or(Role::Other, |asker| asker.function.role)
    }
}

/// The sites of a trace.
pub struct CallSites<'a> {
    pub trace: &'a Trace,
    pub codes: Codes,
    pub lineage: Lineage,
    /// The lines of the main loop, which lie beneath everything and answer for nothing.
    pub main_loop: FxHashSet<FrameId>,
    /// Whether the compiler has left functions out of the stacks.
    pub has_tail_calls: bool,
    /// Why functions are missing, if nothing shows from which stacks.
    pub unseen_flaw: Option<StackFlaw>,
    calls: Vec<OnceCell<CallSite>>,
    /// By the stack of a making: the class that is made there, and the site of the `new`.
    makings: FxHashMap<StackId, (Option<Word>, CallSite)>,
}

impl<'a> CallSites<'a> {
    /// `makings` has each stack at which objects were made, with their class if that is known.
    pub fn new(
        trace: &'a Trace,
        mut makings: Vec<(StackId, ClassId)>,
        main_loop: FxHashSet<FrameId>,
    ) -> Self {
        let mut sites = CallSites {
            trace,
            codes: Codes::of(trace),
            lineage: Lineage::default(),
            main_loop,
            has_tail_calls: false,
            unseen_flaw: None,
            calls: (0..=trace.stack_count()).map(|_| OnceCell::new()).collect(),
            makings: FxHashMap::default(),
        };
        // Objects of known class teach the bases by which the others are read.
        makings.sort_by_key(|&(stack, class)| (class == ClassId(0), stack));
        for (stack, class) in makings {
            let frames = trace.frames(stack);
            let class = trace.class(class).map(|name| sites.codes.class(name));
            let (class, constructors) = sites.lineage.learn(&sites.codes, frames, class);
            sites.makings.insert(stack, (class, sites.read(&frames[constructors..])));
        }
        sites
    }

    /// Takes the makings of clones, on whose stacks no constructor is the object's own.
    pub fn note_clones(&mut self, makings: Vec<(StackId, ClassId)>) {
        for (stack, class) in makings {
            let class = self.trace.class(class).map(|name| self.codes.class(name));
            self.makings.insert(stack, (class, self.read(self.trace.frames(stack))));
        }
    }

    /// Takes the stack of a destruction that a release caused. Without hooks `release` ends in
    /// `delete this`, so a compiler that makes tail calls leaves it out.
    pub fn note_destruction(&mut self, stack: Option<StackId>) {
        let lacks_release = |&stack: &StackId| !self.functions(stack).any(|it| it.is_release);
        let flaw = stack.filter(lacks_release).map(|stack| {
            // By its name, since the destructor of a local class has no role.
            let outermost = self.functions(stack).last();
            match outermost.is_none_or(|it| self.codes.text(it.name).contains("::~")) {
                true => StackFlaw::Broken,
                false => StackFlaw::TailCall,
            }
        });
        let are_marked =
            self.codes.functions().iter().any(|f| self.codes.text(f.name) == TAIL_CALL);
        self.has_tail_calls = flaw.is_some() || are_marked;
        self.unseen_flaw = flaw.filter(|_| !are_marked);
    }

    pub fn of(&self, call: Call, stack: StackId) -> &CallSite {
        match self.makings.get(&stack) {
            Some((_, site)) if call == Call::New => site,
            _ => self.at(stack),
        }
    }

    /// The site of any event but a making.
    pub fn at(&self, stack: StackId) -> &CallSite {
        let cell = self.calls.get(stack.0 as usize).unwrap_or(&self.calls[0]);
        cell.get_or_init(|| self.read(self.trace.frames(stack)))
    }

    /// The class of the objects that are made at `stack`.
    pub fn class_made_at(&self, stack: StackId) -> Option<Word> {
        self.makings.get(&stack).and_then(|&(class, _)| class)
    }

    pub fn class_of(&self, class: ClassId) -> Option<Word> {
        self.codes.known_class(self.trace.class(class)?)
    }

    /// The functions on a stack, innermost first.
    pub fn functions(&self, stack: StackId) -> impl Iterator<Item = &Function> + Clone {
        self.trace.frames(stack).iter().map(|&frame| self.codes.function(frame))
    }

    /// The site of a `delete` or of the end of a scope: what lies beneath the object's destructors.
    /// Also says whether the outermost of those is doubled, as one that frees the memory is.
    pub fn beneath_destructors(&self, stack: StackId, class: Option<Word>) -> (CallSite, bool) {
        let mut owners: Vec<Word> = Vec::new();
        for function in self.functions(stack) {
            let is_past = class.is_some() && owners.last().copied() == class;
            if function.role != Role::Destructor || (is_past && class != Some(function.owner)) {
                break;
            }
            owners.push(function.owner);
        }
        let is_doubled = matches!(owners[..], [.., inner, outer] if inner == outer);
        (self.read(&self.trace.frames(stack)[owners.len()..]), is_doubled)
    }

    /// The site that set off a chain of destructions, in which the event at `stack` may lie.
    pub fn beneath_destruction(&self, stack: StackId) -> CallSite {
        let frames = self.trace.frames(stack);
        let is_dying = |&frame: &FrameId| self.codes.function(frame).role == Role::Destructor;
        self.read(&frames[frames.iter().rposition(is_dying).map_or(0, |last| last + 1)..])
    }

    pub fn place(&self, frame: FrameId) -> Place {
        let frame = self.trace.frame(frame);
        Place { file: frame.file.clone(), line: frame.line, function: frame.function.clone() }
    }

    fn read(&self, frames: &[FrameId]) -> CallSite {
        let function = |at: usize| self.codes.function(frames[at]);
        let caller = |at: usize| {
            let callers = &frames[at + 1..frames.len().min(at + 1 + CALLERS)];
            let invocation = FxBuildHasher.hash_one((function(at).name, callers));
            Caller { frame: frames[at], function: *function(at), invocation }
        };
        let is_game = |&at: &usize| function(at).code == Code::Game;
        let is_helper =
            |at: usize| function(at).is_generic && at + 1 < frames.len() && is_game(&(at + 1));
        let answers = |at: &usize| is_game(at) && !is_helper(*at);
        let asker = (0..frames.len()).find(|at| answers(at) || function(*at).code == Code::Engine);
        let passed = (0..asker.unwrap_or(frames.len())).map(function);
        let container =
            passed.filter(|passed| passed.code == Code::Container).map(|c| c.owner).next();
        let ownership = match container {
            _ if !asker.as_ref().is_some_and(is_game) => Ownership::Engine,
            Some(_) => Ownership::Container,
            None => Ownership::Own,
        };
        let innermost = (0..frames.len()).find(answers);
        let innermost = innermost
            .filter(|&at| ownership != Ownership::Engine || !self.main_loop.contains(&frames[at]));
        let game = (innermost.unwrap_or(frames.len())..frames.len()).take_while(is_game);
        CallSite {
            ownership,
            container,
            asker: asker.map(caller),
            game: game.filter(answers).take(DEPTH).map(caller).collect(),
        }
    }
}
