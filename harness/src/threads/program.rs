//! Small concurrent programs.

use std::fmt;

/// Objects are numbered from 0.
pub(super) const OBJECTS: usize = 2;
pub(super) const LANES: usize = 2;

/// One call of a [`Pool`](super::Pool)'s method. Its first number is an object's: 0 is x, 1 is y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Call {
    /// `retain`
    Retain(usize),
    /// `release`
    Release(usize),
    /// `with`, which adds one to the payload and answers what it was.
    Use(usize),
    /// `hold`
    Hold(usize),
    /// `let_go`
    LetGo,
    /// `autorelease_local`
    AutoreleaseLocal(usize),
    /// `drain_local`
    DrainLocal,
    /// `autorelease`, with its lane.
    Autorelease(usize, usize),
    /// `drain`
    Drain,
    /// `exit`
    Exit,
}

/// Who has a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Thread(usize),
    /// The destructor of this object.
    Destructor(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Program {
    /// Who has each object's references at the start, in a program without mistakes. With `None`,
    /// each count begins at 1, and any thread may make any call, on dead objects too.
    pub owners: Option<[Vec<Owner>; OBJECTS]>,
    /// Run by thread 0 before the others start.
    pub setup: Vec<Call>,
    /// These race.
    pub threads: Vec<Vec<Call>>,
    /// Run by thread 0 after the others, whose references it inherits.
    pub ending: Vec<Call>,
    /// The call that each object's destructor makes, on whichever thread runs it.
    pub destructors: [Option<Call>; OBJECTS],
}

impl Program {
    pub fn first_count(&self, object: usize) -> usize {
        self.owners.as_ref().map_or(1, |owners| owners[object].len())
    }
}

pub(super) fn name(object: usize) -> char {
    ['x', 'y'].get(object).copied().unwrap_or('?')
}

pub(super) fn list(items: &[impl ToString]) -> String {
    let items: Vec<_> = items.iter().map(ToString::to_string).collect();
    if items.is_empty() { "nothing".into() } else { items.join("; ") }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Call::Retain(x) => write!(f, "retain {}", name(x)),
            Call::Release(x) => write!(f, "release {}", name(x)),
            Call::Use(x) => write!(f, "with {}", name(x)),
            Call::Hold(x) => write!(f, "hold {}", name(x)),
            Call::LetGo => write!(f, "let_go"),
            Call::AutoreleaseLocal(x) => write!(f, "autorelease_local {}", name(x)),
            Call::DrainLocal => write!(f, "drain_local"),
            Call::Autorelease(x, 0) => write!(f, "autorelease {}", name(x)),
            Call::Autorelease(x, lane) => write!(f, "autorelease {} on lane {lane}", name(x)),
            Call::Drain => write!(f, "drain"),
            Call::Exit => write!(f, "exit"),
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (object, destructor) in self.destructors.iter().enumerate() {
            write!(f, "  {} has count {}", name(object), self.first_count(object))?;
            match destructor {
                Some(call) => writeln!(f, ", and its destructor calls: {call}")?,
                None => writeln!(f)?,
            }
        }
        if !self.setup.is_empty() {
            writeln!(f, "  first, thread 0: {}", list(&self.setup))?;
        }
        for (thread, calls) in self.threads.iter().enumerate() {
            writeln!(f, "  racing, thread {thread}: {}", list(calls))?;
        }
        writeln!(f, "  last, thread 0: {}", list(&self.ending))
    }
}
