//! Single calls of the runtime, and trees of several shapes, in nanoseconds for each call or element.

use poolproof_runtime::{Field, Id, Runtime, Walker};
use std::hint::black_box;
use std::time::Instant;

const N: usize = 10_000;
const ROUNDS: usize = 25;
const TEXTURE: Field = Field::new("texture");

type Game = Runtime<[u64; 4]>;

/// A layer with `N` children, which its container, and a map under text keys, hold too.
struct Scene {
    game: Game,
    layer: Id,
    nodes: Vec<Id>,
    keys: Vec<String>,
}

fn scattered(number: usize) -> usize {
    (number.wrapping_mul(0x9E37_79B9) >> 7) % N
}

fn tree(game: &mut Game, parent_of: impl Fn(usize) -> usize) -> Vec<Id> {
    let mut nodes = Vec::with_capacity(N + 1);
    nodes.push(game.alloc([0; 4]));
    for number in 1..=N {
        let node = game.create([scattered(number) as u64, number as u64, 0, 0]);
        game.add_child(nodes[parent_of(number)], node).unwrap();
        nodes.push(node);
    }
    game.frame().unwrap();
    nodes
}

impl Scene {
    fn new() -> Scene {
        let mut game = Game::default();
        let mut nodes = tree(&mut game, |_| 0);
        let keys = (0..N).map(|number| format!("sprites/hero{number}.png")).collect();
        Scene { game, layer: nodes.remove(0), nodes, keys }
    }

    fn each(&mut self, mut call: impl FnMut(&mut Game, Id, Id, &str)) {
        for (&node, key) in self.nodes.iter().zip(&self.keys) {
            call(&mut self.game, self.layer, black_box(node), key);
        }
    }

    fn fill_container(&mut self) {
        self.each(|game, layer, node, _| game.insert(layer, node).unwrap());
    }

    fn fill_map(&mut self) {
        self.each(|game, layer, node, key| game.put(layer, key, node).unwrap());
    }

    fn clear(&mut self) {
        self.game.remove_children(self.layer).unwrap();
    }

    fn sort_by(&mut self, part: usize) {
        self.game.sort_children_by_key(self.layer, |data| data[part]).unwrap();
    }
}

fn report(name: &str, mut round: impl FnMut() -> f64) {
    let best = (0..ROUNDS).map(|_| round()).fold(f64::MAX, f64::min);
    println!("call {name:36} {:9.2} ns", best / N as f64);
}

fn nanoseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e9
}

/// `work` does something `N` times, or to `N` elements.
fn time(name: &str, prepare: impl Fn(&mut Scene), work: impl Fn(&mut Scene)) {
    report(name, || {
        let mut scene = Scene::new();
        prepare(&mut scene);
        nanoseconds(|| work(&mut scene))
    });
}

fn time_each(name: &str, prepare: impl Fn(&mut Scene), call: impl Fn(&mut Game, Id, Id, &str)) {
    time(name, prepare, |scene| scene.each(&call));
}

pub fn run() {
    counts();
    order();
    members();
    containers();
    shapes();
}

fn counts() {
    time_each(
        "retain and release",
        |_| {},
        |game, _, node, _| {
            game.retain(node).unwrap();
            game.release(black_box(node)).unwrap();
        },
    );
    time_each(
        "alloc and release",
        |_| {},
        |game, _, _, _| {
            let node = game.alloc([0; 4]);
            game.release(black_box(node)).unwrap();
        },
    );
    time_each("get of a dead id", Scene::clear, |game, _, node, _| {
        _ = black_box(game.get(node).ok())
    });
    time(
        "handle: clone, drop and drain",
        |_| {},
        |scene| {
            let handle = scene.game.hold(scene.layer).unwrap();
            (0..N).for_each(|_| drop(black_box(handle.clone())));
            scene.game.frame().unwrap();
        },
    );
    time(
        "handle: hold, drop and drain",
        |_| {},
        |scene| {
            scene.each(|game, _, node, _| drop(black_box(game.hold(node).unwrap())));
            scene.game.frame().unwrap();
        },
    );
    time_each("scope with one object", |_| {}, |game, _, _, _| _ = game.scope().create([0; 4]));
    time(
        "on_destroy and death",
        |_| {},
        |scene| {
            scene.each(|game, _, node, _| game.on_destroy(node, |data, _| data[0] += 1).unwrap());
            scene.clear();
        },
    );
    time("iter", |_| {}, |scene| _ = black_box(scene.game.iter().map(|it| it.1[0]).sum::<u64>()));
    time(
        "iter_mut in a for loop",
        |_| {},
        |scene| {
            for (_, data) in scene.game.iter_mut() {
                data[2] += data[0];
            }
        },
    );
    time_each("iter, with 1 left of 10,000", Scene::clear, |game, _, _, _| {
        _ = black_box(game.iter().count())
    });
}

