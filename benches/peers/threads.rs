//! The price of `poolproof_runtime::sync`, beside `Arc` with a `Mutex<Vec>` for a pool.

use poolproof_runtime::sync::{PoolStack, Retained, Shared, SharedPool};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::{Arc, Barrier, Mutex};
use std::time::{Duration, Instant};
use std::{mem, thread};

const OBJECTS_PER_FRAME: u64 = 1_000;
const FRAMES: u64 = 200;
/// For each thread, in each round.
const OBJECTS: u64 = OBJECTS_PER_FRAME * FRAMES;
const ROUNDS: usize = 41;

thread_local! {
    /// The sum of the payloads that this thread has destroyed.
    static CHECKSUM: Cell<u64> = const { Cell::new(0) };
}

struct Payload([u64; 4]);

impl Payload {
    fn new(serial: u64) -> Payload {
        Payload([serial, 1, 2, 3])
    }
}

impl Drop for Payload {
    fn drop(&mut self) {
        CHECKSUM.set(CHECKSUM.get() + self.0.iter().sum::<u64>());
    }
}

/// The peer. Its payloads have no lock of their own, and so cannot be changed.
#[derive(Default)]
struct ArcPool(Mutex<Vec<Arc<Payload>>>);

impl ArcPool {
    fn autorelease(&self, object: Arc<Payload>) {
        self.0.lock().unwrap().push(object);
    }

    /// Destroys outside the lock, and trades buffers so that none is allocated twice.
    fn drain(&self, spare: &mut Vec<Arc<Payload>>) {
        mem::swap(&mut *self.0.lock().unwrap(), spare);
        spare.clear();
    }
}

/// One thread's work: `make` for each object, and `drain` after each frame.
fn frames(mut make: impl FnMut(Payload), mut drain: impl FnMut()) {
    for frame in 0..FRAMES {
        let serials = frame * OBJECTS_PER_FRAME..(frame + 1) * OBJECTS_PER_FRAME;
        serials.for_each(|serial| make(Payload::new(black_box(serial))));
        drain();
    }
}

/// The time per object for `threads` threads to do `work` at once. Panics unless they destroy
/// every payload once.
fn nanoseconds(threads: u64, work: impl Fn() + Sync) -> f64 {
    let start = Barrier::new(threads as usize);
    let timed = || {
        start.wait();
        let began = Instant::now();
        work();
        (began, Instant::now(), CHECKSUM.take())
    };
    let runs: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(timed)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });
    let checksum: u64 = runs.iter().map(|run| run.2).sum();
    assert_eq!(checksum, threads * (0..OBJECTS).map(|serial| serial + 6).sum::<u64>());
    let began = runs.iter().map(|run| run.0).min().unwrap();
    let elapsed: Duration = runs.iter().map(|run| run.1).max().unwrap() - began;
    elapsed.as_nanos() as f64 / (threads * OBJECTS) as f64
}

fn drain(pool: &SharedPool<Payload>) {
    pool.drain().unwrap();
}

fn ours_through_lanes(threads: u64) -> f64 {
    let pool = SharedPool::new();
    nanoseconds(threads, || {
        let lane = pool.lane();
        frames(|payload| lane.adopt(Retained::new(payload)), || drain(&pool));
    })
}

fn ours_without_lanes(threads: u64) -> f64 {
    let pool = SharedPool::new();
    nanoseconds(threads, || frames(|payload| pool.adopt(Retained::new(payload)), || drain(&pool)))
}

fn peer_shared(threads: u64) -> f64 {
    let pool = ArcPool::default();
    nanoseconds(threads, || {
        let mut spare = Vec::new();
        frames(|payload| pool.autorelease(Arc::new(payload)), || pool.drain(&mut spare));
    })
}

/// The engine's spelling, in which the caller has a handle before and after the autorelease.
fn ours_by_handle() -> f64 {
    let pool = SharedPool::new();
    let make = |payload| pool.autorelease(black_box(&Shared::new(payload))).unwrap();
    nanoseconds(1, || frames(make, || drain(&pool)))
}

fn ours_on_stack() -> f64 {
    nanoseconds(1, || {
        let pools = PoolStack::new();
        frames(|payload| drop(black_box(pools.create(payload))), || _ = pools.drain().unwrap());
    })
}

fn peer_by_handle() -> f64 {
    let pool = ArcPool::default();
    nanoseconds(1, || {
        let mut spare = Vec::new();
        let make = |payload| pool.autorelease(Arc::clone(black_box(&Arc::new(payload))));
        frames(make, || pool.drain(&mut spare));
    })
}

/// Alternates the two sides, so that a disturbance falls on both, and prints the medians.
fn compare(workload: &str, ours: fn() -> f64, peer: fn() -> f64) {
    let (ours, peer): (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(|_| (ours(), peer())).unzip();
    let [ours, peer] = [ours, peer].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    println!("{workload}: poolproof {ours:.1} ns per object, arc-mutex {peer:.1} ns");
    println!("ratio {workload} arc-mutex {:.2}", peer / ours);
}

/// Runs every workload. A ratio is the peer's time over ours.
pub fn run() {
    compare("shared-1-thread", || ours_without_lanes(1), || peer_shared(1));
    compare("shared-2-threads", || ours_through_lanes(2), || peer_shared(2));
    compare("shared-2-threads-one-lane", || ours_without_lanes(2), || peer_shared(2));
    compare("shared-by-handle", ours_by_handle, peer_by_handle);
    compare("stack-create", ours_on_stack, peer_by_handle);
}
