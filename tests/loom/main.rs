//! The `thread.*` rules, checked on the shipped source in every interleaving that loom can find.
//!
//! Each test lists every outcome that its race may have. A test keeps a handle to an object until
//! it has read the log, or Rust's own drop would pass for the destructor that the test waits for.
//! The number of executions is the one that the docs quote.

#[path = "../support/checked.rs"]
mod checked;

mod controls;
mod differential;
mod explore;
mod other_pools;
mod primitives;
mod shipped;
mod stress;
mod subject;

use explore::{Log, Probe, assert_outcomes, race};
use loom::cell::Cell;
use loom::sync::Mutex;
use primitives::{DETAIL, Detail};
use shipped::Fault::{Dead, Held, Overflow};
use shipped::{Fault, Lane, PoolStack, Retained, Shared, SharedPool};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};

fn with_count<T>(count: u32, payload: T) -> Rc<Shared<T>> {
    let object = Shared::new(payload);
    (1..count).for_each(|_| object.retain().unwrap());
    Rc::new(object)
}

#[test]
fn two_last_releases_destroy_once() {
    assert_outcomes([(Ok(()), Ok(()), "x")], || {
        let log = Log::default();
        let x = with_count(2, log.probe("x"));
        let (left, right) = race(&x, Shared::release, Shared::release);
        (left, right, log.read())
    })
    .assert_executions(7);
}

#[test]
fn of_two_releases_of_one_reference_one_is_a_fault() {
    assert_outcomes([(Ok(()), Err(Dead), "x"), (Err(Dead), Ok(()), "x")], || {
        let log = Log::default();
        let x = with_count(1, log.probe("x"));
        let (left, right) = race(&x, Shared::release, Shared::release);
        (left, right, log.read())
    })
    .assert_executions(7);
}

#[test]
fn a_retain_against_the_last_release_never_revives() {
    assert_outcomes([(Ok(()), 1, ""), (Err(Dead), 0, "x")], || {
        let log = Log::default();
        let x = with_count(1, log.probe("x"));
        let (retained, ()) = race(&x, Shared::retain, |x| x.release().unwrap());
        (retained, x.count(), log.read())
    })
    .assert_executions(7);
}

#[test]
fn of_two_retains_for_the_last_place_one_overflows() {
    const FULL: u32 = primitives::MAX_COUNT;
    assert_outcomes([((Ok(()), Err(Overflow)), FULL), ((Err(Overflow), Ok(())), FULL)], || {
        let x = with_count(FULL - 1, ());
        (race(&x, Shared::retain, Shared::retain), x.count())
    })
    .assert_executions(7);
}

#[test]
fn a_clone_against_a_release_keeps_the_object_alive() {
    // The release is one too many. It is refused only if it comes first.
    assert_outcomes([(Err(Held), 2, Ok(()), "| x"), (Ok(()), 1, Err(Held), "| x")], || {
        let log = Log::default();
        let first = Rc::new(Retained::new(log.probe("x")));
        let x = first.handle().clone();
        let (second, released) = race(&first, Retained::clone, |first| first.handle().release());
        assert_eq!(second, *first);
        let (count, let_go) = (x.count(), second.release());
        log.note("|");
        drop(first);
        (released, count, let_go, log.read())
    })
    .assert_executions(7);
}

#[test]
fn clones_on_two_threads_destroy_once() {
    assert_outcomes(["x"], || {
        let log = Log::default();
        let mine = Retained::new(log.probe("x"));
        let (x, theirs) = (Rc::new(mine.handle().clone()), mine.clone());
        race(&x, |_| drop((mine.clone(), mine)), |_| drop(theirs));
        log.read()
    })
    .assert_executions(11_821);
}

