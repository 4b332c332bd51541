//! Runs a program on a pool, in whichever interleaving loom has chosen.

use super::last_words::say_on_panic;
use super::outcome::{Outcome, Seen};
use super::payload::{Payload, Witness, set_witness};
use super::pool::Pool;
use super::program::{Call, OBJECTS, Owner, Program};
use crate::program::Rule;
use loom::thread::{self, ThreadId};
use std::array;
use std::cell::{Cell, OnceCell, RefCell};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

pub(super) struct Execution {
    pub outcome: Outcome,
    /// An object whose destructor was not ordered after a write that came before a release.
    pub unordered: Option<usize>,
}

/// Loom sees nothing here but the pool and the writes, so nothing here orders the threads.
struct World<P: Pool> {
    /// In a program without mistakes: each reference, with its owner and its object.
    references: RefCell<Vec<(Owner, usize, P::Ref)>>,
    /// In a program with mistakes: a pointer to each object, which anyone may use.
    pointers: OnceCell<[P::Ref; OBJECTS]>,
    pool: P,
    destructors: [Option<Call>; OBJECTS],
    threads: Vec<Thread>,
    watches_writes: bool,
    unordered: Cell<Option<usize>>,
}

#[derive(Default)]
struct Thread {
    id: Cell<Option<ThreadId>>,
    seen: RefCell<Vec<Seen>>,
    /// `thread.visible`: plain memory for each object, which its destructor reads.
    writes: [loom::cell::Cell<bool>; OBJECTS],
}

pub(super) fn execute<P: Pool>(program: &Program, watches_writes: bool) -> Execution {
    // Leaked if a failure unwinds, because dropping loom's primitives then can abort.
    let world = ManuallyDrop::new(Rc::new(World::<P>::new(program, watches_writes)));
    set_witness(Some(Rc::<World<P>>::downgrade(&world)));
    world.threads[0].id.set(Some(thread::current().id()));
    world.create_objects(program);
    world.run(0, &program.setup);
    let spawn = |index: usize| {
        let (world, calls) = (Rc::clone(&world), program.threads[index].clone());
        thread::spawn(move || {
            world.threads[index].id.set(Some(thread::current().id()));
            world.run(index, &calls);
        })
    };
    let others: Vec<_> = (1..program.threads.len()).map(spawn).collect();
    world.run(0, &program.threads[0]);
    others.into_iter().for_each(|other| other.join().expect("loom passes a panic on itself"));
    world.inherit();
    world.run(0, &program.ending);
    set_witness(None);
    ManuallyDrop::into_inner(world).execution()
}

impl<P: Pool> World<P> {
    fn new(program: &Program, watches_writes: bool) -> World<P> {
        World {
            references: RefCell::default(),
            pointers: OnceCell::new(),
            pool: P::new(program.threads.len()),
            destructors: program.destructors,
            threads: program.threads.iter().map(|_| Thread::default()).collect(),
            // With mistakes, a thread that writes might own no reference.
            watches_writes: watches_writes && program.owners.is_some(),
            unordered: Cell::new(None),
        }
    }

    fn create_objects(&self, program: &Program) {
        let created = array::from_fn(|object| self.pool.create(Payload::new(object)));
        let Some(owners) = &program.owners else {
            self.pointers.get_or_init(|| created);
            return;
        };
        for (object, (first, owners)) in created.into_iter().zip(owners).enumerate() {
            for &owner in &owners[1..] {
                self.keep(owner, object, self.pool.retain(&first).expect("a first retain failed"));
            }
            self.keep(owners[0], object, first);
        }
    }

    /// Gives thread 0 what the other threads have left.
    fn inherit(&self) {
        for (owner, ..) in self.references.borrow_mut().iter_mut() {
            if let Owner::Thread(thread) = owner {
                *thread = 0;
            }
        }
    }

    fn execution(&self) -> Execution {
        let seen = self.threads.iter().map(|thread| thread.seen.take()).collect();
        let counts = self.pointers.get().map(|all| all.each_ref().map(|x| self.pool.count(x)));
        Execution { outcome: Outcome { seen, counts }, unordered: self.unordered.get() }
    }

    fn run(&self, thread: usize, calls: &[Call]) {
        calls.iter().for_each(|&call| self.record(thread, Owner::Thread(thread), call));
    }

    fn record(&self, thread: usize, owner: Owner, call: Call) {
        let answer = self.call(thread, owner, call);
        self.threads[thread].seen.borrow_mut().push(Seen::Answer(call, answer));
    }

    fn call(&self, thread: usize, owner: Owner, call: Call) -> Result<usize, Rule> {
        let pool = &self.pool;
        let give_up = |object: usize| {
            self.touch(object, || self.threads[thread].writes[object].set(true));
            self.take(owner, object)
        };
        match call {
            Call::Retain(x) => self.keep(owner, x, self.lend(owner, x, |x| pool.retain(x))?),
            Call::Release(x) => pool.release(give_up(x))?,
            Call::Use(x) => return self.lend(owner, x, |x| pool.with(x, Payload::count_use)),
            Call::Hold(x) => self.lend(owner, x, |x| pool.hold(thread, x))?,
            Call::LetGo => pool.let_go(thread)?,
            Call::AutoreleaseLocal(x) => pool.autorelease_local(thread, give_up(x))?,
            Call::DrainLocal => return pool.drain_local(thread),
            Call::Autorelease(x, lane) => pool.autorelease(give_up(x), lane)?,
            Call::Drain => return pool.drain(),
            Call::Exit => pool.exit(thread),
        }
        Ok(0)
    }

    fn take(&self, owner: Owner, object: usize) -> P::Ref {
        if let Some(pointers) = self.pointers.get() {
            return self.pool.alias(&pointers[object]);
        }
        let mut references = self.references.borrow_mut();
        let place = references.iter().position(|kept| (kept.0, kept.1) == (owner, object));
        references.remove(place.expect("a retain failed in a program without mistakes")).2
    }

    fn keep(&self, owner: Owner, object: usize, reference: P::Ref) {
        if self.pointers.get().is_none() {
            self.references.borrow_mut().push((owner, object, reference));
        }
    }

    fn lend<R>(&self, owner: Owner, object: usize, borrower: impl FnOnce(&P::Ref) -> R) -> R {
        let reference = self.take(owner, object);
        let answer = borrower(&reference);
        self.keep(owner, object, reference);
        answer
    }

    /// Touches the object's plain memory, and notes it if loom objects.
    fn touch(&self, object: usize, access: impl FnOnce()) {
        if self.watches_writes {
            let words = say_on_panic(None);
            if catch_unwind(AssertUnwindSafe(access)).is_err() {
                self.unordered.set(Some(object));
            }
            say_on_panic(words);
        }
    }
}

impl<P: Pool> Witness for World<P> {
    fn destroyed(&self, object: usize, uses: usize) {
        let id = Some(thread::current().id());
        let thread = self.threads.iter().position(|thread| thread.id.get() == id);
        let thread = thread.expect("a destructor ran on a thread that the pool started itself");
        self.threads[thread].seen.borrow_mut().push(Seen::Destructor(object, uses));
        self.touch(object, || self.threads.iter().for_each(|one| _ = one.writes[object].get()));
        if let Some(call) = self.destructors[object] {
            self.record(thread, Owner::Destructor(object), call);
        }
    }
}
