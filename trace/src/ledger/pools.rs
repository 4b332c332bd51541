//! Follows the pool stack, and holds each drain against the model.

use super::counts::Departure;
use super::drain::{Oracle, Question};
use crate::format::{ClassId, Event, StackId, Trace};
use indexmap::{IndexMap, IndexSet};
use poolproof_model::{Id, Op, Rules};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A drain of more entries is not put to the model, which needs about 500 bytes for each.
const LARGEST_CHECKED: usize = 200_000;
/// No game nests its pools or drains so deep, so only a damaged file does.
const DEEPEST: usize = 1_000;

/// An object, in a way that outlasts its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub address: u64,
    /// The number of its first event.
    pub made: u64,
}

#[derive(Default)]
struct Pool {
    address: u64,
    pushed_at: StackId,
    entries: Vec<Object>,
    /// The stack of each entry's autorelease.
    stacks: Vec<StackId>,
    /// Whether the game has broken a rule here, after which the engine owes nothing.
    is_spoiled: bool,
}

struct Drain {
    began: Event,
    depth: usize,
    op: Op,
    pools: Vec<Vec<Object>>,
    released: Vec<Object>,
    reentries: Vec<(Object, Object)>,
    /// The stack of its own releases, once it has made one.
    release_stack: Option<StackId>,
    /// How many destructions were running when it began.
    dying: usize,
    is_spoiled: bool,
}

/// The largest drain.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peak {
    pub entries: usize,
    pub frame: u32,
    /// The stack that made most of the entries, and how many.
    pub busiest: (StackId, usize),
}

/// What the pools showed.
#[derive(Default)]
pub struct PoolLog {
    pub frames: u32,
    pub peak: Peak,
    pub departure: Option<Departure>,
    /// Drains that were too large for the model.
    pub unchecked: u64,
    /// The stacks at which the base pool was drained.
    pub frame_stacks: FxHashSet<StackId>,
    /// The stacks at which nested pools were drained, each with that of the pool's push.
    pub nested_drains: IndexSet<(StackId, StackId), FxBuildHasher>,
    /// How often each thread used a pool from each stack, with the class that it autoreleased.
    pub uses: IndexMap<(u16, StackId), (u64, ClassId), FxBuildHasher>,
    /// The thread that ended the first frame.
    frame_thread: Option<u16>,
    pub has_shut_down: bool,
}

impl PoolLog {
    /// The thread that the pools belong to.
    pub fn main_thread(&self) -> u16 {
        self.frame_thread.or(self.uses.first().map(|(&(thread, _), _)| thread)).unwrap_or(1)
    }
}

pub struct Pools {
    /// The base pool, and then the nested ones.
    stack: Vec<Pool>,
    drains: Vec<Drain>,
    oracle: Oracle,
    is_shutting_down: bool,
    last_thread: Option<u16>,
    pub log: PoolLog,
}

impl Pools {
    pub fn new(rules: Rules) -> Self {
        Pools {
            stack: vec![Pool::default()],
            drains: Vec::new(),
            oracle: Oracle::new(rules),
            is_shutting_down: false,
            last_thread: None,
            log: PoolLog::default(),
        }
    }

    pub fn push(&mut self, event: &Event) {
        self.note_use(event);
        if self.stack.len() < DEEPEST {
            let pool = Pool { address: event.address, pushed_at: event.stack, ..Pool::default() };
            self.stack.push(pool);
        }
    }

    /// The engine closes the current pool, whichever one was destroyed.
    pub fn close(&mut self) {
        if self.stack.len() > 1 && self.stack.pop().is_some_and(|pool| !pool.entries.is_empty()) {
            self.spoil();
        }
    }

    pub fn shut_down(&mut self) {
        self.is_shutting_down = true;
        self.log.has_shut_down = true;
    }

    pub fn autorelease(&mut self, object: Object, event: &Event) {
        self.note_use(event);
        let depth = self.stack.len() - 1;
        if let Some(drain) = self.drains.last_mut().filter(|drain| drain.depth == depth)
            && let Some(&dying) = drain.released.last()
        {
            drain.reentries.push((dying, object));
        } else {
            self.stack[depth].entries.push(object);
            self.stack[depth].stacks.push(event.stack);
        }
    }

    /// Gives up comparing the drains of the entries that there are now.
    pub fn spoil(&mut self) {
        self.stack.iter_mut().for_each(|pool| pool.is_spoiled = true);
        self.drains.iter_mut().for_each(|drain| drain.is_spoiled = true);
    }

    pub fn begin_drain(&mut self, event: &Event, dying: usize) {
        self.note_use(event);
        let current = self.stack.len() - 1;
        let depth = match self.stack.iter().rposition(|pool| pool.address == event.address) {
            _ if event.address == 0 || self.is_shutting_down => current,
            Some(depth) => depth,
            None => 0,
        };
        if self.drains.iter().any(|drain| drain.depth == depth) {
            self.spoil();
        }
        let op = match event.closes_pool() {
            _ if std::mem::take(&mut self.is_shutting_down) => Op::Shutdown,
            false => Op::Drain,
            true => Op::Pop,
        };
        if depth > 0 && op != Op::Shutdown {
            self.log.nested_drains.insert((event.stack, self.stack[depth].pushed_at));
        }
        let mut drain = Drain {
            began: *event,
            depth,
            op,
            pools: Vec::new(),
            released: Vec::new(),
            reentries: Vec::new(),
            release_stack: None,
            dying,
            is_spoiled: false,
        };
        let outermost = if op == Op::Shutdown { 0 } else { depth };
        for pool in &mut self.stack[outermost..=depth] {
            self.log.peak.raise(&pool.stacks, self.log.frames);
            pool.stacks.clear();
            drain.pools.push(std::mem::take(&mut pool.entries));
            drain.is_spoiled |= std::mem::take(&mut pool.is_spoiled);
        }
        if self.drains.len() < DEEPEST {
            self.drains.push(drain);
        }
    }