#[test]
fn a_clone_at_the_counts_maximum_panics_and_changes_nothing() {
    const MESSAGE: &str =
        "cannot clone a `Retained`: count.overflow: the count would pass its maximum";
    assert_outcomes([(MESSAGE.to_owned(), primitives::MAX_COUNT)], || {
        let x = with_count(primitives::MAX_COUNT - 1, ());
        let last = x.hold().unwrap();
        let panic = catch_unwind(AssertUnwindSafe(|| last.clone())).unwrap_err();
        (*panic.downcast::<String>().unwrap(), x.count())
    });
}

/// Two cells of plain memory, and a payload whose destructor notes whether both were written.
fn cells_and_reader(log: &Log) -> ([Rc<Cell<bool>>; 2], Probe) {
    let cells = [(); 2].map(|()| Rc::new(Cell::new(false)));
    let (log, read) = (log.clone(), cells.clone());
    let verdict = move || if read.iter().all(|cell| cell.get()) { "both" } else { "stale" };
    (cells, Probe::new(move || log.note(verdict())))
}

/// Each thread writes outside any lock and then releases, so only the count orders the writes.
fn write_then_release() -> &'static str {
    let log = Log::default();
    let (cells, reader) = cells_and_reader(&log);
    let [left, right] = cells.map(|cell| {
        move |x: &Shared<Probe>| {
            cell.set(true);
            x.release().unwrap();
        }
    });
    let x = with_count(2, reader);
    race(&x, left, right);
    log.read()
}

#[test]
fn writes_happen_before_the_destructor() {
    assert_outcomes(["both"], write_then_release).assert_executions(7);
}

#[test]
fn the_last_handle_destroys_once_and_sees_every_write() {
    assert_outcomes(["both"], || {
        let log = Log::default();
        let ([left, right], reader) = cells_and_reader(&log);
        let mine = Retained::new(reader);
        let theirs = mine.handle().hold().unwrap();
        let other = loom::thread::spawn(move || {
            right.set(true);
            theirs.release().unwrap();
        });
        left.set(true);
        mine.release().unwrap();
        other.join().unwrap();
        log.read()
    })
    .assert_executions(38);
}

#[test]
fn a_use_against_the_last_release_ends_before_the_destructor() {
    // The count that the use sees is 0 when the release came in the middle of it.
    let outcomes = [(Ok(1), "use x"), (Ok(0), "use x"), (Err(Dead), "x")];
    assert_outcomes(outcomes, || {
        let log = Log::default();
        let x = with_count(1, log.probe("x"));
        let look = |x: &Shared<Probe>| {
            x.with(|_| {
                let count = x.count();
                log.note("use");
                count
            })
        };
        (race(&x, look, |x| x.release().unwrap()).0, log.read())
    })
    .assert_executions(79);
}

#[test]
fn a_use_may_release_its_own_object() {
    assert_outcomes(["use x"], || {
        let log = Log::default();
        let x = with_count(2, log.probe("x"));
        let release_inside = |x: &Shared<Probe>| {
            x.with(|_| x.release().map(|()| log.note("use"))).unwrap().unwrap();
        };
        race(&x, release_inside, |x| x.release().unwrap());
        log.read()
    })
    .assert_executions(166);
}

#[test]
fn a_destructor_finds_its_own_object_dead() {
    // The race decides whether it runs in the release or at the end of the use.
    assert_outcomes(["object.dead object.dead"], || {
        let log = Log::default();
        let x = Rc::new_cyclic(|x: &Weak<Shared<Probe>>| {
            let (x, log) = (x.clone(), log.clone());
            Shared::new(Probe::new(move || {
                let x = x.upgrade().unwrap();
                log.note(x.retain().unwrap_err().rule());
                log.note(x.with(|_| ()).unwrap_err().rule());
            }))
        });
        race(&x, |x| x.with(|_| ()).ok(), |x| x.release().unwrap());
        log.read()
    })
    .assert_executions(59);
}

