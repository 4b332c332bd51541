//! The `sync` API, one call at a time. The races are in the root package's loom tests.

use poolproof_runtime::sync::{Fault, Lane, PoolStack, Retained, Shared, SharedPool};
use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// A payload whose destructor is a closure.
struct Probe(Option<Box<dyn FnOnce()>>);

impl Drop for Probe {
    fn drop(&mut self) {
        self.0.take().unwrap()();
    }
}

#[derive(Clone, Default)]
struct Log(Rc<RefCell<String>>);

impl Log {
    fn probe(&self, name: char) -> Probe {
        self.probe_then(name, || {})
    }

    fn probe_then(&self, name: char, action: impl FnOnce() + 'static) -> Probe {
        let log = self.clone();
        Probe(Some(Box::new(move || {
            log.0.borrow_mut().push(name);
            action();
        })))
    }

    /// A payload whose destructor panics with its name.
    fn bomb(&self, name: char) -> Probe {
        self.probe_then(name, move || resume_unwind(Box::new(name)))
    }

    /// The names of those destroyed since the last call, in order.
    fn take(&self) -> String {
        self.0.take()
    }
}

fn panic_of<R>(action: impl FnOnce() -> R) -> Option<char> {
    catch_unwind(AssertUnwindSafe(action)).err().map(|panic| *panic.downcast().unwrap())
}

#[test]
fn the_last_release_destroys() {
    let log = Log::default();
    let a = Shared::new(log.probe('a'));
    assert_eq!((a.retain(), a.clone().count()), (Ok(()), 2));
    assert_eq!((a.release(), a.count(), log.take()), (Ok(()), 1, "".into()));
    assert_eq!((a.release(), a.count(), log.take()), (Ok(()), 0, "a".into()));
}

#[test]
fn every_call_on_a_dead_object_is_a_fault() {
    let (a, pools, pool) = (Shared::new(()), PoolStack::new(), SharedPool::new());
    a.release().unwrap();
    let on_object = [a.retain(), a.release(), a.hold().map(drop), a.with(|()| ())];
    let on_pools = [pools.autorelease(&a), pool.autorelease(&a), pool.lane().autorelease(&a)];
    assert_eq!((on_object, on_pools), ([Err(Fault::Dead); 4], [Err(Fault::Dead); 3]));
    assert_eq!((a.count(), pools.drain(), pool.drain()), (0, Ok(0), Ok(0)));
}

#[test]
fn a_holder_keeps_its_object_alive() {
    let log = Log::default();
    let a = Shared::new(log.probe('a'));
    let (first, second) = (a.hold().unwrap(), a.hold().unwrap());
    assert_eq!((a.count(), first.handle()), (3, &a));
    assert_eq!([(); 3].map(|()| a.release()), [Ok(()), Ok(()), Err(Fault::Held)]);
    assert_eq!((first.release(), a.count(), log.take()), (Err(Fault::Held), 1, "".into()));
    drop(second);
    assert_eq!((a.count(), log.take()), (0, "a".into()));
}

#[test]
fn an_object_without_a_handle_is_destroyed() {
    let (log, pools) = (Log::default(), PoolStack::new());
    Shared::new(log.probe('a')).retain().unwrap();
    pools.create(log.probe('b')).retain().unwrap();
    assert_eq!(log.take(), "a");
    assert_eq!((pools.drain(), log.take()), (Ok(1), "b".into()));
}

#[test]
fn a_release_during_a_use_destroys_when_the_use_ends() {
    let (log, own_handle) = (Log::default(), Rc::new(RefCell::new(None::<Shared<Probe>>)));
    let seen = Rc::clone(&own_handle);
    let use_itself = move || assert_eq!(seen.take().unwrap().with(|_| ()), Err(Fault::Dead));
    let a = Shared::new(log.probe_then('a', use_itself));
    own_handle.replace(Some(a.clone()));
    let inside = a.with(|_| (a.release(), a.retain(), log.take()));
    assert_eq!((inside, log.take()), (Ok((Ok(()), Err(Fault::Dead), "".into())), "a".into()));
}

#[test]
fn pools_nest_and_drain_oldest_first() {
    let (log, pools) = (Log::default(), PoolStack::default());
    let _handles = ['a', 'b'].map(|name| pools.create(log.probe(name)));
    pools.push();
    let c = Shared::new(log.probe('c'));
    pools.autorelease(&c).unwrap();
    assert_eq!((pools.drain(), log.take()), (Ok(1), "c".into()));
    let _d = pools.adopt(Retained::new(log.probe('d')));
    assert_eq!((pools.pop(), log.take()), (Ok(1), "d".into()));
    assert_eq!((pools.pop(), log.take()), (Err(Fault::Underflow), "".into()));
    assert_eq!((pools.drain(), log.take()), (Ok(2), "ab".into()));
}

