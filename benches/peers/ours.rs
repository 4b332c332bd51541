//! The runtime's side: plain ids, with every result checked.

use crate::game::{self, Event, Game, Spawner, TEXTURES, Thing};
use crate::workloads::{self, Payload, Side};
use poolproof_runtime::{Id, RuleSet, Runtime};

pub fn measure(workload: &str) -> (f64, u64) {
    let (rules, workload) = match workload {
        "game" => return game::measure::<Shooter>(),
        "scene-2.2" => (RuleSet::V2_2, "scene"),
        _ => (RuleSet::V3_5, workload),
    };
    workloads::measure(Runtime::new(rules), workload)
}

impl Side for Runtime<Payload> {
    type Root = Id;
    type Child = Id;

    #[inline]
    fn create(&mut self, payload: Payload) {
        Runtime::create(self, payload);
    }

    fn new_root(&mut self, payload: Payload) -> Id {
        self.alloc(payload)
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
        let child = Runtime::create(self, payload);
        self.add_child(*root, child).unwrap();
        child
    }

    #[inline]
    fn remove(&mut self, root: &Id, child: Id) {
        self.remove_child(*root, child).unwrap();
    }

    #[inline]
    fn visit(&mut self, root: &Id, mut visit: impl FnMut(&Payload)) {
        self.walk_mut(*root, |_, _, payload| visit(payload)).unwrap();
    }

    fn release(&mut self, root: Id) {
        Runtime::release(self, root).unwrap();
    }

    fn frame(&mut self) {
        Runtime::frame(self).unwrap();
    }
}

struct Shooter {
    runtime: Runtime<Thing>,
    scene: Id,
    enemy_layer: Id,
    spark_layer: Id,
    enemies: Id,
    sound: Id,
    textures: [Id; TEXTURES],
    events: Vec<(Id, Event)>,
}

impl Game for Shooter {
    fn new(spawner: &mut Spawner) -> Shooter {
        let mut runtime = Runtime::default();
        let mut alloc = |_| runtime.alloc(spawner.plain());
        let [scene, enemy_layer, spark_layer, enemies, sound] = std::array::from_fn(&mut alloc);
        let textures = std::array::from_fn(alloc);
        runtime.add_child(scene, enemy_layer).unwrap();
        runtime.add_child(scene, spark_layer).unwrap();
        let events = Vec::new();
        Shooter { runtime, scene, enemy_layer, spark_layer, enemies, sound, textures, events }
    }

    #[inline]
    fn add_enemy(&mut self, enemy: Thing, sprites: [Thing; 3], texture: usize) {
        let (runtime, sound, texture) = (&mut self.runtime, self.sound, self.textures[texture]);
        let enemy = runtime.create(enemy);
        runtime.set(enemy, "texture", texture).unwrap();
        runtime.retain(sound).unwrap();
        runtime
            .on_destroy(enemy, move |enemy, context| {
                enemy.score();
                context.release(sound);
            })
            .unwrap();
        for sprite in sprites {
            let sprite = runtime.create(sprite);
            runtime.set(sprite, "texture", texture).unwrap();
            runtime.add_child(enemy, sprite).unwrap();
        }
        runtime.add_child(self.enemy_layer, enemy).unwrap();
        runtime.insert(self.enemies, enemy).unwrap();
    }

    #[inline]
    fn add_spark(&mut self, spark: Thing) {
        let spark = self.runtime.create(spark);
        self.runtime.add_child(self.spark_layer, spark).unwrap();
    }

    #[inline]
    fn create(&mut self, temporary: Thing) {
        self.runtime.create(temporary);
    }

    fn update(&mut self) {
        let Shooter { runtime, events, .. } = self;
        runtime
            .walk_mut(self.scene, |_, node, thing| {
                if let Some(event) = thing.update() {
                    events.push((node, event));
                }
            })
            .unwrap();
        for (node, event) in events.drain(..) {
            match event {
                Event::SparkExpired => runtime.remove_from_parent(node).unwrap(),
                Event::EnemyExpired => {
                    runtime.erase(self.enemies, node).unwrap();
                    runtime.remove_from_parent(node).unwrap();
                }
                Event::NextTexture(next) => {
                    runtime.set(node, "texture", self.textures[next]).unwrap();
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
