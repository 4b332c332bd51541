//! A small game loop: sprites are spawned, attached and removed, and nothing leaks.
//!
//! `cargo run --example game_loop`

use poolproof_runtime::{Error, Id, RuleSet, Runtime};

enum Node {
    Scene { hits: u32 },
    Bullet { height: u32 },
    Trail,
}

fn fire(game: &mut Runtime<Node>, scene: Id) -> Result<(), Error> {
    // Both belong to the pool until the frame ends. Attaching them is what keeps them alive.
    let bullet = game.create(Node::Bullet { height: 0 });
    let trail = game.create(Node::Trail);
    game.add_child(bullet, trail)?;
    game.add_child(scene, bullet)?;
    game.on_destroy(bullet, move |_, context| {
        if let Ok(Node::Scene { hits }) = context.get_mut(scene) {
            *hits += 1;
        }
    })
}

fn update(game: &mut Runtime<Node>, scene: Id) -> Result<(), Error> {
    let mut walker = game.walker(scene)?;
    while let Some(bullet) = walker.next(game) {
        if let Node::Bullet { height } = &mut game[bullet] {
            *height += 1;
            if *height == 30 {
                // The scene had the only reference, so this destroys the bullet and its trail.
                game.remove_from_parent(bullet)?;
            }
        }
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut game = Runtime::new(RuleSet::V3_5);
    let scene = game.own(Node::Scene { hits: 0 });
    for frame in 1..=600 {
        fire(&mut game, scene.id())?;
        update(&mut game, scene.id())?;
        game.frame()?;
        if let (0, Node::Scene { hits }) = (frame % 200, game.get(scene.id())?) {
            println!("frame {frame}: {hits} hits, {} nodes", game.walk(scene.id())?.count());
        }
    }
    drop(scene);
    game.shutdown()?;
    assert_eq!(game.census(), []);
    println!("nothing leaked");
    Ok(())
}

#[test]
fn it_runs_without_a_fault_or_a_leak() {
    assert_eq!(main(), Ok(()));
}
