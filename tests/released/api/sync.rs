//! `poolproof_runtime::sync` as 0.1 had it.

use super::standard::*;
use poolproof_runtime::sync::{Fault, Lane, PoolStack, Retained, Shared, SharedPool};

fn type_fault(it: Fault) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash>() {} let _ = has::<Fault>;
    let _: Fault = Fault::Dead;
    let _: Fault = Fault::Held;
    let _: Fault = Fault::Overflow;
    let _: Fault = Fault::Underflow;
}
fn fault_is_display(it: Fault) -> impl Display { it }
fn fault_is_error(it: Fault) -> impl std::error::Error { it }
fn fault_rule(it: Fault) -> &'static str { Fault::rule(it) }
fn type_pool_stack<T>(it: PoolStack<T>) {}
fn pool_stack_is_default<T>(it: PoolStack<T>) -> impl Default { it }
fn pool_stack_is_debug<T>(it: PoolStack<T>) -> impl Debug { it }
fn pool_stack_new<T>() -> PoolStack<T> { PoolStack::new() }
fn pool_stack_create<T>(it: &PoolStack<T>, payload: T) -> Shared<T> {
    PoolStack::create(it, payload)
}
fn pool_stack_adopt<T>(it: &PoolStack<T>, reference: Retained<T>) -> Shared<T> {
    PoolStack::adopt(it, reference)
}
fn pool_stack_autorelease<T>(it: &PoolStack<T>, object: &Shared<T>) -> Result<(), Fault> {
    PoolStack::autorelease(it, object)
}
fn pool_stack_push<T>(it: &PoolStack<T>) { PoolStack::push(it) }
fn pool_stack_pop<T>(it: &PoolStack<T>) -> Result<usize, Fault> { PoolStack::pop(it) }
fn pool_stack_drain<T>(it: &PoolStack<T>) -> Result<usize, Fault> { PoolStack::drain(it) }
fn type_retained<T>(it: Retained<T>) {}
fn retained_is_debug<T>(it: Retained<T>) -> impl Debug { it }
fn retained_new<T>(payload: T) -> Retained<T> { Retained::new(payload) }
fn retained_handle<T>(it: &Retained<T>) -> &Shared<T> { Retained::handle(it) }
fn retained_release<T>(it: Retained<T>) -> Result<(), Fault> { Retained::release(it) }
fn type_shared<T>(it: Shared<T>) {}
fn shared_is_clone<T>(it: Shared<T>) -> impl Clone { it }
fn shared_is_partial_eq<T>(it: Shared<T>) -> impl PartialEq { it }
fn shared_is_eq<T>(it: Shared<T>) -> impl Eq { it }
fn shared_is_debug<T>(it: Shared<T>) -> impl Debug { it }
fn shared_new<T>(payload: T) -> Shared<T> { Shared::new(payload) }
fn shared_count<T>(it: &Shared<T>) -> u32 { Shared::count(it) }
fn shared_retain<T>(it: &Shared<T>) -> Result<(), Fault> { Shared::retain(it) }
fn shared_hold<T>(it: &Shared<T>) -> Result<Retained<T>, Fault> { Shared::hold(it) }
fn shared_release<T>(it: &Shared<T>) -> Result<(), Fault> { Shared::release(it) }
fn shared_with<T, R>(it: &Shared<T>, access: impl FnOnce(&mut T) -> R) -> Result<R, Fault> {
    Shared::with(it, access)
}
fn type_shared_pool<T>(it: SharedPool<T>) {}
fn type_lane<T>(it: Lane<T>) {}
fn shared_pool_is_default<T>(it: SharedPool<T>) -> impl Default { it }
fn lane_is_clone<T>(it: Lane<T>) -> impl Clone { it }
fn shared_pool_is_debug<T>(it: SharedPool<T>) -> impl Debug { it }
fn lane_is_debug<T>(it: Lane<T>) -> impl Debug { it }
fn shared_pool_new<T>() -> SharedPool<T> { SharedPool::new() }
fn shared_pool_lane<T>(it: &SharedPool<T>) -> Lane<T> { SharedPool::lane(it) }
fn shared_pool_adopt<T>(it: &SharedPool<T>, reference: Retained<T>) {
    SharedPool::adopt(it, reference)
}
fn shared_pool_autorelease<T>(it: &SharedPool<T>, object: &Shared<T>) -> Result<(), Fault> {
    SharedPool::autorelease(it, object)
}
fn shared_pool_drain<T>(it: &SharedPool<T>) -> Result<usize, Fault> { SharedPool::drain(it) }
fn lane_adopt<T>(it: &Lane<T>, reference: Retained<T>) { Lane::adopt(it, reference) }
fn lane_autorelease<T>(it: &Lane<T>, object: &Shared<T>) -> Result<(), Fault> {
    Lane::autorelease(it, object)
}
fn threads<T: Send>(it: (Shared<T>, Retained<T>, SharedPool<T>, Lane<T>)) -> impl Send + Sync { it }
