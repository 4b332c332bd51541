//! Negative controls: broken designs that the same searches must catch.

use crate::explore::{Log, assert_outcomes, explore, race};
use crate::primitives::{DEFECT, Defect};
use crate::shipped::{Fault, Shared};
use crate::{cells_and_reader, hand_off, with_count, write_then_release};
use loom::cell::Cell;
use std::rc::Rc;

#[test]
#[should_panic(expected = "Causality violation")]
fn the_engines_plain_counter_is_a_data_race() {
    explore(|| {
        let retain = |count: &Cell<u32>| count.set(count.get() + 1);
        race(&Rc::new(Cell::new(1)), retain, retain)
    });
}

#[test]
fn the_engines_plain_counter_loses_an_update() {
    DEFECT.set(Some(Defect::BlindStore));
    assert_outcomes([2, 3], || {
        let x = with_count(1, ());
        race(&x, |x| x.retain().unwrap(), |x| x.retain().unwrap());
        x.count()
    });
}

#[test]
fn the_engines_global_pool_drains_a_create_before_its_retain() {
    assert_outcomes([(Ok(()), "use x"), (Err(Fault::Dead), "x")], || {
        hand_off(|global, payload| {
            let created = Shared::new(payload);
            global.autorelease(&created)?;
            created.hold()
        })
    });
}

#[test]
#[should_panic(expected = "Causality violation")]
fn without_acquire_the_destructor_races_with_a_write() {
    DEFECT.set(Some(Defect::NoAcquire));
    explore(write_then_release);
}

#[test]
#[should_panic(expected = "Causality violation")]
fn without_release_the_destructor_races_with_a_write() {
    DEFECT.set(Some(Defect::NoRelease));
    explore(write_then_release);
}

/// Why `write_then_release` stays outside `with`: written this way, it could not fail.
#[test]
fn the_payloads_lock_would_hide_a_weakened_ordering() {
    DEFECT.set(Some(Defect::NoRelease));
    assert_outcomes(["both"], || {
        let log = Log::default();
        let (cells, reader) = cells_and_reader(&log);
        let [left, right] = cells.map(|cell| {
            move |x: &Shared<_>| x.with(|_| cell.set(true)).and_then(|()| x.release()).unwrap()
        });
        let x = with_count(2, reader);
        race(&x, left, right);
        log.read()
    });
}
