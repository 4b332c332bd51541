//! The workloads but `game`, written once for every Rust side. engine.cpp mirrors this file.

use std::cell::Cell;
use std::time::Instant;

thread_local! {
    static CHECKSUM: Cell<u64> = const { Cell::new(0) };
}

/// The checksum depends on the order of its terms.
#[inline]
pub fn enter_in_checksum(term: u64) {
    CHECKSUM.set(CHECKSUM.get().rotate_left(7).wrapping_add(term));
}

pub fn take_checksum() -> u64 {
    CHECKSUM.take()
}

#[derive(Default)]
pub struct Random(u64);

impl Random {
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((self.0 >> 32) * bound) >> 32
    }
}

/// 32 bytes whose destructor enters them in the checksum.
pub struct Payload {
    serial: u64,
    _unused: [u64; 2],
    position: Cell<u64>,
}

impl Payload {
    #[inline]
    pub fn new(serial: u64) -> Payload {
        Payload { serial, _unused: [1, 2], position: Cell::new(serial >> 1) }
    }
}

impl Drop for Payload {
    #[inline]
    fn drop(&mut self) {
        enter_in_checksum(self.serial ^ self.position.get());
    }
}

/// What a workload needs of an implementation.
pub trait Side {
    /// An object that the caller owns.
    type Root;
    /// A child, as the caller remembers it.
    type Child;

    fn create(&mut self, payload: Payload);
    fn new_root(&mut self, payload: Payload) -> Self::Root;
    /// Creates a group under `root`, and a leaf under it for each of `leaves`.
    fn add_group(
        &mut self,
        root: &Self::Root,
        group: Payload,
        leaves: impl Iterator<Item = Payload>,
    );
    /// Creates each node under `root`, or under the one of them that has this number. The pool is empty.
    fn add_tree(
        &mut self,
        root: &Self::Root,
        nodes: impl Iterator<Item = (Option<usize>, Payload)>,
    );
    fn add(&mut self, root: &Self::Root, payload: Payload) -> Self::Child;
    fn remove(&mut self, root: &Self::Root, child: Self::Child);
    /// Parents first, in the way that would let `visit` change the data.
    fn visit(&mut self, root: &Self::Root, visit: impl FnMut(&Payload));
    fn release(&mut self, root: Self::Root);
    fn frame(&mut self);
}

/// Nanoseconds per object, and the checksum.
pub fn measure(mut side: impl Side, workload: &str) -> (f64, u64) {
    let mut serial = 0;
    let nanoseconds = match workload {
        "churn" => time(400, 10_000, || churn(&mut side, &mut serial)),
        "scene" => time(200, 10_101, || scene(&mut side, &mut serial)),
        "bushy" => {
            let mut random = Random(1);
            time(100, 10_000, || bushy(&mut side, &mut serial, &mut random))
        }
        _ => {
            let root = side.new_root(Payload::new(0));
            let mut live: Vec<_> =
                (1..=5000).map(|serial| side.add(&root, Payload::new(serial))).collect();
            let (mut serial, mut random) = (5001, Random(1));
            let nanoseconds = time(2000, 100, || {
                bullets(&mut side, &root, &mut live, &mut serial, &mut random);
                if workload == "swarm" {
                    update(&mut side, &root);
                }
            });
            side.release(root);
            nanoseconds
        }
    };
    (nanoseconds, take_checksum())
}

/// A tenth as many frames again come first, to warm up.
pub fn time(frames: u32, objects: u32, mut frame: impl FnMut()) -> f64 {
    (0..frames / 10).for_each(|_| frame());
    let start = Instant::now();
    (0..frames).for_each(|_| frame());
    start.elapsed().as_secs_f64() * 1e9 / f64::from(frames) / f64::from(objects)
}

#[inline(never)]
fn churn(side: &mut impl Side, serial: &mut u64) {
    for serial in *serial..*serial + 10_000 {
        side.create(Payload::new(serial));
    }
    *serial += 10_000;
    side.frame();
}

#[inline(never)]
fn scene(side: &mut impl Side, serial: &mut u64) {
    let root = side.new_root(Payload::new(*serial));
    for group in (*serial + 1..).step_by(101).take(100) {
        side.add_group(&root, Payload::new(group), (group + 1..group + 101).map(Payload::new));
    }
    *serial += 10_101;
    side.frame();
    side.release(root);
}

#[inline(never)]
fn bullets<S: Side>(
    side: &mut S,
    root: &S::Root,
    live: &mut Vec<S::Child>,
    serial: &mut u64,
    random: &mut Random,
) {
    for serial in *serial..*serial + 100 {
        live.push(side.add(root, Payload::new(serial)));
    }
    *serial += 100;
    for _ in 0..100 {
        let victim = random.below(live.len() as u64);
        side.remove(root, live.swap_remove(victim as usize));
    }
    side.frame();
}

#[inline(never)]
fn bushy(side: &mut impl Side, serial: &mut u64, random: &mut Random) {
    let root = side.new_root(Payload::new(*serial));
    let parent = |made| (random.below(made) as usize).checked_sub(1);
    side.add_tree(&root, (1..10_000).map(parent).zip((*serial + 1..).map(Payload::new)));
    *serial += 10_000;
    side.frame();
    update(side, &root);
    side.release(root);
}

/// Each node gets its place in the walk, so that the checksum shows the order.
#[inline(never)]
fn update<S: Side>(side: &mut S, root: &S::Root) {
    let mut place = 0;
    side.visit(root, |payload| {
        place += 1;
        payload.position.set(payload.position.get() + place);
    });
}

/// Prints a result for `peers` to read.
pub fn report((nanoseconds, checksum): (f64, u64)) {
    println!("{nanoseconds} {checksum}");
}
