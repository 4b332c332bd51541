//! The state word alone: its limits take billions of calls to reach through the public API.

use super::Fault;
use super::state::{Duty, State};

const MOST_HOLDERS: u32 = i32::MAX as u32;

#[test]
fn the_count_stops_at_32_bits() {
    let full = State::new(u32::MAX, 0);
    assert_eq!(State::new(u32::MAX - 1, 0).retain(), (full, Ok(())));
    assert_eq!(full.retain(), (full, Err(Fault::Overflow)));
    assert_eq!(full.hold(), (full, Err(Fault::Overflow)));
    assert_eq!(full.entrust(), (State::new(u32::MAX, 1), Ok(())));
}

#[test]
fn the_holders_stop_at_31_bits() {
    let full = State::new(2, MOST_HOLDERS);
    assert_eq!(State::new(1, MOST_HOLDERS - 1).hold(), (full, Ok(())));
    assert_eq!(full.entrust(), (full, Err(Fault::Overflow)));
    assert_eq!(full.hold(), (full, Err(Fault::Overflow)));
}

#[test]
fn a_use_leaves_full_fields_alone() {
    let (in_use, entered) = State::new(u32::MAX, MOST_HOLDERS).enter();
    assert_eq!(entered, Ok(()));
    let expected = State::new(u32::MAX - 1, MOST_HOLDERS - 1);
    assert_eq!(in_use.let_go().0.leave(), (expected, Ok(Duty::Nothing)));
}

#[test]
fn the_last_release_during_a_use_leaves_the_destructor_to_its_end() {
    let (released, duty) = State::new(1, 0).enter().0.release();
    assert_eq!(duty, Ok(Duty::Nothing));
    assert_eq!(released.leave().1, Ok(Duty::RunDestructor));
}
