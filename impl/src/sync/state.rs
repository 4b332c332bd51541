//! An object's count, and the atomic steps that change it.
//!
//! Everything that decides an object's fate is in one word, so each step checks and changes it in
//! one compare-and-swap. A `fetch_add` would be cheaper, but it would lift a count from 0 for a
//! moment, and another thread could take the object for alive.

use super::Fault;
use super::primitives::{AtomicU64, MAX_COUNT};
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

pub(super) const MAX_HOLDERS: u32 = (1 << 31) - 1;

/// From the lowest bit up: the count (32 bits), the holders (31), and whether it is in use (1).
///
/// A *holder* is a pool entry or a `Retained`. The count never leaves 0, and never reaches it while
/// there is a holder. The object is *in use* while a closure has its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct State(u64);

const REFERENCE: u64 = 1;
const HOLDER: u64 = 1 << 32;
const IN_USE: u64 = 1 << 63;

/// The state that a step leaves, and its answer. A fault can go with a change: see `let_go`.
pub(super) type Step<T = ()> = (State, Result<T, Fault>);

/// What a step leaves for its thread to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Duty {
    Nothing,
    RunDestructor,
}

impl State {
    #[inline]
    pub(super) fn new(count: u32, holders: u32) -> State {
        State(u64::from(count) + u64::from(holders) * HOLDER)
    }

    #[inline]
    fn count(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    fn holders(self) -> u32 {
        (self.0 / HOLDER) as u32 & MAX_HOLDERS
    }

    /// `thread.once`: no step succeeds on a dead object but the `leave` of a use that had begun,
    /// so exactly one step arrives at the state "dead and not in use".
    #[inline]
    fn with_duty(self) -> Step<Duty> {
        (self, Ok(if self.0 == 0 { Duty::RunDestructor } else { Duty::Nothing }))
    }

    /// `thread.revive`, `count.overflow`
    #[inline]
    pub(super) fn retain(self) -> Step {
        match self.count() {
            0 => (self, Err(Fault::Dead)),
            MAX_COUNT => (self, Err(Fault::Overflow)),
            _ => (State(self.0 + REFERENCE), Ok(())),
        }
    }

    /// Gives one of the caller's references to a holder.
    #[inline]
    pub(super) fn entrust(self) -> Step {
        match (self.count(), self.holders()) {
            (0, _) => (self, Err(Fault::Dead)),
            (_, MAX_HOLDERS) => (self, Err(Fault::Overflow)),
            _ => (State(self.0 + HOLDER), Ok(())),
        }
    }

    /// Takes a new reference for a holder.
    #[inline]
    pub(super) fn hold(self) -> Step {
        let (retained, counted) = self.retain();
        let (held, entrusted) = retained.entrust();
        match counted.and(entrusted) {
            Ok(()) => (held, Ok(())),
            refusal => (self, refusal),
        }
    }

    /// `count.release`, `destroy.held`
    #[inline]
    pub(super) fn release(self) -> Step<Duty> {
        match (self.count(), self.holders()) {
            (0, _) => (self, Err(Fault::Dead)),
            (1, 1..) => (self, Err(Fault::Held)),
            _ => State(self.0 - REFERENCE).with_duty(),
        }
    }

    /// `fault.spared`: a holder's release. It has let go even if the object is spared.
    #[inline]
    pub(super) fn let_go(self) -> Step<Duty> {
        State(self.0 - HOLDER).release()
    }

    /// Begins a use. The caller has the payload's lock, so there is no other.
    #[inline]
    pub(super) fn enter(self) -> Step {
        match self.count() {
            0 => (self, Err(Fault::Dead)),
            _ => (State(self.0 + IN_USE), Ok(())),
        }
    }

    /// `thread.use`: ends a use, which inherits the destructor of an object that died meanwhile.
    #[inline]
    pub(super) fn leave(self) -> Step<Duty> {
        State(self.0 - IN_USE).with_duty()
    }
}

pub(super) struct AtomicState(AtomicU64);

impl AtomicState {
    #[inline]
    pub(super) fn new(state: State) -> AtomicState {
        AtomicState(AtomicU64::new(state.0))
    }

    #[inline]
    pub(super) fn count(&self) -> u32 {
        // Relaxed: the answer is a snapshot, and nothing is done on the strength of it.
        State(self.0.load(Relaxed)).count()
    }

    /// `thread.steps`: carries out `step` atomically. A refusal also writes, though what it read:
    /// otherwise it could rest on a stale value and have no place in the order of steps.
    #[inline]
    pub(super) fn apply<T>(&self, step: impl Fn(State) -> Step<T>) -> Result<T, Fault> {
        // Relaxed, here and on failure: the value is only a guess for the exchange to confirm.
        let mut guess = self.0.load(Relaxed);
        loop {
            let (State(next), answer) = step(State(guess));
            // Release publishes what this thread wrote while it had a reference, and Acquire shows
            // it to the thread that runs the destructor (`thread.visible`). A retain needs neither
            // for that, but has both so that steps on different objects fall into one order.
            match self.0.compare_exchange_weak(guess, next, AcqRel, Relaxed) {
                Ok(_) => return answer,
                Err(actual) => guess = actual,
            }
        }
    }
}
