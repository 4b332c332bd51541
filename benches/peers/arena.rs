//! The `indextree` peer: its arena, with a count in each node and a `Vec` for the pool.

use crate::game::{self, Event, Game, Spawner, TEXTURES, Thing};
use crate::workloads::{self, Payload, Side};
use indextree::{Arena, NodeId};

pub fn measure(workload: &str) -> (f64, u64) {
    match workload {
        "game" => game::measure::<Shooter>(),
        _ => workloads::measure(Pool::new(), workload),
    }
}

/// What an object holds besides its children.
trait Data {
    fn end(self) -> [Option<NodeId>; 2];
}

impl Data for Payload {
    fn end(self) -> [Option<NodeId>; 2] {
        [None; 2]
    }
}

struct Counted<T> {
    count: u32,
    /// Taken at its death, which comes before that of its children.
    data: Option<T>,
}

struct Pool<T> {
    arena: Arena<Counted<T>>,
    entries: Vec<NodeId>,
}

impl<T: Data> Pool<T> {
    fn new() -> Self {
        Pool { arena: Arena::new(), entries: Vec::new() }
    }

    #[inline]
    fn alloc(&mut self, data: T) -> NodeId {
        self.arena.new_node(Counted { count: 1, data: Some(data) })
    }

    #[inline]
    fn autoreleased(&mut self, data: T) -> NodeId {
        let node = self.alloc(data);
        self.entries.push(node);
        node
    }

    /// `append_value` is the arena's quick way, which needs no check for a cycle.
    #[inline]
    fn add_child(&mut self, parent: NodeId, data: T) -> NodeId {
        let child = parent.append_value(Counted { count: 2, data: Some(data) }, &mut self.arena);
        self.entries.push(child);
        child
    }

    #[inline]
    fn data(&mut self, node: NodeId) -> &mut T {
        self.arena[node].get_mut().data.as_mut().unwrap()
    }

    #[inline]
    fn retain(&mut self, node: NodeId) -> NodeId {
        self.arena[node].get_mut().count += 1;
        node
    }

    fn let_go(&mut self, node: NodeId) {
        let counted = self.arena[node].get_mut();
        counted.count -= 1;
        if counted.count > 0 {
            return;
        }
        for held in counted.data.take().unwrap().end().into_iter().flatten() {
            self.let_go(held);
        }
        while let Some(child) = self.arena[node].first_child() {
            self.detach(child);
        }
        node.remove(&mut self.arena);
    }

    #[inline]
    fn detach(&mut self, child: NodeId) {
        child.detach(&mut self.arena);
        self.let_go(child);
    }

    fn drain(&mut self) {
        let mut entries = std::mem::take(&mut self.entries);
        entries.drain(..).for_each(|entry| self.let_go(entry));
        self.entries = entries;
    }

    /// `descendants` would borrow the arena.
    #[inline]
    fn walk(&mut self, root: NodeId, mut visit: impl FnMut(NodeId, &mut T)) {
        let mut next = Some(root);
        while let Some(mut node) = next {
            visit(node, self.data(node));
            next = self.arena[node].first_child();
            while next.is_none() && node != root {
                next = self.arena[node].next_sibling();
                node = self.arena[node].parent().unwrap();
            }
        }
    }
}

impl Side for Pool<Payload> {
    type Root = NodeId;
    type Child = NodeId;

    #[inline]
    fn create(&mut self, payload: Payload) {
        self.autoreleased(payload);
    }

    fn new_root(&mut self, payload: Payload) -> NodeId {
        self.alloc(payload)
    }

    #[inline]
    fn add_group(&mut self, root: &NodeId, group: Payload, leaves: impl Iterator<Item = Payload>) {
        let group = self.add_child(*root, group);
        for leaf in leaves {
            self.add_child(group, leaf);
        }
    }

    #[inline]
    fn add_tree(&mut self, root: &NodeId, nodes: impl Iterator<Item = (Option<usize>, Payload)>) {
        for (parent, payload) in nodes {
            self.add_child(parent.map_or(*root, |parent| self.entries[parent]), payload);
        }
    }

