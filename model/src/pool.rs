//! Autorelease, the pool stack, the frame and shutdown.

use crate::event::Verdict;
use crate::ledger::Time;
use crate::state::Step;
use crate::{Event, Fault, FaultKind, Held, Holder, Id, Model, Order, Reentry};

/// The drain that is running. Drains never nest, because a destructor cannot start one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drain {
    pool: u32,
    began: Time,
    reentry: Reentry,
}

impl Model {
    /// `pool.autorelease`, `pool.entry.repeat`, `pool.drain.reentry`, `pool.pop.reentry`
    pub(crate) fn autorelease(&mut self, id: Id) {
        if self.drain.is_some_and(|drain| drain.reentry == Reentry::Lost) {
            self.object(id).lost += 1;
            self.events.push(Event::Lost(id));
        } else {
            self.take(Holder::Pool(self.pool), Held::Object(id));
        }
    }

    /// `pool.push`
    pub(crate) fn push(&mut self) {
        self.pool += 1;
    }

    /// `pool.drain`
    pub(crate) fn drain(&mut self) {
        self.next([Step::BeginDrain(self.pool, self.rules.drain_reentry)]);
    }

    /// `pool.pop`, `pool.pop.base`, `pool.underflow`
    pub(crate) fn pop(&mut self) -> Verdict {
        if self.pool == 0 && !self.rules.base_pop_drains {
            return Err(Fault(FaultKind::Underflow, None));
        }
        self.next([self.last_drain(self.pool), Step::MakeCurrent(self.pool.saturating_sub(1))]);
        Ok(())
    }

    /// `frame.end`
    pub(crate) fn frame(&mut self) -> Verdict {
        if self.rules.frame_pops && self.pool > 0 {
            return self.pop();
        }
        self.drain();
        Ok(())
    }

    /// `shutdown.drain`, `shutdown.order`
    pub(crate) fn shutdown(&mut self) {
        let innermost_first = |pool| [Step::MakeCurrent(pool), self.last_drain(pool)];
        let steps: Vec<Step> = match self.rules.shutdown_order {
            Order::OldestFirst => (0..=self.pool).map(|pool| self.last_drain(pool)).collect(),
            Order::NewestFirst => (0..=self.pool).rev().flat_map(innermost_first).collect(),
        };
        self.next(steps.into_iter().chain([Step::MakeCurrent(0)]));
    }

    /// `pool.pop.reentry`
    fn last_drain(&self, pool: u32) -> Step {
        Step::BeginDrain(pool, if self.rules.pop_loses { Reentry::Lost } else { Reentry::Released })
    }

    pub(crate) fn begin_drain(&mut self, pool: u32, reentry: Reentry) {
        self.drain = Some(Drain { pool, began: self.ledger.now, reentry });
        self.events.push(Event::Drain(pool));
        self.next([Step::ReleaseNext(Holder::Pool(pool))]);
    }

    /// `pool.drain.reentry`: the running drain leaves alone the entries made from this time on.
    pub(crate) fn drain_horizon(&self) -> Time {
        self.drain.filter(|drain| drain.reentry == Reentry::Kept).map_or(Time::MAX, |d| d.began)
    }

    /// `pool.entry.dropped`
    pub(crate) fn droppable(&self, holder: Holder, time: Time) -> bool {
        let claimed = self.drain.is_some_and(|drain| drain.pool == self.pool && time < drain.began);
        self.rules.drops_entries && holder == Holder::Pool(self.pool) && !claimed
    }
}