#[test]
fn a_dropped_stack_drains_innermost_first() {
    let (log, pools) = (Log::default(), PoolStack::new());
    let _handles = [['a', 'b'], ['c', 'd'], ['e', 'f']].map(|names| {
        let handles = names.map(|name| pools.create(log.probe(name)));
        pools.push();
        handles
    });
    drop(pools);
    assert_eq!(log.take(), "efcdab");
}

#[test]
fn what_a_destructor_gives_its_stack_is_never_lost() {
    let (log, pools) = (Log::default(), Rc::new(PoolStack::new()));
    let creating = |name, next| {
        let pools = Rc::clone(&pools);
        log.probe_then(name, move || drop(pools.create(next)))
    };
    pools.push();
    pools.create(creating('a', creating('b', log.probe('c'))));
    assert_eq!((pools.drain(), log.take()), (Ok(1), "a".into()));
    assert_eq!((pools.pop(), log.take()), (Ok(1), "b".into()));
    assert_eq!((pools.drain(), log.take()), (Ok(1), "c".into()));
}

#[test]
fn a_destructor_may_drain_its_stack() {
    let (log, pools) = (Log::default(), Rc::new(PoolStack::new()));
    let (same, b) = (Rc::clone(&pools), log.probe('b'));
    pools.create(log.probe_then('a', move || {
        same.create(b);
        assert_eq!(same.drain(), Ok(1));
    }));
    pools.create(log.probe('c'));
    assert_eq!((pools.drain(), log.take()), (Ok(2), "abc".into()));
}

#[test]
fn a_drain_reports_an_over_release_and_goes_on() {
    let (log, pools) = (Log::default(), PoolStack::new());
    let [a, _b] = ['a', 'b'].map(|name| pools.create(log.probe(name)));
    pools.autorelease(&a).unwrap();
    assert_eq!((pools.drain(), log.take()), (Err(Fault::Held), "ba".into()));
}

#[test]
fn a_shared_pool_drains_lane_by_lane() {
    let (log, pool) = (Log::default(), SharedPool::default());
    let lanes = [pool.lane(), pool.lane()];
    // Later rounds reuse the buffers of earlier ones.
    for _ in 0..3 {
        lanes[1].adopt(Retained::new(log.probe('d')));
        lanes[0].adopt(Retained::new(log.probe('b')));
        lanes[0].clone().autorelease(&Shared::new(log.probe('c'))).unwrap();
        pool.adopt(Retained::new(log.probe('a')));
        assert_eq!((log.take(), pool.drain(), log.take()), ("".into(), Ok(4), "abcd".into()));
    }
}

#[test]
fn a_dropped_lane_is_drained_and_then_forgotten() {
    let pool = SharedPool::new();
    pool.lane().adopt(Retained::new(()));
    let lanes = "SharedPool { lanes: [Lane { entries: 0 }, Lane { entries: 1 }] }";
    assert_eq!((format!("{pool:?}"), pool.drain()), (lanes.into(), Ok(1)));
    assert_eq!(format!("{pool:?}"), "SharedPool { lanes: [Lane { entries: 0 }] }");
}

#[test]
fn a_dropped_shared_pool_drains_and_its_lanes_release_at_once() {
    let (log, pool) = (Log::default(), SharedPool::new());
    let lane = pool.lane();
    let adopting = |name, next| {
        let lane = lane.clone();
        log.probe_then(name, move || lane.adopt(Retained::new(next)))
    };
    lane.adopt(Retained::new(adopting('a', log.probe('b'))));
    drop(pool);
    assert_eq!(log.take(), "ab");
    lane.adopt(Retained::new(adopting('c', log.probe('d'))));
    assert_eq!(log.take(), "cd");
}

#[test]
fn a_closed_lane_nests_64_releases_and_then_takes_turns() {
    let (log, lane) = (Log::default(), SharedPool::new().lane());
    let link = |next, _| {
        let (lane, end) = (lane.clone(), log.probe(')'));
        log.probe_then('(', move || {
            lane.adopt(Retained::new(next));
            drop(end);
        })
    };
    // Twice, for the first chain must leave no depth behind.
    for _ in 0..2 {
        lane.adopt(Retained::new((0..66).fold(log.probe('.'), link)));
        assert_eq!(log.take(), "(".repeat(63) + "()()()." + &")".repeat(63));
    }
}

