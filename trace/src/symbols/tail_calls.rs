//! Marks the stacks from which a tail call has removed the function that asked.
//!
//! A function that ends in `release()` may jump there, and then its caller seems to have released.
//! That shows, because what the caller called is not `release`.

use super::symbol::Symbol;
use crate::format::{Frame, Kind, StackId, Trace};
use crate::report::Call;
use crate::sites::{TAIL_CALL, changes_a_count};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Gives each such caller one more frame, [`TAIL_CALL`], which is stored with the other symbols.
/// Unless the game `has_jumps` to the engine, a call through a pointer is taken to be one through
/// `&Ref::release`.
pub fn mark_tail_calls(trace: &Trace, symbols: &mut BTreeMap<u64, Symbol>, has_jumps: bool) {
    let calls: FxHashSet<u64> = counting_stacks(trace)
        .into_iter()
        .filter_map(|stack| call_into_engine(trace, stack, symbols))
        .collect();
    for instruction in calls {
        let Some(symbol) = symbols.get_mut(&instruction) else { continue };
        let may_jump = has_jumps || symbol.may_hide_a_jump;
        if symbol.callee.as_deref().map_or(may_jump, |callee| !changes_a_count(callee)) {
            symbol.frames.insert(0, Frame { function: TAIL_CALL.to_owned(), ..Frame::default() });
        }
    }
}

/// The stacks of the retains, releases and autoreleases.
fn counting_stacks(trace: &Trace) -> FxHashSet<StackId> {
    let counting = trace.events().filter(|event| {
        let is_of_the_dead = event.kind == Kind::DeadUsed
            && matches!(event.dead_call(), Call::Retain | Call::Release | Call::Autorelease);
        is_of_the_dead || matches!(event.kind, Kind::Retain | Kind::Release | Kind::Autorelease)
    });
    counting.map(|event| event.stack).collect()
}

/// The instruction that seems to have called the engine. There is none if a hook was inlined.
fn call_into_engine(trace: &Trace, stack: StackId, symbols: &BTreeMap<u64, Symbol>) -> Option<u64> {
    let stack = trace.tables.stacks.get((stack.0 as usize).checked_sub(1)?)?;
    let instructions = stack.past_the_hook(|at| Some(&symbols.get(&at)?.frames.last()?.function));
    let first = *instructions.first()?;
    if !stack.starts_in_engine {
        return Some(first);
    }
    let is_inlined = symbols.get(&first).is_some_and(|symbol| symbol.frames.len() > 1);
    instructions.get(1).copied().filter(|_| !is_inlined)
}