#[test]
fn an_autorelease_against_a_drain_goes_to_that_drain_or_the_next() {
    assert_outcomes([(Ok(1), Ok(0), "x"), (Ok(0), Ok(1), "x")], || {
        let (log, pool) = (Log::default(), Rc::new(SharedPool::new()));
        let x = with_count(1, log.probe("x"));
        let theirs = Rc::clone(&x);
        let (first, ()) =
            race(&pool, SharedPool::drain, move |pool| pool.autorelease(&theirs).unwrap());
        (first, pool.drain(), log.read())
    })
    .assert_executions(4);
}

#[test]
fn a_drain_takes_all_lanes_at_one_instant() {
    // Never "y | x", in which the first drain has the later entry without the earlier.
    assert_outcomes(["| x y", "x | y", "x y |"], || {
        let (log, pool) = (Log::default(), Rc::new(SharedPool::new()));
        let ([x, y], lane) = (["x", "y"].map(|name| Retained::new(log.probe(name))), pool.lane());
        let produce = move |pool: &SharedPool<Probe>| {
            pool.adopt(x);
            lane.adopt(y);
        };
        race(&pool, |pool| pool.drain().unwrap(), produce);
        log.note("|");
        pool.drain().unwrap();
        log.read()
    })
    .assert_executions(23);
}

#[test]
fn two_drains_release_each_entry_once() {
    assert_outcomes([((Ok(2), Ok(0)), 1), ((Ok(0), Ok(2)), 1)], || {
        let (x, pool) = (with_count(3, ()), Rc::new(SharedPool::new()));
        pool.autorelease(&x).unwrap();
        pool.lane().autorelease(&x).unwrap();
        (race(&pool, SharedPool::drain, SharedPool::drain), x.count())
    })
    .assert_executions(18);
}

#[test]
fn a_release_against_a_drain_cannot_leave_an_entry_dangling() {
    assert_outcomes([(Err(Held), "x"), (Err(Dead), "x")], || {
        let (log, pool) = (Log::default(), Rc::new(SharedPool::new()));
        let x = Shared::new(log.probe("x"));
        pool.autorelease(&x).unwrap();
        let (released, _) = race(&pool, |_| x.release(), |pool| pool.drain().unwrap());
        (released, log.read())
    })
    .assert_executions(7);
}

type Mailbox = Mutex<Option<Result<Retained<Probe>, Fault>>>;

/// A worker posts the object that `load` makes, while the main thread runs a frame on `global`.
/// The outcome is whether the main thread can use the object, and when it died.
fn hand_off(
    load: fn(&SharedPool<Probe>, Probe) -> Result<Retained<Probe>, Fault>,
) -> (Result<(), Fault>, &'static str) {
    let (log, pools) = (Log::default(), PoolStack::new());
    let state = Rc::new((SharedPool::new(), Mailbox::new(None)));
    let payload = log.probe("x");
    let frame = |(global, mailbox): &(SharedPool<Probe>, Mailbox)| {
        global.drain().unwrap();
        pools.drain().unwrap();
        mailbox.lock().unwrap().take()
    };
    let (early, ()) = race(&state, frame, move |(global, mailbox)| {
        let loaded = load(global, payload);
        *mailbox.lock().unwrap() = Some(loaded);
    });
    let x = early.or_else(|| frame(&state)).unwrap().map(|x| pools.adopt(x));
    let used = x.clone().and_then(|x| x.with(|_| log.note("use")));
    frame(&state);
    (used, log.read())
}

#[test]
fn a_hand_off_against_a_frame_has_no_window() {
    assert_outcomes([(Ok(()), "use x")], || {
        hand_off(|_, payload| PoolStack::new().create(payload).hold())
    })
    .assert_executions(4);
}

#[test]
fn a_destructor_may_autorelease_into_the_pool_being_drained() {
    // The drain that destroys x never has y. A racing drain may; otherwise the last one does.
    let outcomes = [([1, 0, 1], "x y"), ([0, 1, 1], "x y"), ([1, 1, 0], "x y")];
    assert_outcomes(outcomes, || {
        let (log, pool) = (Log::default(), Rc::new(SharedPool::new()));
        let (y, same_pool) = (with_count(1, log.probe("y")), Rc::clone(&pool));
        let next = Rc::clone(&y);
        let x = Shared::new(log.probe_then("x", move || same_pool.autorelease(&next).unwrap()));
        pool.autorelease(&x).unwrap();
        let (left, right) = race(&pool, SharedPool::drain, SharedPool::drain);
        ([left, right, pool.drain()].map(Result::unwrap), log.read())
    })
    .assert_executions(53);
}

