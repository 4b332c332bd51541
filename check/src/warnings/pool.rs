//! The warnings about pools.

use crate::cause::call_stack::CallStack;
use crate::incident::{At, Incident, Warning};
use poolproof_harness::program::{Activity, Event, Op};

/// `pool.open`. Until its first frame, 2.2 has a nested pool of its own: its start-up pool.
pub(crate) fn open(op: Op, event: Event, has_start_up_pool: bool, at: At) -> Option<Incident> {
    let Event::Began(Activity::Drain(nested_pools)) = event else { return None };
    let is_left_open = op == Op::Frame && nested_pools > u32::from(has_start_up_pool);
    is_left_open.then(|| Incident::warning(Warning::PoolOpen, at, None))
}

/// `pool.lost`
pub(crate) fn lost(event: Event, stack: &CallStack, at: At) -> Option<Incident> {
    let Event::Lost(id) = event else { return None };
    let callback_line = stack.acting_callback().map(|(callback, _, line)| (callback, line));
    Some(Incident { callback_line, ..Incident::warning(Warning::Lost, at, Some(id)) })
}
