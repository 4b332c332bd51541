//! How the runtime's memory and time grow. `cargo bench --bench peers` runs this too.

use poolproof_runtime::{Id, RuleSet, Runtime};
use std::hint::black_box;
use std::time::Instant;

type Payload = [u64; 4];
const RULE_SETS: [(&str, RuleSet); 3] =
    [("2.2", RuleSet::V2_2), ("3.2", RuleSet::V3_0), ("3.17", RuleSet::V3_5)];

fn main() {
    if std::env::args().any(|arg| arg == "--bench") {
        memory();
        growth();
        held_check();
        chains();
    }
}

/// The best of three, in nanoseconds for each of `objects`.
fn best_time(objects: usize, mut run: impl FnMut()) -> f64 {
    let once = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64() * 1e9 / objects as f64
    };
    (0..3).map(once).fold(f64::MAX, f64::min)
}

/// Bytes that stay allocated, for each of a power of two of objects, so that no vector has slack.
fn memory() {
    const OBJECTS: usize = 1 << 16;
    let kept = |run: &mut dyn FnMut()| {
        allocation_counter::measure(run).bytes_current as f64 / OBJECTS as f64
    };
    for (name, rules) in RULE_SETS {
        let (mut runtime, mut ids) = (Runtime::<Payload>::new(rules), Vec::with_capacity(OBJECTS));
        let slot = kept(&mut || ids.extend((0..OBJECTS).map(|_| runtime.alloc([0; 4])))) - 32.0;
        let entry = kept(&mut || ids.iter().for_each(|&id| runtime.autorelease(id).unwrap()));
        let row = kept(&mut || ids.iter().for_each(|&id| runtime.insert(id, id).unwrap()));
        let field = kept(&mut || ids.iter().for_each(|&id| runtime.set(id, "name", id).unwrap()));
        let key = kept(&mut || ids.iter().for_each(|&id| runtime.put(id, 7, id).unwrap()));
        let mut plain = Runtime::<Payload>::new(rules);
        let owned: Vec<Id> = (0..OBJECTS).map(|_| plain.alloc([0; 4])).collect();
        let free = kept(&mut || owned.iter().for_each(|&id| plain.release(id).unwrap()));
        println!(
            "bytes {name:4}  slot {slot:.0}  pooled object {entry:.0}  container {row:.0}  free slot {free:.0}"
        );
        println!("bytes {name:4}  first field {field:.0}  first key {key:.0}");

        let mut runtime = Runtime::new(rules);
        (0..3).for_each(|_| scene_frame(&mut runtime, 10_000));
        let allocations =
            allocation_counter::measure(|| scene_frame(&mut runtime, 10_000)).count_total;
        println!("allocations {name:4}  {allocations} in a steady frame");
    }
}

/// Builds groups of 100 under a root, drains, and releases the root.
fn scene_frame(runtime: &mut Runtime<Payload>, objects: usize) {
    let root = runtime.alloc([0; 4]);
    let mut group = root;
    for serial in 0..objects {
        let node = runtime.create([serial as u64; 4]);
        runtime.add_child(if serial % 100 == 0 { root } else { group }, node).unwrap();
        group = if serial % 100 == 0 { node } else { group };
    }
    runtime.frame().unwrap();
    runtime.release(root).unwrap();
}

fn growth() {
    for (name, rules) in RULE_SETS {
        print!("ns per object {name:4}");
        for objects in [1_000, 10_000, 100_000, 1_000_000, 10_000_000] {
            let (mut runtime, frames) = (Runtime::new(rules), 10_000_000 / objects);
            let time = best_time(objects * frames, || {
                (0..frames).for_each(|_| scene_frame(&mut runtime, objects))
            });
            print!("  {objects}: {time:.1}");
        }
        println!();
    }
}

/// Makes and destroys one object while others are pending. The scan is what a debug engine adds.
fn held_check() {
    for pending in [100, 1_000, 10_000, 100_000] {
        let mut runtime = Runtime::<Payload>::default();
        let pool: Vec<usize> = (0..pending).inspect(|_| _ = runtime.create([0; 4])).collect();
        let counter = best_time(100_000, || {
            for _ in 0..100_000 {
                let id = runtime.alloc([0; 4]);
                runtime.release(black_box(id)).unwrap();
            }
        });
        let scan = best_time(1000, || {
            (0..1000).for_each(|_| assert!(!black_box(&pool).contains(&pending)))
        });
        println!("held check  {pending:6} pending  counter {counter:5.1} ns  scan {scan:8.1} ns");
    }
}

/// Which parent gets its child in each step of building a chain of this many nodes.
type Order = fn(usize) -> Vec<usize>;

fn chains() {
    let orders: [(&str, Order); 4] = [
        ("from the root", |nodes| (0..nodes - 1).collect()),
        ("from the leaf", |nodes| (0..nodes - 1).rev().collect()),
        ("from pairs", |nodes| {
            (0..nodes - 1).step_by(2).chain((1..nodes - 1).step_by(2)).collect()
        }),
        ("from halves", |nodes| {
            let mut links: Vec<usize> = (0..nodes - 1).collect();
            links.sort_by_key(|link| link.trailing_ones());
            links
        }),
    ];
    for (name, order) in orders {
        print!("ns per node, chain {name:13}");
        for nodes in [10_000, 100_000, 1_000_000] {
            let (mut runtime, links) = (Runtime::<Payload>::default(), order(nodes));
            let time = best_time(nodes, || {
                let ids: Vec<Id> = (0..nodes).map(|_| runtime.create([0; 4])).collect();
                links.iter().for_each(|&at| runtime.add_child(ids[at], ids[at + 1]).unwrap());
                runtime.frame().unwrap();
            });
            print!("  {nodes}: {time:.1}");
        }
        println!();
    }
}