    #[inline]
    fn add(&mut self, root: &NodeId, payload: Payload) -> NodeId {
        self.add_child(*root, payload)
    }

    #[inline]
    fn remove(&mut self, _root: &NodeId, child: NodeId) {
        self.detach(child);
    }

    #[inline]
    fn visit(&mut self, root: &NodeId, mut visit: impl FnMut(&Payload)) {
        self.walk(*root, |_, payload| visit(payload));
    }

    fn release(&mut self, root: NodeId) {
        self.let_go(root);
    }

    fn frame(&mut self) {
        self.drain();
    }
}

struct Actor {
    thing: Thing,
    sound: Option<NodeId>,
    texture: Option<NodeId>,
}

impl From<Thing> for Actor {
    fn from(thing: Thing) -> Actor {
        Actor { thing, sound: None, texture: None }
    }
}

impl Data for Actor {
    fn end(self) -> [Option<NodeId>; 2] {
        if self.sound.is_some() {
            self.thing.score();
        }
        [self.sound, self.texture]
    }
}

struct Shooter {
    pool: Pool<Actor>,
    scene: NodeId,
    enemy_layer: NodeId,
    spark_layer: NodeId,
    enemies: Vec<NodeId>,
    sound: NodeId,
    textures: [NodeId; TEXTURES],
    events: Vec<(NodeId, Event)>,
}

impl Game for Shooter {
    fn new(spawner: &mut Spawner) -> Shooter {
        let mut pool = Pool::new();
        let mut alloc = |_| pool.alloc(Actor::from(spawner.plain()));
        let [scene, enemy_layer, spark_layer, _container, sound] = std::array::from_fn(&mut alloc);
        let textures = std::array::from_fn(alloc);
        scene.append(enemy_layer, &mut pool.arena);
        scene.append(spark_layer, &mut pool.arena);
        let (enemies, events) = Default::default();
        Shooter { pool, scene, enemy_layer, spark_layer, enemies, sound, textures, events }
    }

    #[inline]
    fn add_enemy(&mut self, thing: Thing, sprites: [Thing; 3], texture: usize) {
        let (pool, texture) = (&mut self.pool, self.textures[texture]);
        let sound = Some(pool.retain(self.sound));
        let enemy = Actor { thing, sound, texture: Some(pool.retain(texture)) };
        let enemy = pool.add_child(self.enemy_layer, enemy);
        for thing in sprites {
            let sprite = Actor { thing, sound: None, texture: Some(pool.retain(texture)) };
            pool.add_child(enemy, sprite);
        }
        self.enemies.push(pool.retain(enemy));
    }

    #[inline]
    fn add_spark(&mut self, spark: Thing) {
        self.pool.add_child(self.spark_layer, spark.into());
    }

    #[inline]
    fn create(&mut self, temporary: Thing) {
        self.pool.autoreleased(temporary.into());
    }

    fn update(&mut self) {
        let Shooter { pool, events, enemies, .. } = self;
        pool.walk(self.scene, |node, actor| {
            if let Some(event) = actor.thing.update() {
                events.push((node, event));
            }
        });
        for (node, event) in events.drain(..) {
            match event {
                Event::SparkExpired => pool.detach(node),
                Event::EnemyExpired => {
                    enemies.remove(enemies.iter().position(|&listed| listed == node).unwrap());
                    pool.let_go(node);
                    pool.detach(node);
                }
                Event::NextTexture(next) => {
                    let next = pool.retain(self.textures[next]);
                    let old = pool.data(node).texture.replace(next);
                    pool.let_go(old.unwrap());
                }
            }
        }
    }

    fn aim(&self) -> u64 {
        let actor = |&enemy: &NodeId| self.pool.arena[enemy].get().data.as_ref().unwrap();
        self.enemies.iter().map(|enemy| actor(enemy).thing.position()).sum()
    }

    fn frame(&mut self) {
        self.pool.drain();
    }
}
