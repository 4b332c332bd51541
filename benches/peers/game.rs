//! The `game` workload: a shooter's frame, and its data. game.h mirrors this file.
//!
//! Each frame makes 100 objects. Ten are enemies, each with three sprites as children, a place in a
//! container and a destructor; enemies and sprites hold a texture in a member. Forty are sparks in
//! the tree, and twenty are temporaries. Then a walk updates every node, expired nodes are removed,
//! some enemies change their texture, every enemy in the container is read, and the pool is drained.

use crate::workloads::{Random, enter_in_checksum, take_checksum, time};

pub const TEXTURES: usize = 16;

/// What a frame needs of an implementation.
pub trait Game {
    /// A scene with a layer for enemies and one for sparks, a sound and the textures.
    fn new(spawner: &mut Spawner) -> Self;
    /// The enemy retains the sound. Its destructor scores, and releases the sound.
    fn add_enemy(&mut self, enemy: Thing, sprites: [Thing; 3], texture: usize);
    fn add_spark(&mut self, spark: Thing);
    fn create(&mut self, temporary: Thing);
    /// Walks the tree, and then acts on each [`Event`] in the order of the walk.
    fn update(&mut self);
    /// The sum of the positions of the enemies in the container.
    fn aim(&self) -> u64;
    fn frame(&mut self);
}

/// 32 bytes.
pub struct Body {
    serial: u64,
    life: u64,
    position: u64,
    velocity: u64,
}

impl Drop for Body {
    #[inline]
    fn drop(&mut self) {
        enter_in_checksum(self.serial ^ self.position);
    }
}

/// 96 bytes.
pub struct Sprite {
    body: Body,
    quad: [u64; 8],
}

/// 256 bytes.
pub struct Enemy {
    body: Body,
    state: [u64; 28],
}

/// The largest is boxed, as Clippy advises.
pub enum Thing {
    Plain(Body),
    Sprite(Sprite),
    Enemy(Box<Enemy>),
}

pub enum Event {
    SparkExpired,
    EnemyExpired,
    NextTexture(usize),
}

impl Body {
    /// Says whether its time is up.
    #[inline]
    fn advance(&mut self) -> bool {
        self.position += self.velocity;
        self.life -= 1;
        self.life == 0
    }
}

impl Thing {
    #[inline]
    pub fn update(&mut self) -> Option<Event> {
        match self {
            Thing::Plain(body) => body.advance().then_some(Event::SparkExpired),
            Thing::Sprite(sprite) => {
                sprite.body.advance();
                sprite.quad[0] = sprite.body.position;
                None
            }
            Thing::Enemy(enemy) => {
                enemy.state[0] += 1;
                if enemy.body.advance() {
                    return Some(Event::EnemyExpired);
                }
                let age = enemy.state[0] as usize;
                age.is_multiple_of(8).then_some(Event::NextTexture(age / 8 % TEXTURES))
            }
        }
    }

    #[inline]
    pub fn position(&self) -> u64 {
        match self {
            Thing::Plain(body) => body.position,
            Thing::Sprite(sprite) => sprite.body.position,
            Thing::Enemy(enemy) => enemy.body.position,
        }
    }

    /// What an enemy's destructor does first.
    #[inline]
    pub fn score(&self) {
        enter_in_checksum(self.position());
    }
}

#[derive(Default)]
pub struct Spawner {
    serial: u64,
    random: Random,
}

impl Spawner {
    #[inline]
    fn body(&mut self, life: u64) -> Body {
        self.serial += 1;
        Body { serial: self.serial, life, position: 0, velocity: self.serial % 8 }
    }

    /// Something that does not expire.
    #[inline]
    pub fn plain(&mut self) -> Thing {
        Thing::Plain(self.body(u64::MAX))
    }

    #[inline]
    fn spark(&mut self) -> Thing {
        let life = 1 + self.random.below(32);
        Thing::Plain(self.body(life))
    }

    #[inline]
    fn sprite(&mut self) -> Thing {
        Thing::Sprite(Sprite { body: self.body(u64::MAX), quad: [0; 8] })
    }

    #[inline]
    fn enemy(&mut self) -> Thing {
        let life = 1 + self.random.below(64);
        Thing::Enemy(Box::new(Enemy { body: self.body(life), state: [0; 28] }))
    }
}

#[inline(never)]
fn frame(game: &mut impl Game, spawner: &mut Spawner) {
    for texture in 0..10 {
        let enemy = spawner.enemy();
        game.add_enemy(enemy, [spawner.sprite(), spawner.sprite(), spawner.sprite()], texture);
        for _ in 0..4 {
            game.add_spark(spawner.spark());
        }
        for _ in 0..2 {
            game.create(spawner.plain());
        }
    }
    game.update();
    enter_in_checksum(game.aim());
    game.frame();
}

/// Nanoseconds for each object that is made, and the checksum.
pub fn measure<G: Game>() -> (f64, u64) {
    let mut spawner = Spawner::default();
    let mut game = G::new(&mut spawner);
    let nanoseconds = time(2000, 100, || frame(&mut game, &mut spawner));
    (nanoseconds, take_checksum())
}
