//! A loader thread feeds textures to a game loop: `cargo run --example loader_thread`.
//!
//! In the engine the loader's `create` goes into the main thread's pool, where a frame can drain
//! it before anyone has retained it. Here each thread has its own pools, and a texture travels as
//! a `Retained`, so it is held at every moment. The node tree never leaves the main thread.

use poolproof_runtime::sync::{Fault, PoolStack, Retained, SharedPool};
use poolproof_runtime::{RuleSet, Runtime};
use std::error::Error;
use std::sync::mpsc::{self, SyncSender, TryRecvError};
use std::thread;
use std::time::Duration;

/// Stands for memory on the graphics card, which only the main thread may free.
struct Texture {
    name: &'static str,
    pixels: Vec<u8>,
}

impl Drop for Texture {
    fn drop(&mut self) {
        println!("{}: freed {}", thread::current().name().unwrap_or("loader"), self.name);
    }
}

/// A node's data. A sprite keeps its texture alive.
struct Node {
    _texture: Option<Retained<Texture>>,
}

fn load(loaded: SyncSender<Retained<Texture>>, discard: &SharedPool<Texture>) -> Result<(), Fault> {
    let pools = PoolStack::new();
    for (name, size) in [("hero.png", 64), ("corrupt.png", 0), ("tiles.png", 256)] {
        let texture = pools.create(Texture { name, pixels: Vec::new() });
        texture.with(|texture| texture.pixels.resize(size * size, 0xff))?;
        let reference = texture.hold()?;
        // Draining first leaves `reference` the only one, so the texture cannot die on this thread.
        pools.drain()?;
        if size == 0 {
            discard.adopt(reference);
        } else if let Err(unsent) = loaded.send(reference) {
            discard.adopt(unsent.0);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let discard = SharedPool::new();
    let mut game = Runtime::new(RuleSet::V3_5);
    let scene = game.alloc(Node { _texture: None });

    thread::scope(|scope| -> Result<(), Box<dyn Error>> {
        let (sender, loaded) = mpsc::sync_channel(1);
        let loader = scope.spawn(|| load(sender, &discard));
        let mut loading = true;
        while loading {
            match loaded.try_recv() {
                Ok(texture) => {
                    let (name, bytes) = texture.handle().with(|t| (t.name, t.pixels.len()))?;
                    let sprite = game.create(Node { _texture: Some(texture) });
                    game.add_child(scene, sprite)?;
                    println!("main: showing {name}, {bytes} bytes");
                }
                Err(TryRecvError::Empty) => {}
                Err(TryRecvError::Disconnected) => loading = false,
            }
            game.frame()?;
            discard.drain()?;
            thread::sleep(Duration::from_millis(16));
        }
        Ok(loader.join().expect("the loader panicked")?)
    })?;

    println!("main: leaving a scene of {} sprites", game.children(scene)?.count());
    Ok(game.release(scene)?)
}
