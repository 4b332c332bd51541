//! The warnings about pools.

use crate::cause::call_stack::CallStack;
use crate::incident::{At, Incident, Warning};
use poolproof_harness::program::{Id, Op};

/// `pool.open`. Until its first frame, 2.2 has a nested pool of its own: its start-up pool.
pub(crate) fn is_left_open(op: Op, drained_depth: u32, has_start_up_pool: bool) -> bool {
    op == Op::Frame && drained_depth > u32::from(has_start_up_pool)
}

/// `pool.lost`
pub(crate) fn lost(id: Id, stack: &CallStack, at: At) -> Incident {
    let callback_line = stack.acting_callback().map(|(callback, _, line)| (callback, line));
    Incident { callback_line, ..Incident::warning(Warning::Lost, at, Some(id)) }
}