#[test]
fn a_panic_in_a_closed_lane_strands_no_waiting_entry() {
    let (log, lane) = (Log::default(), SharedPool::new().lane());
    let link = |next, _| {
        let lane = lane.clone();
        log.probe_then('a', move || {
            lane.adopt(Retained::new(next));
            resume_unwind(Box::new('!'));
        })
    };
    let chain = Retained::new((0..100).fold(log.probe('.'), link));
    assert_eq!((panic_of(|| lane.adopt(chain)), log.take()), (Some('!'), "a".repeat(100) + "."));
    lane.adopt(Retained::new(log.probe('b')));
    assert_eq!(log.take(), "b");
}

const LINKS: usize = 1_000_000;

/// A link of a chain that is built as docs/threads.md advises.
struct Link {
    next: Option<Retained<Link>>,
    lane: Lane<Link>,
    destroyed: Arc<AtomicUsize>,
}

impl Drop for Link {
    fn drop(&mut self) {
        self.destroyed.fetch_add(1, Relaxed);
        if let Some(next) = self.next.take() {
            self.lane.adopt(next);
        }
    }
}

/// Asserts that `end`, on a stack of 2 MB, destroys a whole chain whose links take turns at `lanes`.
fn assert_chain_ends(lanes: usize, end: fn(SharedPool<Link>, Retained<Link>)) {
    let (pool, destroyed) = (SharedPool::new(), Arc::<AtomicUsize>::default());
    let lanes: Vec<_> = (0..lanes).map(|_| pool.lane()).collect();
    let link = |next, lane| Some(Retained::new(Link { next, lane, destroyed: destroyed.clone() }));
    let head = lanes.into_iter().cycle().take(LINKS).fold(None, link).unwrap();
    let thread = thread::Builder::new().stack_size(2 << 20).spawn(move || end(pool, head));
    thread.unwrap().join().unwrap();
    assert_eq!(destroyed.load(Relaxed), LINKS);
}

#[test]
fn a_long_chain_ends_by_drains() {
    assert_chain_ends(1, |pool, head| {
        pool.adopt(head);
        (0..LINKS).for_each(|_| assert_eq!(pool.drain(), Ok(1)));
        assert_eq!(pool.drain(), Ok(0));
    });
}

#[test]
fn a_long_chain_ends_when_its_pool_is_dropped() {
    assert_chain_ends(1, |pool, head| pool.adopt(head));
}

#[test]
fn a_long_chain_ends_through_many_lanes() {
    assert_chain_ends(LINKS / 10, |pool, head| pool.lane().adopt(head));
}

#[test]
fn a_long_chain_ends_after_its_pool_was_dropped() {
    assert_chain_ends(1, |pool, head| drop((pool, head)));
}

#[test]
fn a_long_chain_ends_when_a_panic_drops_a_pool_stack() {
    assert_chain_ends(1, |pool, head| {
        let thread_body = || {
            let pools = PoolStack::new();
            pools.adopt(head);
            drop(pool);
            resume_unwind(Box::new('!'))
        };
        assert_eq!(panic_of(thread_body), Some('!'));
    });
}

#[test]
fn a_long_chain_ends_with_a_threads_locals() {
    thread_local!(static POOLS: PoolStack<Link> = PoolStack::new());
    assert_chain_ends(1, |_, head| POOLS.with(|pools| drop(pools.adopt(head))));
}

#[test]
fn panicking_destructors_poison_nothing() {
    let (log, pools, pool) = (Log::default(), PoolStack::new(), SharedPool::new());
    let stack: (&dyn Fn(&_) -> _, &dyn Fn() -> _) = (&|x| pools.autorelease(x), &|| pools.drain());
    for (autorelease, drain) in [stack, (&|x| pool.autorelease(x), &|| pool.drain())] {
        let objects = [log.bomb('a'), log.bomb('b'), log.probe('c')].map(Shared::new);
        objects.iter().for_each(|object| autorelease(object).unwrap());
        assert_eq!((panic_of(drain), log.take()), (Some('a'), "abc".into()));
        assert_eq!(objects[0].with(|_| ()), Err(Fault::Dead));
        autorelease(&Shared::new(log.probe('d'))).unwrap();
        assert_eq!((drain(), log.take()), (Ok(1), "d".into()));
    }
}

#[test]
fn a_panicking_use_poisons_nothing() {
    let log = Log::default();
    let a = Shared::new(log.probe('a'));
    assert_eq!(panic_of(|| a.with(|_| resume_unwind(Box::new('!')))), Some('!'));
    assert_eq!((a.with(|_| 7), a.release(), log.take()), (Ok(7), Ok(()), "a".into()));
}

