//! The pool stack, the frame and shutdown.

use crate::event::Verdict;
use crate::step::Step;
use crate::{Activity, Fault, FaultKind, Holder, Model, Order, Reentry, Rule, Time};

/// Whether a pool stays open after its drain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DrainKind {
    Open,
    Closing,
}

/// A drain that is running.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drain {
    pub(crate) pool: u32,
    pub(crate) began: Time,
    pub(crate) kind: DrainKind,
}

impl Model {
    pub(crate) fn drain(&mut self) {
        self.schedule([Step::BeginDrain(self.pool, DrainKind::Open)]);
    }

    pub(crate) fn begin_drain(&mut self, pool: u32, kind: DrainKind) {
        self.cite_if(self.ledger().holds_any(Holder::Pool(pool)), Rule::PoolDrain);
        self.drain = Some(Drain { pool, began: self.ledger().now(), kind });
        self.begin(Activity::Drain(pool));
        self.schedule([Step::DrainNext]);
    }

    /// Releases one entry, and comes back for the rest.
    pub(crate) fn drain_next(&mut self) {
        let Drain { pool, began, .. } = self.drain.expect("a drain is running");
        let horizon = if self.reentry() == Some(Reentry::Kept) { began } else { Time::MAX };
        let next = self.ledger().pick(Holder::Pool(pool), self.rules.drain_order, horizon);
        let Some((time, has_others)) = next else { return self.drain = None };
        self.cite_if(has_others, Rule::PoolDrainOrder);
        self.schedule([Step::DrainNext]);
        self.let_go(Holder::Pool(pool), time);
    }

    /// What the running drain does with a new entry.
    pub(crate) fn reentry(&self) -> Option<Reentry> {
        Some(match self.drain?.kind {
            DrainKind::Open => self.rules.drain_reentry,
            DrainKind::Closing if self.rules.pop_loses => Reentry::Lost,
            DrainKind::Closing => Reentry::Released,
        })
    }

    pub(crate) fn push(&mut self) {
        self.cite(Rule::PoolPush);
        self.pool += 1;
    }

    pub(crate) fn pop(&mut self) -> Verdict {
        Fault(FaultKind::Underflow, None).unless(self.pool > 0 || self.rules.base_pop_drains)?;
        self.cite(if self.pool > 0 { Rule::PoolPop } else { Rule::PoolPopBase });
        let below = self.pool.saturating_sub(1);
        self.schedule([Step::BeginDrain(self.pool, DrainKind::Closing), Step::MakeCurrent(below)]);
        Ok(())
    }

    pub(crate) fn end_frame(&mut self) -> Verdict {
        self.cite(Rule::FrameEnd);
        if self.rules.frame_pops && self.pool > 0 {
            return self.pop();
        }
        self.drain();
        Ok(())
    }

    pub(crate) fn shutdown(&mut self) {
        let pools = 0..=self.pool;
        let in_use = pools.clone().filter(|&pool| self.ledger().holds_any(Holder::Pool(pool)));
        self.cite_if(in_use.count() > 1, Rule::ShutdownOrder);
        self.cite(Rule::ShutdownDrain);
        let drain = |pool| Step::BeginDrain(pool, DrainKind::Closing);
        self.schedule([Step::MakeCurrent(0)]);
        match self.rules.shutdown_order {
            Order::OldestFirst => self.schedule(pools.map(drain)),
            Order::NewestFirst => {
                self.schedule(pools.rev().flat_map(|pool| [Step::MakeCurrent(pool), drain(pool)]));
            }
        }
    }
}