fn order() {
    time_each(
        "child_count",
        |_| {},
        |game, layer, _, _| _ = black_box(game.child_count(black_box(layer))),
    );
    time(
        "children",
        |_| {},
        |scene| scene.game.children(scene.layer).unwrap().for_each(|it| _ = black_box(it)),
    );
    time(
        "place_before",
        |_| {},
        |Scene { game, nodes, .. }| {
            (0..N).for_each(|at| _ = game.place_before(nodes[at], nodes[scattered(at)]).unwrap());
        },
    );
    time("sort: in order", |_| {}, |scene| scene.sort_by(1));
    time(
        "sort: one out of order",
        |scene| scene.game[scene.nodes[N - 1]][1] = 0,
        |scene| scene.sort_by(1),
    );
    time("sort: shuffled", |_| {}, |scene| scene.sort_by(0));
    report("walker: 10,000 deep, as trees die", || {
        let mut game = Game::default();
        let root = tree(&mut game, |number| number - 1)[0];
        let mut walker = game.walker(root).unwrap();
        nanoseconds(|| {
            while walker.next(&game).is_some() {
                let [parent, child] = [(); 2].map(|()| game.create([0; 4]));
                game.add_child(parent, child).unwrap();
                game.frame().unwrap();
            }
        })
    });
}

fn members() {
    let set = |scene: &mut Scene| {
        scene.each(|game, layer, node, _| game.set(node, TEXTURE, layer).unwrap())
    };
    time("set: a first field", |_| {}, set);
    time_each("set: a second field", set, |game, layer, node, _| {
        game.set(node, "sound", layer).unwrap()
    });
    time_each("set: the old value dies", set, |game, _, node, _| {
        let value = game.alloc([0; 4]);
        game.set(node, TEXTURE, value).unwrap();
        game.release(value).unwrap();
        game.set(node, TEXTURE, None).unwrap();
    });
    time_each("field", set, |game, _, node, _| _ = black_box(game.field(node, TEXTURE).unwrap()));
    time("put: a new key", |_| {}, Scene::fill_map);
    time_each("put: an old key", Scene::fill_map, |game, layer, _, key| {
        game.put(layer, key, layer).unwrap()
    });
    time_each("value", Scene::fill_map, |game, layer, _, key| {
        _ = black_box(game.value(layer, key).unwrap())
    });
    time_each("erase_key", Scene::fill_map, |game, layer, _, key| {
        game.erase_key(layer, key).unwrap()
    });
    let purge = |scene: &mut Scene| scene.game.purge_unused_keys(scene.layer).unwrap();
    time("purge_unused_keys: all in use", Scene::fill_map, purge);
    time("purge_unused_keys: none in use", |scene| _ = (scene.fill_map(), scene.clear()), purge);
}

fn containers() {
    time("insert", |_| {}, Scene::fill_container);
    time_each("erase: first to last", Scene::fill_container, |game, layer, node, _| {
        game.erase(layer, node).unwrap()
    });
    time("erase: in any order", Scene::fill_container, |Scene { game, layer, nodes, .. }| {
        (0..N).for_each(|at| game.erase(*layer, nodes[at * 7919 % N]).unwrap());
    });
    time(
        "erase, and then purge_unused",
        Scene::fill_container,
        |Scene { game, layer, nodes, .. }| {
            for at in 0..N {
                game.erase(*layer, nodes[at * 7919 % N]).unwrap();
                game.purge_unused(*layer).unwrap();
            }
        },
    );
}

fn shapes() {
    /// From a node's number and a random one.
    type ParentOf = fn(usize, usize) -> usize;
    let shapes: [(&str, ParentOf); 5] = [
        ("wide", |_, _| 0),
        ("chain", |number, _| number - 1),
        ("binary", |number, _| (number - 1) / 2),
        ("fan-out 8", |number, _| (number - 1) / 8),
        ("random", |number, random| random % number),
    ];
    for (shape, parent_of) in shapes {
        let (mut game, mut walker) = (Game::default(), Walker::default());
        // Each round has another random tree, or the processor would learn it.
        let mut round = |seed| {
            let parent_of = |number| parent_of(number, scattered(number + seed * N));
            let mut root = None;
            let build = nanoseconds(|| root = Some(tree(&mut game, parent_of)[0]));
            let root = root.unwrap();
            let mut walk_mut =
                || nanoseconds(|| game.walk_mut(root, |_, _, data| data[2] += 1).unwrap());
            let [first, .., again] = [(); 8].map(|()| walk_mut());
            let walk = nanoseconds(|| game.walk(root).unwrap().for_each(|it| _ = black_box(it)));
            let [walker_first, .., walker_again] = [(); 8].map(|()| {
                nanoseconds(|| {
                    walker.restart(&game, root).unwrap();
                    while let Some(node) = walker.next(&game) {
                        game[node][2] += 1;
                    }
                })
            });
            let destroy = nanoseconds(|| game.release(root).unwrap());
            [build, first, again, walk, walker_first, walker_again, destroy]
        };
        let rounds: Vec<_> = (0..ROUNDS).map(&mut round).collect();
        let names =
            ["build", "first walk_mut", "walk_mut", "walk", "first walker", "walker", "destroy"];
        for (at, name) in names.iter().enumerate() {
            let mut times = rounds.iter().map(|round| round[at]);
            report(&format!("{shape}: {name}"), || times.next().unwrap());
        }
    }
}