#[test]
fn a_destructor_may_drain_the_pool_being_drained() {
    // The other thread's entry is taken by the outer drain, the inner one, or the last.
    assert_outcomes(["x inner y outer", "x y inner outer", "x inner outer y"], || {
        let (log, pool) = (Log::default(), Rc::new(SharedPool::new()));
        let (same_log, same_pool) = (log.clone(), Rc::clone(&pool));
        let drain_again = move || same_pool.drain().map(|_| same_log.note("inner")).unwrap();
        let x = Shared::new(log.probe_then("x", drain_again));
        pool.autorelease(&x).unwrap();
        let y = Retained::new(log.probe("y"));
        race(&pool, |pool| pool.drain().unwrap(), move |pool| pool.adopt(y));
        log.note("outer");
        pool.drain().unwrap();
        log.read()
    })
    .assert_executions(9);
}

#[test]
fn an_exit_releases_the_pending_entries() {
    // x is the main thread's too, so it dies after the worker's inner pool, at either release.
    assert_outcomes(["inner x outer", "inner outer x"], || {
        let log = Log::default();
        let x = with_count(2, log.probe("x"));
        let [outer, inner] = ["outer", "inner"].map(|name| log.probe(name));
        let worker = move |x: &Shared<Probe>| {
            let pools = PoolStack::new();
            pools.autorelease(x).unwrap();
            let outer = pools.create(outer);
            pools.push();
            [outer, pools.create(inner)]
        };
        let (_, _handles) = race(&x, |x| x.release().unwrap(), worker);
        log.read()
    })
    .assert_executions(15);
}

#[test]
fn an_exit_leaves_a_lanes_entries_in_the_pool() {
    assert_outcomes([(Ok(1), Ok(0), 0), (Ok(0), Ok(1), 0)], || {
        let (x, pool) = (with_count(1, ()), Rc::new(SharedPool::new()));
        let (theirs, lane) = (Rc::clone(&x), pool.lane());
        let (first, ()) = race(&pool, SharedPool::drain, move |_| {
            lane.autorelease(&theirs).unwrap();
            drop(lane);
        });
        (first, pool.drain(), x.count())
    })
    .assert_executions(12);
}

#[test]
fn an_autorelease_against_the_pools_drop_is_released() {
    assert_outcomes(["x"], || {
        let (log, pool) = (Log::default(), SharedPool::new());
        let state = Rc::new((pool.lane(), Shared::new(log.probe("x"))));
        race(&state, |_| drop(pool), |(lane, x)| lane.autorelease(x).unwrap());
        log.read()
    })
    .assert_executions(44);
}

#[test]
fn a_closed_lane_keeps_each_threads_waiting_entries_apart() {
    // y waits for x's destructor to return. z never waits for the other thread.
    DETAIL.set(Detail::Steps);
    assert_outcomes([("x returns y |", "z |")], || {
        let (mine, theirs) = (Log::default(), Log::default());
        let lane = Rc::new(SharedPool::new().lane());
        let (log, same_lane, y) = (mine.clone(), Rc::clone(&lane), mine.probe("y"));
        let x = mine.probe_then("x", move || {
            same_lane.adopt(Retained::new(y));
            log.note("returns");
        });
        let give = |payload, log: Log| {
            move |lane: &Lane<Probe>| {
                lane.adopt(Retained::new(payload));
                log.note("|");
            }
        };
        race(&lane, give(x, mine.clone()), give(theirs.probe("z"), theirs.clone()));
        (mine.read(), theirs.read())
    })
    .assert_executions(281);
}
