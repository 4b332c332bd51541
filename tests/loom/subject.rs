//! Runs a generated program on the shipped source, under loom.

use crate::primitives::failed;
use crate::program::{Call, LANES, OBJECTS, Outcome, Program, Seen};
use crate::shipped::{Fault, Lane, PoolStack, Retained, Shared, SharedPool};
use loom::thread::{self, ThreadId};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

struct World {
    objects: [Shared<Payload>; OBJECTS],
    pool: SharedPool<Payload>,
    lanes: [Lane<Payload>; LANES - 1],
    threads: Vec<Thread>,
}

#[derive(Default)]
struct Thread {
    id: Cell<Option<ThreadId>>,
    pools: RefCell<Rc<PoolStack<Payload>>>,
    retained: RefCell<Vec<Retained<Payload>>>,
    seen: RefCell<Vec<Seen>>,
}

struct Payload {
    object: usize,
    uses: usize,
    destructor: Option<Call>,
    world: Weak<World>,
}

impl Drop for Payload {
    fn drop(&mut self) {
        // No world is left once the outcome has been read.
        if let Some(world) = self.world.upgrade().filter(|_| !failed()) {
            world.this_thread().seen.borrow_mut().push(Seen::Destructor(self.object, self.uses));
            world.run(self.destructor.as_slice());
        }
    }
}

/// One execution, in whichever interleaving loom has chosen.
pub fn execute(program: &Program) -> Outcome {
    let world = Rc::new_cyclic(|world| {
        let objects = std::array::from_fn(|object| {
            let destructor = program.destructors[object];
            Shared::new(Payload { object, uses: 0, destructor, world: Weak::clone(world) })
        });
        let pool = SharedPool::new();
        let lanes = std::array::from_fn(|_| pool.lane());
        let threads = program.threads.iter().map(|_| Thread::default()).collect();
        World { objects, pool, lanes, threads }
    });
    world.threads[0].id.set(Some(thread::current().id()));
    world.run(&program.setup);
    let spawn = |index: usize| {
        let (world, calls) = (Rc::clone(&world), program.threads[index].clone());
        thread::spawn(move || {
            world.threads[index].id.set(Some(thread::current().id()));
            world.run(&calls);
        })
    };
    let others: Vec<_> = (1..program.threads.len()).map(spawn).collect();
    world.run(&program.threads[0]);
    others.into_iter().for_each(|other| other.join().unwrap());
    world.run(&[Call::DrainShared]);
    Outcome {
        seen: world.threads.iter().map(|thread| thread.seen.take()).collect(),
        counts: world.objects.each_ref().map(Shared::count),
    }
}

impl World {
    fn this_thread(&self) -> &Thread {
        let id = Some(thread::current().id());
        self.threads.iter().find(|thread| thread.id.get() == id).unwrap()
    }

    fn run(&self, calls: &[Call]) {
        let thread = self.this_thread();
        for &call in calls {
            let answer = self.call(thread, call).map_err(Fault::rule);
            thread.seen.borrow_mut().push(Seen::Answer(answer));
        }
    }

    fn call(&self, thread: &Thread, call: Call) -> Result<usize, Fault> {
        let (objects, pools) = (&self.objects, || Rc::clone(&thread.pools.borrow()));
        match call {
            Call::Retain(x) => objects[x].retain()?,
            Call::Release(x) => objects[x].release()?,
            Call::Use(x) => return objects[x].with(Payload::count_use),
            Call::Hold(x) => objects[x].hold().map(|x| thread.retained.borrow_mut().push(x))?,
            Call::LetGo => {
                let newest = thread.retained.borrow_mut().pop();
                newest.map_or(Ok(()), Retained::release)?;
            }
            Call::Autorelease(x) => pools().autorelease(&objects[x])?,
            Call::Drain => return pools().drain(),
            Call::AutoreleaseShared(x, 0) => self.pool.autorelease(&objects[x])?,
            Call::AutoreleaseShared(x, lane) => self.lanes[lane - 1].autorelease(&objects[x])?,
            Call::DrainShared => return self.pool.drain(),
            Call::Exit => drop(thread.pools.take()),
        }
        Ok(0)
    }
}

impl Payload {
    fn count_use(&mut self) -> usize {
        self.uses += 1;
        self.uses - 1
    }
}
