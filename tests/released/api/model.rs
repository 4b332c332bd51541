//! `poolproof_model` as 0.1 had it.

use super::standard::*;
use poolproof_model::{Event, Fault, FaultKind, Held, Holder, Id, Ledger, Model, Object, Op, Order,
    Reentry, RuleSet, Rules, Verb};

fn type_event(it: Event) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Event>;
    let _: fn(Verb, Id, i64) -> Event = Event::Call;
    let _: fn(Id, usize) -> Event = Event::Action;
    let _: fn(u32) -> Event = Event::Drain;
    let _: fn(Holder, Held) -> Event = Event::Took;
    let _: fn(Holder, Held) -> Event = Event::LetGo;
    let _: fn(Id) -> Event = Event::Dropped;
    let _: fn(Id) -> Event = Event::Lost;
    let _: fn(Id) -> Event = Event::Destroyed;
    let _: fn(Fault) -> Event = Event::Fault;
}
fn type_fault(it: Fault) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + Hash>() {} let _ = has::<Fault>;
    let _: FaultKind = it.0;
    let _: Option<Id> = it.1;
    let _: fn(FaultKind, Option<Id>) -> Fault = Fault;
}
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
fn type_holder(it: Holder) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash>() {} let _ = has::<Holder>;
    let _: fn(Id) -> Holder = Holder::Children;
    let _: fn(Id) -> Holder = Holder::Items;
    let _: fn(u32) -> Holder = Holder::Pool;
    let (Holder::Children(..) | Holder::Items(..) | Holder::Pool(..)) = it;
}
fn type_held(it: Held) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash>() {} let _ = has::<Held>;
    let _: fn(Id) -> Held = Held::Object;
    let _: fn(Id) -> Held = Held::ChildList;
    let (Held::Object(..) | Held::ChildList(..)) = it;
}
fn type_ledger(it: Ledger) {
    fn has<X: Clone + Debug + Default>() {} let _ = has::<Ledger>;
}
fn ledger_all(it: &Ledger) -> impl Iterator<Item = (Holder, Held)> { Ledger::all(it) }
fn ledger_objects(it: &Ledger, holder: Holder) -> impl DoubleEndedIterator<Item = Id> {
    Ledger::objects(it, holder)
}
fn ledger_holders(it: &Ledger, held: Held) -> impl Iterator<Item = (Holder, u64)> {
    Ledger::holders(it, held)
}
fn type_id(it: Id) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash>() {} let _ = has::<Id>;
    let _: u32 = it.0;
    let _: fn(u32) -> Id = Id;
}
fn type_verb(it: Verb) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + Hash>() {} let _ = has::<Verb>;
    let _: Verb = Verb::New;
    let _: Verb = Verb::Create;
    let _: Verb = Verb::Retain;
    let _: Verb = Verb::Release;
    let _: Verb = Verb::Autorelease;
    let _: Verb = Verb::Use;
    let (Verb::New | Verb::Create | Verb::Retain | Verb::Release | Verb::Autorelease | Verb::Use) = it;
}
fn type_op(it: Op) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + Hash>() {} let _ = has::<Op>;
    let _: fn(Verb, Id) -> Op = Op::Call;
    let _: fn(Id) -> Op = Op::Delete;
    let _: fn(Id, Id) -> Op = Op::AddChild;
    let _: fn(Id, Id) -> Op = Op::RemoveChild;
    let _: fn(Id) -> Op = Op::RemoveChildren;
    let _: fn(Id) -> Op = Op::RemoveFromParent;
    let _: fn(Id, Id) -> Op = Op::Insert;
    let _: fn(Id, Id) -> Op = Op::Erase;
    let _: Op = Op::Push;
    let _: Op = Op::Pop;
    let _: Op = Op::Drain;
    let _: Op = Op::Frame;
    let _: Op = Op::Shutdown;
    let _: fn(Id, Verb, Id) -> Op = Op::OnDestroy;
}
fn type_rule_set(it: RuleSet) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash>() {} let _ = has::<RuleSet>;
    let _: RuleSet = RuleSet::V2_2;
    let _: RuleSet = RuleSet::V3_0;
    let _: RuleSet = RuleSet::V3_5;
}
fn type_order(it: Order) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Order>;
    let _: Order = Order::OldestFirst;
    let _: Order = Order::NewestFirst;
    let (Order::OldestFirst | Order::NewestFirst) = it;
}
fn type_reentry(it: Reentry) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Reentry>;
    let _: Reentry = Reentry::Released;
    let _: Reentry = Reentry::Lost;
    let _: Reentry = Reentry::Kept;
    let (Reentry::Released | Reentry::Lost | Reentry::Kept) = it;
}
fn type_rules(it: Rules) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Rules>;
    let _: Order = it.drain_order;
    let _: Reentry = it.drain_reentry;
    let _: bool = it.pop_loses;
    let _: bool = it.frame_pops;
    let _: bool = it.base_pop_drains;
    let _: Order = it.shutdown_order;
    let _: bool = it.drops_entries;
    let _: Order = it.release_order;
    let _: bool = it.pools_child_list;
    let _: bool = it.erase_is_busy;
    let _: u32 = it.max_count;
}
fn rule_set_rules(it: RuleSet) -> Rules { RuleSet::rules(it) }
const _: &[RuleSet] = RuleSet::ALL;
fn type_object(it: Object) {
    fn has<X: Clone + Debug + Default + PartialEq + Eq + Hash>() {} let _ = has::<Object>;
    let _: bool = it.made;
    let _: u32 = it.count;
    let _: i64 = it.balance;
    let _: i64 = it.lost;
    let _: i64 = it.spared;
    let _: Option<Id> = it.parent;
    let _: bool = it.had_child;
    let _: Vec<(Verb, Id)> = it.actions;
}
fn type_model(it: Model) {
    fn has<X: Clone + Debug>() {} let _ = has::<Model>;
}
fn model_new(rules: Rules) -> Model { Model::new(rules) }
fn model_apply(it: &mut Model, op: Op) -> &[Event] { Model::apply(it, op) }
fn model_apply_watched(it: &mut Model, op: Op, watch: impl FnMut(&Model, &[Event])) {
    Model::apply_watched(it, op, watch)
}
fn model_events(it: &Model) -> &[Event] { Model::events(it) }
fn model_objects(it: &Model) -> &[Object] { Model::objects(it) }
fn model_count(it: &Model, id: Id) -> u32 { Model::count(it, id) }
fn model_ledger(it: &Model) -> &Ledger { Model::ledger(it) }
fn model_current_pool(it: &Model) -> u32 { Model::current_pool(it) }
