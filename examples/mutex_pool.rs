//! Holding a thread-safe pool of your own against the model: `Arc` and a `Mutex<Vec>`, under loom.
//!
//! `cargo test --example mutex_pool` checks it, and `cargo run --example mutex_pool` shows the
//! report on a version with a race.

// These must be loom's. A real crate chooses between them and std's with `#[cfg(loom)]`.
use poolproof_harness::Rule;
use poolproof_harness::threads::loom::sync::{Arc, Mutex};
use poolproof_harness::threads::{Ability, Payload, Pool, Search};

/// With `RACY`, the drain has a planted mistake.
struct MutexPool<const RACY: bool> {
    entries: Mutex<Vec<Arc<Payload>>>,
}

impl<const RACY: bool> Pool for MutexPool<RACY> {
    type Ref = Arc<Payload>;

    const ABILITIES: &[Ability] = &[Ability::SharedPool, Ability::Reentry];

    fn new(_threads: usize) -> Self {
        MutexPool { entries: Mutex::new(Vec::new()) }
    }

    fn create(&self, payload: Payload) -> Arc<Payload> {
        Arc::new(payload)
    }

    fn retain(&self, object: &Arc<Payload>) -> Result<Arc<Payload>, Rule> {
        Ok(Arc::clone(object))
    }

    fn release(&self, object: Arc<Payload>) -> Result<(), Rule> {
        drop(object);
        Ok(())
    }

    fn autorelease(&self, object: Arc<Payload>, _lane: usize) -> Result<(), Rule> {
        self.entries.lock().unwrap().push(object);
        Ok(())
    }

    fn drain(&self) -> Result<usize, Rule> {
        let taken = std::mem::take(&mut *self.entries.lock().unwrap());
        if RACY {
            // Sizes the next frame's buffer, and so loses what was autoreleased since the take.
            let buffer = Vec::with_capacity(taken.len());
            let _lost = std::mem::replace(&mut *self.entries.lock().unwrap(), buffer);
        }
        // The entries are released on return, with the lock free, so a destructor may come back.
        Ok(taken.len())
    }
}

fn main() {
    println!("{}", Search::new(&[2, 2], 100).run::<MutexPool<true>>().unwrap_err());
}

#[test]
fn the_pool_conforms() {
    poolproof_harness::threads::assert_conforms::<MutexPool<false>>(100);
}

#[test]
fn the_planted_race_is_caught() {
    let failure = Search::new(&[2, 2], 100).run::<MutexPool<true>>().unwrap_err();
    assert_eq!(failure.rule(), Some("thread.entry"), "{failure}");
}
