//! `poolproof_runtime` as 0.1 had it.

use super::standard::*;
use poolproof_runtime::{Alive, Children, Context, Error, Fault, FaultKind, Handle, Holder, Id,
    Items, RuleSet, Runtime, Scope, Walk};

fn type_holder(it: Holder) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + Hash>() {} let _ = has::<Holder>;
    let _: fn(usize) -> Holder = Holder::Pool;
    let _: fn(Id) -> Holder = Holder::Parent;
    let _: fn(Id) -> Holder = Holder::Container;
    let _: fn(usize) -> Holder = Holder::ChildList;
}
fn type_alive(it: Alive) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Alive>;
    let _: Id = it.id;
    let _: u32 = it.count;
    let _: Vec<Holder> = it.holders;
}
fn runtime_iter<T>(it: &Runtime<T>) -> impl Iterator<Item = (Id, &T)> { Runtime::iter(it) }
fn runtime_holder_count<T>(it: &Runtime<T>, id: Id) -> u32 { Runtime::holder_count(it, id) }
fn runtime_census<T>(it: &Runtime<T>) -> Vec<Alive> { Runtime::census(it) }
fn runtime_insert<T>(it: &mut Runtime<T>, container: Id, item: Id) -> Result<(), Error> {
    Runtime::insert(it, container, item)
}
fn runtime_erase<T>(it: &mut Runtime<T>, container: Id, item: Id) -> Result<(), Error> {
    Runtime::erase(it, container, item)
}
fn runtime_items<T>(it: &Runtime<T>, container: Id) -> Result<Items<'_, T>, Error> {
    Runtime::items(it, container)
}
fn type_context<'a, T>(it: Context<'a, T>) {}
fn context_is_debug<'a, T: 'a>(it: Context<'a, T>) -> impl Debug { it }
fn context_get<'s, T>(it: &'s Context<'_, T>, id: Id) -> Result<&'s T, Error> {
    Context::get(it, id)
}
fn context_get_mut<'s, T>(it: &'s mut Context<'_, T>, id: Id) -> Result<&'s mut T, Error> {
    Context::get_mut(it, id)
}
fn context_alloc<T>(it: &mut Context<'_, T>, data: T) -> Id { Context::alloc(it, data) }
fn context_create<T>(it: &mut Context<'_, T>, data: T) -> Id { Context::create(it, data) }
fn context_retain<T>(it: &mut Context<'_, T>, id: Id) { Context::retain(it, id) }
fn context_release<T>(it: &mut Context<'_, T>, id: Id) { Context::release(it, id) }
fn context_autorelease<T>(it: &mut Context<'_, T>, id: Id) { Context::autorelease(it, id) }
fn context_touch<T>(it: &mut Context<'_, T>, id: Id) { Context::touch(it, id) }
fn context_on_destroy<T>(it: &mut Context<'_, T>, id: Id, destructor: impl FnOnce(&mut T, &mut Context<'_, T>) + 'static) {
    Context::on_destroy(it, id, destructor)
}
fn runtime_on_destroy<T>(it: &mut Runtime<T>, id: Id, destructor: impl FnOnce(&mut T, &mut Context<'_, T>) + 'static) -> Result<(), Error> {
    Runtime::on_destroy(it, id, destructor)
}
fn runtime_alloc<T>(it: &mut Runtime<T>, data: T) -> Id { Runtime::alloc(it, data) }
fn runtime_create<T>(it: &mut Runtime<T>, data: T) -> Id { Runtime::create(it, data) }
fn runtime_create_with<T, E: From<Error>>(it: &mut Runtime<T>, data: T, init: impl FnOnce(&mut Runtime<T>, Id) -> Result<(), E>) -> Result<Id, E> {
    Runtime::create_with(it, data, init)
}
fn runtime_count<T>(it: &Runtime<T>, id: Id) -> u32 { Runtime::count(it, id) }
fn runtime_retain<T>(it: &mut Runtime<T>, id: Id) -> Result<(), Error> { Runtime::retain(it, id) }
fn runtime_release<T>(it: &mut Runtime<T>, id: Id) -> Result<(), Error> { Runtime::release(it, id) }
fn runtime_autorelease<T>(it: &mut Runtime<T>, id: Id) -> Result<(), Error> {
    Runtime::autorelease(it, id)
}
fn runtime_delete<T>(it: &mut Runtime<T>, id: Id) -> Result<(), Error> { Runtime::delete(it, id) }
fn type_fault_kind(it: FaultKind) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + Hash>() {} let _ = has::<FaultKind>;
    let _: FaultKind = FaultKind::Dead;
    let _: FaultKind = FaultKind::Held;
    let _: FaultKind = FaultKind::Busy;
    let _: FaultKind = FaultKind::Reparent;
    let _: FaultKind = FaultKind::Cycle;
    let _: FaultKind = FaultKind::Underflow;
    let _: FaultKind = FaultKind::Overflow;
}
fn type_fault(it: Fault) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Fault>;
    let _: FaultKind = it.kind;
    let _: Option<Id> = it.object;
}
fn type_error(it: Error) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Error>;
}
fn fault_is_display(it: Fault) -> impl Display { it }
fn error_is_display(it: Error) -> impl Display { it }
fn error_is_error(it: Error) -> impl std::error::Error { it }
fn fault_kind_rule(it: FaultKind) -> &'static str { FaultKind::rule(it) }
fn error_rule(it: &Error) -> &'static str { Error::rule(it) }
fn error_faults(it: &Error) -> &[Fault] { Error::faults(it) }
fn error_was_refused(it: &Error) -> bool { Error::was_refused(it) }
fn type_handle(it: Handle) {}
fn handle_is_debug(it: Handle) -> impl Debug { it }
fn handle_id(it: &Handle) -> Id { Handle::id(it) }
fn handle_into_id(it: Handle) -> Id { Handle::into_id(it) }
fn runtime_own<T>(it: &mut Runtime<T>, data: T) -> Handle { Runtime::own(it, data) }
fn runtime_hold<T>(it: &mut Runtime<T>, id: Id) -> Result<Handle, Error> { Runtime::hold(it, id) }
fn type_children<'a, T>(it: Children<'a, T>) {}
fn type_walk<'a, T>(it: Walk<'a, T>) {}
fn type_items<'a, T>(it: Items<'a, T>) {}
fn children_is_iterator<'a, T: 'a>(it: Children<'a, T>) -> impl Iterator<Item = Id> { it }
fn walk_is_iterator<'a, T: 'a>(it: Walk<'a, T>) -> impl Iterator<Item = (usize, Id)> { it }
fn items_is_iterator<'a, T: 'a>(it: Items<'a, T>) -> impl Iterator<Item = Id> { it }
fn runtime_push<T>(it: &mut Runtime<T>) { Runtime::push(it) }
fn runtime_nested_pools<T>(it: &Runtime<T>) -> usize { Runtime::nested_pools(it) }
fn runtime_drain<T>(it: &mut Runtime<T>) -> Result<(), Error> { Runtime::drain(it) }
fn runtime_pop<T>(it: &mut Runtime<T>) -> Result<(), Error> { Runtime::pop(it) }
fn runtime_frame<T>(it: &mut Runtime<T>) -> Result<(), Error> { Runtime::frame(it) }
fn runtime_shutdown<T>(it: &mut Runtime<T>) -> Result<(), Error> { Runtime::shutdown(it) }
fn type_rule_set(it: RuleSet) {
    fn has<X: Clone + Copy + Debug + Default + PartialEq + Eq + Hash>() {} let _ = has::<RuleSet>;
    let _: RuleSet = RuleSet::V2_2;
    let _: RuleSet = RuleSet::V3_0;
    let _: RuleSet = RuleSet::V3_5;
}
fn type_runtime<T>(it: Runtime<T>) {}
fn runtime_is_default<T>(it: Runtime<T>) -> impl Default { it }
fn runtime_is_debug<T>(it: Runtime<T>) -> impl Debug { it }
fn runtime_new<T>(rules: RuleSet) -> Runtime<T> { Runtime::new(rules) }
fn runtime_with_max_count<T>(rules: RuleSet, max_count: NonZeroU32) -> Runtime<T> {
    Runtime::with_max_count(rules, max_count)
}
fn runtime_get<T>(it: &Runtime<T>, id: Id) -> Result<&T, Error> { Runtime::get(it, id) }
fn runtime_get_mut<T>(it: &mut Runtime<T>, id: Id) -> Result<&mut T, Error> {
    Runtime::get_mut(it, id)
}
fn type_scope<'a, T>(it: Scope<'a, T>) {}
fn scope_is_deref<'a, T: 'a>(it: Scope<'a, T>) -> impl Deref<Target = Runtime<T>> { it }
fn scope_is_deref_mut<'a, T: 'a>(it: Scope<'a, T>) -> impl DerefMut { it }
fn runtime_scope<T>(it: &mut Runtime<T>) -> Scope<'_, T> { Runtime::scope(it) }
fn scope_close<T>(it: Scope<'_, T>) -> Result<(), Error> { Scope::close(it) }
fn type_id(it: Id) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash>() {} let _ = has::<Id>;
}
fn id_is_display(it: Id) -> impl Display { it }
fn runtime_add_child<T>(it: &mut Runtime<T>, parent: Id, child: Id) -> Result<(), Error> {
    Runtime::add_child(it, parent, child)
}
fn runtime_remove_child<T>(it: &mut Runtime<T>, parent: Id, child: Id) -> Result<(), Error> {
    Runtime::remove_child(it, parent, child)
}
fn runtime_remove_from_parent<T>(it: &mut Runtime<T>, child: Id) -> Result<(), Error> {
    Runtime::remove_from_parent(it, child)
}
fn runtime_remove_children<T>(it: &mut Runtime<T>, parent: Id) -> Result<(), Error> {
    Runtime::remove_children(it, parent)
}
fn runtime_parent<T>(it: &Runtime<T>, node: Id) -> Result<Option<Id>, Error> {
    Runtime::parent(it, node)
}
fn runtime_children<T>(it: &Runtime<T>, node: Id) -> Result<Children<'_, T>, Error> {
    Runtime::children(it, node)
}
fn runtime_walk<T>(it: &Runtime<T>, root: Id) -> Result<Walk<'_, T>, Error> {
    Runtime::walk(it, root)
}
