//! Seeded random use of `poolproof_runtime::sync`, on real threads and at a size beyond loom.
//!
//! A seed fixes each thread's random numbers but not the schedule, so a replay may need repeating.

use crate::checked::checked;
use fastrand::Rng;
use poolproof_model::{Event, FaultKind, Id, Model, Op, RuleSet, Verb};
use poolproof_runtime::sync::{Fault, Lane, PoolStack, Retained, Shared, SharedPool};
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

const THREADS: usize = 4;
const CALLS_PER_THREAD: usize = 50_000;

/// Runs `test` on each seed below `seeds`, or on `POOLPROOF_SEED` alone.
fn for_each_seed(seeds: u64, test: fn(u64)) {
    let chosen = std::env::var("POOLPROOF_SEED").ok().map(|seed| seed.parse().unwrap());
    for seed in chosen.map_or(0..seeds, |seed| seed..seed + 1) {
        let passed = catch_unwind(|| test(seed)).is_ok();
        assert!(passed, "replay: POOLPROOF_SEED={seed} cargo test --test loom stress::");
    }
}

/// Relaxed throughout, so that counting lends the code under test no ordering.
#[derive(Default)]
struct Tally {
    constructed: AtomicUsize,
    destroyed: AtomicUsize,
    uses_made: AtomicUsize,
    uses_seen_by_destructors: AtomicUsize,
    entries_added: AtomicUsize,
    entries_drained: AtomicUsize,
}

struct Asset {
    tally: Arc<Tally>,
    uses: usize,
    /// Autoreleased into this lane by the destructor.
    dependency: Option<(Retained<Asset>, Lane<Asset>)>,
}

impl Drop for Asset {
    fn drop(&mut self) {
        self.tally.destroyed.fetch_add(1, Relaxed);
        self.tally.uses_seen_by_destructors.fetch_add(self.uses, Relaxed);
        if let Some((dependency, lane)) = self.dependency.take() {
            self.tally.entries_added.fetch_add(1, Relaxed);
            lane.adopt(dependency);
        }
    }
}

#[derive(Default)]
struct World {
    tally: Arc<Tally>,
    pool: SharedPool<Asset>,
    /// Kept to the end, so that these objects can die only by their counts.
    published: Mutex<Vec<Shared<Asset>>>,
    mailbox: Mutex<Vec<Retained<Asset>>>,
}

/// A thread that gives away only the references that it owns, so no call of its may fault.
struct Worker<'a> {
    world: &'a World,
    rng: Rng,
    pools: PoolStack<Asset>,
    lane: Lane<Asset>,
    owned: Vec<Shared<Asset>>,
}

impl Worker<'_> {
    fn act(&mut self) -> Result<(), Fault> {
        match self.rng.usize(..20) {
            0..=2 => self.construct()?,
            3..=7 => self.retain_anothers(),
            8..=16 => self.owned.pop().map_or(Ok(()), |object| self.use_and_give_up(&object))?,
            17 => {
                let received = self.world.mailbox.lock().unwrap().pop();
                received.map(|object| self.pools.adopt(object).with(|_| ())).transpose()?;
            }
            18 => _ = self.world.tally.entries_drained.fetch_add(self.world.pool.drain()?, Relaxed),
            _ => match self.rng.usize(..4) {
                0 => self.pools.push(),
                1 => assert!(matches!(self.pools.pop(), Ok(_) | Err(Fault::Underflow))),
                2 => _ = self.pools.drain()?,
                _ => self.lane = self.world.pool.lane(),
            },
        }
        Ok(())
    }

    fn construct(&mut self) -> Result<(), Fault> {
        let dependency = self.owned.last().filter(|_| self.rng.bool()).map(Shared::hold);
        let dependency = dependency.transpose()?.map(|held| (held, self.lane.clone()));
        self.world.tally.constructed.fetch_add(1, Relaxed);
        let object = Shared::new(Asset { tally: self.world.tally.clone(), uses: 0, dependency });
        // The others lose their last handle in a pool, which is a path of its own.
        if self.rng.usize(..4) > 0 {
            self.world.published.lock().unwrap().push(object.clone());
        }
        self.owned.push(object);
        Ok(())
    }

    /// Races with the last release of a recent object, and may lose.
    fn retain_anothers(&mut self) {
        let age = self.rng.usize(..4);
        let recent = self.world.published.lock().unwrap().iter().rev().nth(age).cloned();
        let Some(object) = recent else { return };
        match object.retain() {
            Ok(()) => self.owned.push(object),
            Err(fault) => assert_eq!((fault, object.count()), (Fault::Dead, 0)),
        }
    }

    fn use_and_give_up(&mut self, object: &Shared<Asset>) -> Result<(), Fault> {
        let World { tally, pool, mailbox, .. } = self.world;
        object.with(|asset| asset.uses += 1)?;
        tally.uses_made.fetch_add(1, Relaxed);
        let count_entry = |()| _ = tally.entries_added.fetch_add(1, Relaxed);
        match self.rng.usize(..8) {
            0 => self.pools.autorelease(object),
            1 => pool.autorelease(object).map(count_entry),
            2 => self.lane.autorelease(object).map(count_entry),
            3 => {
                let held = object.hold()?;
                mailbox.lock().unwrap().push(held);
                object.release()
            }
            4 => object.with(|_| object.release())?,
            _ => object.release(),
        }
    }
}

