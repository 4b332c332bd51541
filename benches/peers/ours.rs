//! The runtime's side: plain ids, with every result checked.

use crate::game::{self, Event, Game, Spawner, TEXTURES, Thing};
use crate::workloads::{self, Payload, Side};
use poolproof_runtime::{Field, Id, RuleSet, Runtime, Walker};

const TEXTURE: Field = Field::new("texture");

/// With `FUSED`, `create_child` takes the place of `create` and `add_child`.
pub fn measure<const FUSED: bool>(workload: &str) -> (f64, u64) {
    let (rules, workload) = match workload {
        "game" => return game::measure::<Shooter<FUSED, false>>(),
        "game-walker" => return game::measure::<Shooter<FUSED, true>>(),
        "scene-2.2" => (RuleSet::V2_2, "scene"),
        _ => (RuleSet::V3_5, workload),
    };
    workloads::measure(Ours::<FUSED>(Runtime::new(rules)), workload)
}

#[inline(always)]
fn add<const FUSED: bool, T>(runtime: &mut Runtime<T>, parent: Id, data: T) -> Id {
    if FUSED {
        return runtime.create_child(parent, data).unwrap();
    }
    let child = runtime.create(data);
    runtime.add_child(parent, child).unwrap();
    child
}

struct Ours<const FUSED: bool>(Runtime<Payload>);

impl<const FUSED: bool> Side for Ours<FUSED> {
    type Root = Id;
    type Child = Id;

    #[inline]
    fn create(&mut self, payload: Payload) {
        self.0.create(payload);
    }

    fn new_root(&mut self, payload: Payload) -> Id {
        self.0.alloc(payload)
    }

    #[inline]
    fn add_group(&mut self, root: &Id, group: Payload, leaves: impl Iterator<Item = Payload>) {
        let group = self.add(root, group);
        for leaf in leaves {
            self.add(&group, leaf);
        }
    }

    #[inline]
    fn add_tree(&mut self, root: &Id, nodes: impl Iterator<Item = (Option<usize>, Payload)>) {
        let mut made = Vec::with_capacity(nodes.size_hint().0);
        for (parent, payload) in nodes {
            let child = self.add(parent.map_or(root, |parent| &made[parent]), payload);
            made.push(child);
        }
    }

    #[inline(always)]
    fn add(&mut self, root: &Id, payload: Payload) -> Id {
        add::<FUSED, _>(&mut self.0, *root, payload)
    }

    #[inline]
    fn remove(&mut self, root: &Id, child: Id) {
        self.0.remove_child(*root, child).unwrap();
    }

    #[inline]
    fn visit(&mut self, root: &Id, mut visit: impl FnMut(&Payload)) {
        self.0.walk_mut(*root, |_, _, payload| visit(payload)).unwrap();
    }

    fn release(&mut self, root: Id) {
        self.0.release(root).unwrap();
    }

    fn frame(&mut self) {
        self.0.frame().unwrap();
    }
}

/// With `WALKER`, a `Walker` takes the place of `walk_mut`.
struct Shooter<const FUSED: bool, const WALKER: bool> {
    runtime: Runtime<Thing>,
    scene: Id,
    enemy_layer: Id,
    spark_layer: Id,
    enemies: Id,
    sound: Id,
    textures: [Id; TEXTURES],
    events: Vec<(Id, Event)>,
    walker: Walker,
}

impl<const FUSED: bool, const WALKER: bool> Game for Shooter<FUSED, WALKER> {
    fn new(spawner: &mut Spawner) -> Self {
        let mut runtime = Runtime::default();
        let mut alloc = |_| runtime.alloc(spawner.plain());
        let [scene, enemy_layer, spark_layer, enemies, sound] = std::array::from_fn(&mut alloc);
        let textures = std::array::from_fn(alloc);
        runtime.add_child(scene, enemy_layer).unwrap();
        runtime.add_child(scene, spark_layer).unwrap();
        let (events, walker) = Default::default();
        Shooter {
            runtime,
            scene,
            enemy_layer,
            spark_layer,
            enemies,
            sound,
            textures,
            events,
            walker,
        }
    }

    #[inline]
    fn add_enemy(&mut self, enemy: Thing, sprites: [Thing; 3], texture: usize) {
        let (runtime, sound, texture) = (&mut self.runtime, self.sound, self.textures[texture]);
        let enemy = runtime.create(enemy);
        runtime.set(enemy, TEXTURE, texture).unwrap();
        runtime.retain(sound).unwrap();
        runtime
            .on_destroy(enemy, move |enemy, context| {
                enemy.score();
                context.release(sound);
            })
            .unwrap();
        for sprite in sprites {
            let sprite = add::<FUSED, _>(runtime, enemy, sprite);
            runtime.set(sprite, TEXTURE, texture).unwrap();
        }
        runtime.add_child(self.enemy_layer, enemy).unwrap();
        runtime.insert(self.enemies, enemy).unwrap();
    }

    #[inline]
    fn add_spark(&mut self, spark: Thing) {
        add::<FUSED, _>(&mut self.runtime, self.spark_layer, spark);
    }

    #[inline]
    fn create(&mut self, temporary: Thing) {
        self.runtime.create(temporary);
    }

    fn update(&mut self) {
        let Shooter { runtime, events, walker, .. } = self;
        let mut update = |node, thing: &mut Thing| {
            if let Some(event) = thing.update() {
                events.push((node, event));
            }
        };
        if WALKER {
            walker.restart(runtime, self.scene).unwrap();
            while let Some(node) = walker.next(runtime) {
                update(node, &mut runtime[node]);
            }
        } else {
            runtime.walk_mut(self.scene, |_, node, thing| update(node, thing)).unwrap();
        }
        for (node, event) in events.drain(..) {
            match event {
                Event::SparkExpired => runtime.remove_from_parent(node).unwrap(),
                Event::EnemyExpired => {
                    runtime.erase(self.enemies, node).unwrap();
                    runtime.remove_from_parent(node).unwrap();
                }
                Event::NextTexture(next) => {
                    runtime.set(node, TEXTURE, self.textures[next]).unwrap();
                }
            }
        }
    }

    fn aim(&self) -> u64 {
        self.runtime.items(self.enemies).unwrap().map(|enemy| self.runtime[enemy].position()).sum()
    }

    fn frame(&mut self) {
        self.runtime.frame().unwrap();
    }
}