    /// If this release is the running drain's own, and not a destructor's: how many destructions
    /// were running when that drain began.
    pub fn claim(&mut self, event: &Event, dying: usize, trace: &Trace) -> Option<usize> {
        let drain = self.drains.last_mut().filter(|drain| drain.began.thread == event.thread)?;
        let first = *drain.release_stack.get_or_insert(event.stack);
        let is_same_call = first == event.stack && first != StackId(0);
        let is_as_deep = || trace.frames(first).len() == trace.frames(event.stack).len();
        (is_same_call || (dying <= drain.dying && is_as_deep())).then_some(drain.dying)
    }

    pub fn released(&mut self, object: Object) {
        if let Some(drain) = self.drains.last_mut() {
            drain.released.push(object);
        }
    }

    /// Ends the running drain, and gives the objects whose autoreleases it lost.
    pub fn end_drain(&mut self) -> Vec<Object> {
        let Some(drain) = self.drains.pop() else { return Vec::new() };
        if drain.op == Op::Shutdown {
            self.stack = vec![Pool::default()];
        } else if drain.depth == 0 || self.log.frame_stacks.contains(&drain.began.stack) {
            self.log.frames = self.log.frames.saturating_add(1);
            self.log.frame_stacks.insert(drain.began.stack);
            self.log.frame_thread.get_or_insert(drain.began.thread);
        }
        if drain.pools.iter().map(Vec::len).sum::<usize>() + drain.reentries.len() > LARGEST_CHECKED
        {
            self.log.unchecked += 1;
            self.spoil();
            return Vec::new();
        }

        let mut objects = IndexSet::<Object, FxBuildHasher>::default();
        let mut id = |&object: &Object| Id(objects.insert_full(object).0 as u32);
        let question = Question {
            pools: drain.pools.iter().map(|pool| pool.iter().map(&mut id).collect()).collect(),
            reentries: drain
                .reentries
                .iter()
                .map(|(dying, other)| (id(dying), id(other)))
                .collect(),
            op: drain.op,
        };
        let released: Vec<Id> = drain.released.iter().map(id).collect();
        let answer = self.oracle.ask(question);
        let object = |id: &Id| objects[id.0 as usize];
        let agrees = released == answer.released;
        if !agrees && !drain.is_spoiled && self.log.departure.is_none() {
            self.log.departure = Some(drain.departure(released, &answer.released));
        }
        if let Some(pool) = self.stack.get_mut(drain.depth).filter(|_| !answer.kept.is_empty()) {
            pool.entries.extend(answer.kept.iter().map(object));
            pool.is_spoiled |= drain.is_spoiled;
        }
        if agrees { answer.lost.iter().map(object).collect() } else { Vec::new() }
    }

    fn note_use(&mut self, event: &Event) {
        // The order of two threads' events need not be that of their entries.
        if self.last_thread.replace(event.thread).is_some_and(|last| last != event.thread) {
            self.spoil();
        }
        self.log.uses.entry((event.thread, event.stack)).or_insert((0, event.class)).0 += 1;
    }
}

impl Drain {
    fn departure(&self, mut released: Vec<Id>, expected: &[Id]) -> Departure {
        let mut sorted = expected.to_vec();
        sorted.sort_unstable();
        released.sort_unstable();
        let rule = match (released == sorted, self.reentries.is_empty()) {
            (true, _) if self.pools.len() > 1 => "shutdown.order",
            (true, _) => "pool.drain.order",
            (false, true) => "pool.drain",
            (false, false) if self.op == Op::Drain => "pool.drain.reentry",
            (false, false) => "pool.pop.reentry",
        };
        let message = if released == sorted {
            format!(
                "a drain released its {} entries in another order than the rule's",
                sorted.len()
            )
        } else if released.len() == sorted.len() {
            "a drain released other objects than those in its pool".to_owned()
        } else {
            format!("a drain made {} releases, and the rules give {}", released.len(), sorted.len())
        };
        Departure { rule, class: ClassId(0), stack: self.began.stack, message }
    }
}

impl Peak {
    fn raise(&mut self, stacks: &[StackId], frame: u32) {
        if stacks.len() <= self.entries {
            return;
        }
        let mut entries = FxHashMap::<StackId, usize>::default();
        stacks.iter().for_each(|&stack| *entries.entry(stack).or_default() += 1);
        let busiest = entries.into_iter().max_by_key(|&(stack, entries)| (entries, stack));
        *self = Peak { entries: stacks.len(), frame, busiest: busiest.unwrap_or_default() };
    }
}