#[test]
fn a_panicking_thread_still_drains_its_pools() {
    let log = Log::default();
    let thread_body = || {
        let (pools, pool) = (PoolStack::new(), SharedPool::new());
        pools.create(log.bomb('c'));
        pools.create(log.probe('d'));
        pool.adopt(Retained::new(log.bomb('a')));
        pool.adopt(Retained::new(log.probe('b')));
        resume_unwind(Box::new('!'))
    };
    assert_eq!((panic_of(thread_body), log.take()), (Some('!'), "abcd".into()));
}

#[test]
fn handles_are_equal_when_they_name_one_object() {
    let a = Shared::new(1);
    assert_eq!(a, a.clone());
    assert_ne!(a, Shared::new(1));
}

#[test]
fn a_clone_of_a_reference_retains() {
    let log = Log::default();
    let first = Retained::new(log.probe('a'));
    let (a, second) = (first.handle().clone(), first.clone());
    assert_eq!(a.count(), 2);
    assert_eq!((first.release(), a.count(), log.take()), (Ok(()), 1, "".into()));
    assert_eq!(a.release(), Err(Fault::Held));
    assert_eq!((second.release(), a.count(), log.take()), (Ok(()), 0, "a".into()));
}

#[test]
fn a_clone_after_an_over_release_neither_fails_nor_hides_it() {
    let log = Log::default();
    let first = Retained::new(log.probe('a'));
    let (a, second) = (first.handle().clone(), first.clone());
    a.release().unwrap();
    let third = second.clone();
    assert_eq!([first, second].map(Retained::release), [Ok(()), Err(Fault::Held)]);
    assert_eq!((log.take(), third.release(), log.take()), ("".into(), Ok(()), "a".into()));
}

#[test]
fn references_compare_and_hash_by_identity() {
    let (a, twin, hasher) = (Retained::new(1), Retained::new(1), RandomState::new());
    let (handle, hash) = (a.handle().clone(), hasher.hash_one(&a));
    handle.with(|payload| *payload = 2).unwrap();
    twin.handle().with(|payload| *payload = 2).unwrap();
    for same in [a.clone(), handle.hold().unwrap()] {
        assert_eq!((&same, hasher.hash_one(&same)), (&a, hash));
    }
    assert_ne!(a, twin);
    assert_ne!(hasher.hash_one(&twin), hash);
    drop(a);
    assert_eq!((handle.count(), hasher.hash_one(&handle)), (0, hash));
}

#[test]
fn debug_output_shows_counts_and_no_payload() {
    let pools = PoolStack::new();
    let held = pools.create("payload").hold().unwrap();
    pools.push();
    pools.push();
    assert_eq!(format!("{held:?}"), "Retained(Shared { count: 2, .. })");
    assert_eq!(format!("{pools:?}"), "PoolStack { entries: 1, nested: 2 }");
}

#[test]
fn a_fault_names_its_rule() {
    let faults = [Fault::Dead, Fault::Held, Fault::Overflow, Fault::Underflow];
    let expected = [
        "object.dead: the object's destruction has begun",
        "destroy.held: the object would be destroyed while something holds it",
        "count.overflow: the count would pass its maximum",
        "pool.underflow: no nested pool is open",
    ];
    assert_eq!(faults.map(|fault| fault.to_string()), expected);
}

/// `[is Send, is Sync]`. An inherent constant wins over a trait's, but only if its bound holds.
macro_rules! marker_traits {
    ($type:ty) => {
        [Traits::<$type>::SEND, Traits::<$type>::SYNC]
    };
}

struct Traits<T>(T);

trait Otherwise {
    const SEND: bool = false;
    const SYNC: bool = false;
}

impl<T> Otherwise for Traits<T> {}

impl<T: Send> Traits<T> {
    const SEND: bool = true;
}

impl<T: Sync> Traits<T> {
    const SYNC: bool = true;
}

#[test]
fn the_tree_and_the_pool_stack_stay_on_their_thread() {
    assert_eq!(marker_traits!(poolproof_runtime::Runtime<u8>), [false; 2]);
    assert_eq!(marker_traits!(PoolStack<u8>), [false; 2]);
}

#[test]
fn the_shared_types_travel_if_the_payload_is_send() {
    type OnlySend = RefCell<u8>;
    assert_eq!(marker_traits!((Shared<OnlySend>, Retained<OnlySend>)), [true; 2]);
    assert_eq!(marker_traits!((SharedPool<OnlySend>, Lane<OnlySend>)), [true; 2]);
    assert_eq!(marker_traits!(Shared<Rc<u8>>), [false; 2]);
}
