//! Small concurrent programs, and what can be seen of a run.

use fastrand::Rng;

/// Objects are numbered from 0. Each begins with count 1.
pub const OBJECTS: usize = 2;
/// Lane 0 is the shared pool's own.
pub const LANES: usize = 2;

/// One call. A program may make any of them in any state, on dead objects too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    Retain(usize),
    Release(usize),
    /// Adds one to the payload, and answers what it was.
    Use(usize),
    /// Takes a `Retained`, which the thread keeps.
    Hold(usize),
    /// Releases the thread's newest `Retained`, if it has one.
    LetGo,
    /// Into the thread's own pool stack.
    Autorelease(usize),
    Drain,
    /// Object, lane.
    AutoreleaseShared(usize, usize),
    DrainShared,
    /// Drops the thread's pool stack, and starts a new one.
    Exit,
}

#[derive(Clone, Debug)]
pub struct Program {
    /// Run by the first thread before the others start.
    pub setup: Vec<Call>,
    /// These race. Then the first thread makes one more `DrainShared`.
    pub threads: Vec<Vec<Call>>,
    /// The call that each object's destructor makes, on whichever thread runs it.
    pub destructors: [Option<Call>; OBJECTS],
}

/// Something that one thread sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Seen {
    /// A call returned: with its number (0 if it has none), or with the id of a rule.
    Answer(Result<usize, &'static str>),
    /// The thread began this object's destructor, and found this payload.
    Destructor(usize, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outcome {
    /// What each thread saw, in order.
    pub seen: Vec<Vec<Seen>>,
    pub counts: [u32; OBJECTS],
}

impl Program {
    /// The program for `seed`, with as many calls on each thread as `shape` says.
    pub fn generate(seed: u64, shape: &[usize]) -> Program {
        let rng = &mut Rng::with_seed(seed);
        let setup = (0..rng.usize(..=3)).map(|_| preparation(rng)).collect();
        let threads = shape.iter().map(|&calls| (0..calls).map(|_| call(rng)).collect()).collect();
        let destructors = [(); OBJECTS].map(|()| rng.bool().then(|| destructor_call(rng)));
        Program { setup, threads, destructors }
    }
}

/// Mostly object 0, because calls on different objects do not race.
fn object(rng: &mut Rng) -> usize {
    usize::from(rng.usize(..4) == 0)
}

fn preparation(rng: &mut Rng) -> Call {
    match rng.usize(..6) {
        0 | 1 => Call::Retain(object(rng)),
        2 => Call::Hold(object(rng)),
        3 => Call::Autorelease(object(rng)),
        _ => Call::AutoreleaseShared(object(rng), rng.usize(..LANES)),
    }
}

fn call(rng: &mut Rng) -> Call {
    match rng.usize(..14) {
        0 => Call::Retain(object(rng)),
        1..=3 => Call::Release(object(rng)),
        4 => Call::Use(object(rng)),
        5 => Call::Hold(object(rng)),
        6 => Call::LetGo,
        7 => Call::Autorelease(object(rng)),
        8 => Call::Drain,
        9 | 10 => Call::AutoreleaseShared(object(rng), rng.usize(..LANES)),
        11 | 12 => Call::DrainShared,
        _ => Call::Exit,
    }
}

fn destructor_call(rng: &mut Rng) -> Call {
    let object = rng.usize(..OBJECTS);
    match rng.usize(..6) {
        0 => Call::Retain(object),
        1 => Call::Release(object),
        2 => Call::Use(object),
        3 => Call::Autorelease(object),
        4 => Call::AutoreleaseShared(object, rng.usize(..LANES)),
        _ => Call::DrainShared,
    }
}
