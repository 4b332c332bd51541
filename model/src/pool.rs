//! Autorelease, the pool stack, the frame and shutdown.

use crate::event::{Activity, Event, Fault, FaultKind, Verdict};
use crate::ledger::Order;
use crate::ledger::{AnyHeld, AnyHolder, Holder, Time};
use crate::op::Id;
use crate::rules::Reentry;
use crate::state::{Drain, Model, Step};

impl Model {
    /// `pool.autorelease`, `pool.entry.repeat`, `pool.drain.reentry`, `pool.pop.reentry`
    pub(crate) fn autorelease(&mut self, id: Id) {
        if self.drains.last().is_some_and(|drain| drain.reentry == Reentry::Lost) {
            self.object_mut(id).lost += 1;
            self.record(Event::Lost(id));
        } else {
            self.take(Holder::Pool(self.pool).into(), id.into());
        }
    }

    /// Autoreleases one of the engine's own objects, which is never lost.
    pub(crate) fn autorelease_helper(&mut self, helper: AnyHeld) {
        debug_assert!(helper.object().is_none(), "an object's entry needs a reference");
        self.take(Holder::Pool(self.pool).into(), helper);
    }

    /// `pool.entry.dropped`: whether this reference goes with its object, and so does not hold it.
    pub(crate) fn is_droppable(&self, holder: AnyHolder, time: Time) -> bool {
        let claims_it = |drain: &Drain| drain.pool == self.pool && time < drain.began;
        self.rules.drops_entries
            && holder == Holder::Pool(self.pool).into()
            && !self.drains.iter().any(claims_it)
    }

    /// `pool.entry.dropped`
    pub(crate) fn drop_entries(&mut self, id: Id) {
        let entries: Vec<_> = self.ledger.references(id).collect();
        for (pool, time) in entries {
            self.ledger.remove(pool, time);
            self.record(Event::Dropped(id));
        }
    }

    /// `pool.drain`
    pub(crate) fn drain(&mut self) {
        self.schedule([Step::BeginDrain(self.pool, self.rules.drain_reentry)]);
    }

    pub(crate) fn begin_drain(&mut self, pool: u32, reentry: Reentry) {
        self.drains.push(Drain { pool, began: self.ledger.now(), reentry });
        self.record(Event::Drain(pool));
        self.begin(Activity::Drain(pool));
        self.schedule([Step::ReleaseNext(Holder::Pool(pool)), Step::EndDrain]);
    }

    /// `pool.drain.reentry`: the running drain leaves alone the entries made from this time on.
    pub(crate) fn drain_horizon(&self) -> Time {
        match self.drains.last() {
            Some(drain) if drain.reentry == Reentry::Kept => drain.began,
            Some(_) | None => Time::MAX,
        }
    }

    /// `pool.push`
    pub(crate) fn push(&mut self) {
        self.pool += 1;
    }

    /// `pool.pop`, `pool.pop.base`, `pool.underflow`
    pub(crate) fn pop(&mut self) -> Verdict {
        if self.pool == 0 && !self.rules.base_pop_drains {
            return Err(Fault(FaultKind::Underflow, None));
        }
        let below = self.pool.saturating_sub(1);
        self.schedule([self.last_drain(self.pool), Step::MakeCurrent(below)]);
        Ok(())
    }

    /// `pool.pop.reentry`
    fn last_drain(&self, pool: u32) -> Step {
        Step::BeginDrain(pool, if self.rules.pop_loses { Reentry::Lost } else { Reentry::Released })
    }

    /// `frame.end`
    pub(crate) fn end_frame(&mut self) -> Verdict {
        if self.rules.frame_pops && self.pool > 0 {
            return self.pop();
        }
        self.drain();
        Ok(())
    }

    /// `shutdown.drain`, `shutdown.order`
    pub(crate) fn shutdown(&mut self) {
        let pools = 0..=self.pool;
        let mut steps: Vec<Step> = match self.rules.shutdown_order {
            Order::OldestFirst => pools.map(|pool| self.last_drain(pool)).collect(),
            Order::NewestFirst => {
                let close = |pool| [Step::MakeCurrent(pool), self.last_drain(pool)];
                pools.rev().flat_map(close).collect()
            }
        };
        steps.push(Step::MakeCurrent(0));
        self.schedule(steps);
    }
}
