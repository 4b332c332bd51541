//! The `Rc` peer's side of `game`.

use crate::game::{Event, Game, Spawner, TEXTURES, Thing};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

struct Node {
    thing: RefCell<Thing>,
    sound: Option<Rc<Node>>,
    texture: Cell<Option<Rc<Node>>>,
    children: RefCell<Vec<Rc<Node>>>,
}

impl Drop for Node {
    #[inline]
    fn drop(&mut self) {
        if self.sound.is_some() {
            self.thing.get_mut().score();
        }
    }
}

#[inline]
fn node(thing: Thing, sound: Option<&Rc<Node>>, texture: Option<&Rc<Node>>) -> Rc<Node> {
    Rc::new(Node {
        thing: RefCell::new(thing),
        sound: sound.cloned(),
        texture: Cell::new(texture.cloned()),
        children: RefCell::default(),
    })
}

fn walk(node: &Rc<Node>, events: &mut Vec<(Rc<Node>, Event)>) {
    if let Some(event) = node.thing.borrow_mut().update() {
        events.push((Rc::clone(node), event));
    }
    for child in node.children.borrow().iter() {
        walk(child, events);
    }
}

#[inline]
fn erase(list: &mut Vec<Rc<Node>>, node: &Rc<Node>) {
    if let Some(at) = list.iter().position(|listed| Rc::ptr_eq(listed, node)) {
        list.remove(at);
    }
}

pub struct Shooter {
    pool: Vec<Rc<Node>>,
    scene: Rc<Node>,
    enemy_layer: Rc<Node>,
    spark_layer: Rc<Node>,
    /// The container is this node's list.
    enemies: Rc<Node>,
    sound: Rc<Node>,
    textures: [Rc<Node>; TEXTURES],
    events: Vec<(Rc<Node>, Event)>,
}

impl Game for Shooter {
    fn new(spawner: &mut Spawner) -> Shooter {
        let mut alloc = |_| node(spawner.plain(), None, None);
        let [scene, enemy_layer, spark_layer, enemies, sound] = std::array::from_fn(&mut alloc);
        let textures = std::array::from_fn(alloc);
        scene.children.borrow_mut().extend([&enemy_layer, &spark_layer].map(Rc::clone));
        let (pool, events) = Default::default();
        Shooter { pool, scene, enemy_layer, spark_layer, enemies, sound, textures, events }
    }

    #[inline]
    fn add_enemy(&mut self, enemy: Thing, sprites: [Thing; 3], texture: usize) {
        let texture = Some(&self.textures[texture]);
        let enemy = node(enemy, Some(&self.sound), texture);
        self.pool.push(Rc::clone(&enemy));
        for sprite in sprites {
            let sprite = node(sprite, None, texture);
            self.pool.push(Rc::clone(&sprite));
            enemy.children.borrow_mut().push(sprite);
        }
        self.enemy_layer.children.borrow_mut().push(Rc::clone(&enemy));
        self.enemies.children.borrow_mut().push(enemy);
    }

    #[inline]
    fn add_spark(&mut self, spark: Thing) {
        let spark = node(spark, None, None);
        self.pool.push(Rc::clone(&spark));
        self.spark_layer.children.borrow_mut().push(spark);
    }

    #[inline]
    fn create(&mut self, temporary: Thing) {
        self.pool.push(node(temporary, None, None));
    }

    fn update(&mut self) {
        walk(&self.scene, &mut self.events);
        for (node, event) in self.events.drain(..) {
            match event {
                Event::SparkExpired => erase(&mut self.spark_layer.children.borrow_mut(), &node),
                Event::EnemyExpired => {
                    erase(&mut self.enemies.children.borrow_mut(), &node);
                    erase(&mut self.enemy_layer.children.borrow_mut(), &node);
                }
                Event::NextTexture(next) => node.texture.set(Some(Rc::clone(&self.textures[next]))),
            }
        }
    }

    fn aim(&self) -> u64 {
        self.enemies.children.borrow().iter().map(|enemy| enemy.thing.borrow().position()).sum()
    }

    fn frame(&mut self) {
        self.pool.clear();
    }
}