#[test]
fn constructions_equal_destructions() {
    for_each_seed(8, |seed| {
        let (world, start) = (&World::default(), &Barrier::new(THREADS));
        let mut rng = Rng::with_seed(seed);
        thread::scope(|scope| {
            for rng in (0..THREADS).map(|_| rng.fork()) {
                scope.spawn(move || {
                    let (pools, lane) = (PoolStack::new(), world.pool.lane());
                    let mut worker = Worker { world, rng, pools, lane, owned: Vec::new() };
                    start.wait();
                    (0..CALLS_PER_THREAD).for_each(|_| worker.act().unwrap());
                    worker.owned.iter().for_each(|object| object.release().unwrap());
                });
            }
        });
        world.mailbox.lock().unwrap().clear();
        let tally = &world.tally;
        while let entries @ 1.. = world.pool.drain().unwrap() {
            tally.entries_drained.fetch_add(entries, Relaxed);
        }
        let came = [&tally.constructed, &tally.uses_made, &tally.entries_added];
        let went = [&tally.destroyed, &tally.uses_seen_by_destructors, &tally.entries_drained];
        let [came, went] = [came, went].map(|counters| counters.map(|n| n.load(Relaxed)));
        assert_eq!(came, went, "objects, uses and entries");
        assert!(came.iter().all(|&total| total > CALLS_PER_THREAD / 4), "too little: {came:?}");
    });
    checked(&[((THREADS * CALLS_PER_THREAD) as u64, "calls for each seed")], "real threads");
}

struct Numbered(Id, Arc<Mutex<Vec<Id>>>);

impl Drop for Numbered {
    fn drop(&mut self) {
        self.1.lock().unwrap().push(self.0);
    }
}

/// The loom programs have no nested pools, so this holds those against the model's own.
#[test]
fn a_pool_stack_obeys_the_single_threaded_rules() {
    for_each_seed(2_000, |seed| {
        let (mut rng, mut model) = (Rng::with_seed(seed), Model::new(RuleSet::V3_5.rules()));
        let (mut pools, mut objects, destroyed) = (PoolStack::new(), Vec::new(), Arc::default());
        for _ in 0..60 {
            let op = random_op(&mut rng, objects.len() as u32);
            let payload = |id| Numbered(id, Arc::clone(&destroyed));
            let mut fault = None;
            match op {
                Op::Call(Verb::New, id) => objects.push(Shared::new(payload(id))),
                Op::Call(Verb::Create, id) => objects.push(pools.create(payload(id))),
                Op::Call(verb, Id(id)) => fault = call(verb, &objects[id as usize], &pools).err(),
                Op::Push => pools.push(),
                Op::Pop => fault = pools.pop().err(),
                Op::Drain => fault = pools.drain().err(),
                _ => pools = PoolStack::new(),
            }
            let (deaths, first_fault) = deaths_and_first_fault(model.apply(op));
            assert_eq!(std::mem::take(&mut *destroyed.lock().unwrap()), deaths, "{op:?}");
            // A drop cannot report a fault.
            assert_eq!(fault, first_fault.filter(|_| op != Op::Shutdown), "{op:?}");
            for (id, object) in (0..).map(Id).zip(&objects) {
                assert_eq!(object.count(), model.count(id), "{id:?} after {op:?}");
            }
        }
    });
}

fn random_op(rng: &mut Rng, objects: u32) -> Op {
    let verbs = [Verb::Retain, Verb::Release, Verb::Autorelease, Verb::Use];
    match rng.usize(..16) {
        0..=6 if objects > 0 => {
            Op::Call(rng.choice(verbs).unwrap(), Id(rng.u32(objects.saturating_sub(3)..objects)))
        }
        0..=9 => Op::Call(rng.choice([Verb::New, Verb::Create]).unwrap(), Id(objects)),
        10 | 11 => Op::Push,
        12 | 13 => Op::Pop,
        14 => Op::Drain,
        _ => Op::Shutdown,
    }
}

fn call<T>(verb: Verb, object: &Shared<T>, pools: &PoolStack<T>) -> Result<(), Fault> {
    match verb {
        Verb::Retain => object.retain(),
        Verb::Release => object.release(),
        Verb::Autorelease => pools.autorelease(object),
        _ => object.with(|_| ()),
    }
}

fn deaths_and_first_fault(events: &[Event]) -> (Vec<Id>, Option<Fault>) {
    let (mut deaths, mut faults) = (Vec::new(), Vec::new());
    for event in events {
        match event {
            Event::Destroyed(id) => deaths.push(*id),
            Event::Fault(fault) => faults.push(match fault.0 {
                FaultKind::Dead => Fault::Dead,
                FaultKind::Held => Fault::Held,
                FaultKind::Underflow => Fault::Underflow,
                other => unreachable!("no operation here can raise {other:?}"),
            }),
            _ => {}
        }
    }
    (deaths, faults.first().copied())
}
