//! A small shooter, ported as the engine would have it: several node types, a texture cache, weak
//! references, z-order, an update loop that removes nodes, and a leak report.
//!
//! `cargo run --example shooter`. With `-- leak` it makes one `retain` too many, and with
//! `--features poolproof-runtime/call-sites` the report then names the line.

use poolproof_runtime::{Error, Field, Handle, Id, RuleSet, Runtime, Walker};

/// `RefPtr<Texture2D> _texture;`
const TEXTURE: Field = Field::new("texture");

/// What every node has, around what its class adds.
struct Node {
    z: i32,
    height: i32,
    class: Class,
}

enum Class {
    Cache,
    Texture,
    Scene {
        kills: u32,
    },
    Enemy {
        health: i32,
    },
    /// The target is a weak reference: it keeps nothing alive, and cannot dangle.
    Missile {
        target: Id,
        charge: i32,
    },
    Spark {
        frames_left: u32,
    },
}

impl Node {
    fn new(class: Class, z: i32, height: i32) -> Node {
        Node { z, height, class }
    }

    fn class_name(&self) -> &'static str {
        match self.class {
            Class::Cache => "Cache",
            Class::Texture => "Texture",
            Class::Scene { .. } => "Scene",
            Class::Enemy { .. } => "Enemy",
            Class::Missile { .. } => "Missile",
            Class::Spark { .. } => "Spark",
        }
    }
}

struct Game {
    nodes: Runtime<Node>,
    textures: Handle,
    walker: Walker,
}

impl Game {
    fn new() -> Game {
        let mut nodes = Runtime::new(RuleSet::V3_5);
        let textures = nodes.own(Node::new(Class::Cache, 0, 0));
        Game { nodes, textures, walker: Walker::default() }
    }

    /// `TextureCache::addImage`
    fn texture(&mut self, file: &str) -> Result<Id, Error> {
        if let Some(texture) = self.nodes.value(self.textures.id(), file)? {
            return Ok(texture);
        }
        let texture = self.nodes.create(Node::new(Class::Texture, 0, 0));
        self.nodes.put(self.textures.id(), file, texture)?;
        Ok(texture)
    }

    fn add_sprite(&mut self, scene: Id, file: &str, node: Node) -> Result<Id, Error> {
        let (texture, sprite) = (self.texture(file)?, self.nodes.create(node));
        self.nodes.set(sprite, TEXTURE, texture)?;
        self.nodes.add_child(scene, sprite)?;
        Ok(sprite)
    }

    fn spawn_enemy(&mut self, scene: Id) -> Result<(), Error> {
        let enemy = Node::new(Class::Enemy { health: 2 }, 1, 20);
        let target = self.add_sprite(scene, "enemy.png", enemy)?;
        self.nodes.on_destroy(target, move |_enemy, context| {
            // When the whole scene goes, it is dead before its children are.
            if let Ok(Node { class: Class::Scene { kills }, .. }) = context.get_mut(scene) {
                *kills += 1;
            }
        })?;
        // One more than it takes, so the last outlives its target.
        for height in [0, -3, -6] {
            let missile = Node::new(Class::Missile { target, charge: 1 }, 0, height);
            self.add_sprite(scene, "missile.png", missile)?;
        }
        Ok(())
    }

    /// Any node may remove itself or another. The walker gives only those that are still there.
    fn update(&mut self, scene: Id) -> Result<(), Error> {
        self.walker.restart(&self.nodes, scene)?;
        while let Some(node) = self.walker.next(&self.nodes) {
            match &mut self.nodes[node].class {
                Class::Spark { frames_left: 0 } => self.nodes.remove_from_parent(node)?,
                Class::Spark { frames_left } => *frames_left -= 1,
                &mut Class::Missile { target, .. } => self.fly(scene, node, target)?,
                Class::Cache | Class::Texture | Class::Scene { .. } | Class::Enemy { .. } => {}
            }
        }
        self.nodes.sort_children_by_key(scene, |node| node.z)
    }

    fn fly(&mut self, scene: Id, missile_id: Id, target_id: Id) -> Result<(), Error> {
        let Some([missile, target]) = self.nodes.get_disjoint_mut([missile_id, target_id]) else {
            // The target is dead.
            return self.nodes.remove_from_parent(missile_id);
        };
        missile.height += 1;
        if let (Class::Missile { charge, .. }, Class::Enemy { health }) =
            (&missile.class, &mut target.class)
            && missile.height >= target.height
        {
            *health -= charge;
            if *health <= 0 {
                let spark = Node::new(Class::Spark { frames_left: 5 }, 2, target.height);
                self.add_sprite(scene, "spark.png", spark)?;
                self.nodes.remove_from_parent(target_id)?;
            }
            self.nodes.remove_from_parent(missile_id)?;
        }
        Ok(())
    }

    /// A touch goes to the sprite that is drawn last.
    fn topmost(&self, scene: Id) -> Result<Option<&Node>, Error> {
        Ok(self.nodes.children(scene)?.next_back().map(|sprite| &self.nodes[sprite]))
    }
}

fn play(leaks: bool) -> Result<Vec<String>, Box<dyn std::error::Error>> {
    let (mut game, mut log) = (Game::new(), Vec::new());
    let scene = game.nodes.alloc(Node::new(Class::Scene { kills: 0 }, 0, 0));
    for frame in 0..95 {
        if frame % 10 == 0 {
            game.spawn_enemy(scene)?;
        }
        game.update(scene)?;
        game.nodes.frame()?;
    }
    if let (Class::Scene { kills }, Some(top)) = (&game.nodes[scene].class, game.topmost(scene)?) {
        let sprites = game.nodes.child_count(scene)?;
        log.push(format!("{kills} kills, {sprites} sprites, {} on top", top.class_name()));
    }
    if leaks {
        game.nodes.retain(scene)?;
    }

    // Fields are released with their owners, so the purge finds the scene's textures unused.
    game.nodes.release(scene)?;
    game.nodes.purge_unused_keys(game.textures.id())?;
    log.push(format!("{} textures are cached", game.nodes.entries(game.textures.id())?.count()));

    let Game { mut nodes, textures, .. } = game;
    drop(textures);
    nodes.shutdown()?;
    let report = nodes.leak_report(Node::class_name);
    if report.is_empty() { Ok(log) } else { Err(report.into()) }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let log = play(std::env::args().any(|argument| argument == "leak"))?;
    println!("{}\nnothing leaked", log.join("\n"));
    Ok(())
}

#[test]
fn it_plays_and_purges_its_textures() {
    assert_eq!(play(false).unwrap(), ["8 kills, 9 sprites, Spark on top", "0 textures are cached"]);
}

#[test]
fn one_retain_too_many_is_one_root() {
    let report = play(true).unwrap_err().to_string();
    assert!(report.matches("root:").count() == 1 && report.contains("root: Scene"), "{report}");
}
