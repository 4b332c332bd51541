//! `poolproof_harness` as 0.1 had it.

use super::standard::*;
use poolproof_harness::{Abilities, Coverage, Divergence, Engine, Event, Failure, Fault, FaultKind,
    Held, Holder, Id, Keyword, Mismatch, Model, Observation, Op, Program, Rule, RuleSet, Rules,
    RuntimeSubject, Setup, Subject, UnknownEngine, Verb, compare, near, rename, versions_of};

fn type_coverage(it: Coverage) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Coverage>;
}
fn coverage_is_default(it: Coverage) -> impl Default { it }
fn coverage_of(program: &Program) -> Coverage { Coverage::of(program) }
fn coverage_times(it: &Coverage, rule: Rule) -> u64 { Coverage::times(it, rule) }
fn type_engine(it: Engine) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Engine>;
}
fn type_unknown_engine(it: UnknownEngine) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<UnknownEngine>;
}
fn engine_is_default(it: Engine) -> impl Default { it }
fn engine_is_display(it: Engine) -> impl Display { it }
fn unknown_engine_is_display(it: UnknownEngine) -> impl Display { it }
fn unknown_engine_is_error(it: UnknownEngine) -> impl std::error::Error { it }
fn engine_is_from_str(it: Engine) -> impl FromStr<Err = UnknownEngine> { it }
fn engine_for_rules(rule_set: RuleSet) -> Engine { Engine::for_rules(rule_set) }
fn engine_rule_set(it: &Engine) -> RuleSet { Engine::rule_set(it) }
fn engine_has_base_pool_twice(it: &Engine) -> bool { Engine::has_base_pool_twice(it) }
fn call_versions_of(rule_set: RuleSet) -> &'static str { versions_of(rule_set) }
fn type_divergence(it: Divergence) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Divergence>;
    let _: usize = it.sent;
    let _: Option<Op> = it.op;
    let _: Mismatch = it.mismatch;
}
fn type_mismatch(it: Mismatch) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Mismatch>;
    let _: fn(Vec<Fault>, Vec<Fault>) -> Mismatch = Mismatch::Faults;
    let _: fn(Vec<Id>, Vec<Id>) -> Mismatch = Mismatch::Destroyed;
    let _: fn(Id, u32, u32) -> Mismatch = Mismatch::Count;
    let _: fn(Id, u32, u32) -> Mismatch = Mismatch::Holders;
    let _: fn(Failure) -> Mismatch = Mismatch::Failure;
}
fn divergence_is_display(it: Divergence) -> impl Display { it }
fn divergence_is_error(it: Divergence) -> impl std::error::Error { it }
fn mismatch_last_words(it: &Mismatch) -> &str { Mismatch::last_words(it) }
fn call_compare(program: &Program, subject: &mut impl Subject) -> Result<(), Divergence> {
    compare(program, subject)
}
fn type_keyword(it: Keyword) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash>() {} let _ = has::<Keyword>;
    let _: Keyword = Keyword::New;
    let _: Keyword = Keyword::Create;
    let _: Keyword = Keyword::Retain;
    let _: Keyword = Keyword::Release;
    let _: Keyword = Keyword::Autorelease;
    let _: Keyword = Keyword::Use;
    let _: Keyword = Keyword::Delete;
    let _: Keyword = Keyword::AddChild;
    let _: Keyword = Keyword::RemoveChild;
    let _: Keyword = Keyword::RemoveChildren;
    let _: Keyword = Keyword::RemoveFromParent;
    let _: Keyword = Keyword::Insert;
    let _: Keyword = Keyword::Erase;
    let _: Keyword = Keyword::Push;
    let _: Keyword = Keyword::Pop;
    let _: Keyword = Keyword::Drain;
    let _: Keyword = Keyword::Frame;
    let _: Keyword = Keyword::Shutdown;
    let _: Keyword = Keyword::OnDestroy;
}
fn keyword_is_display(it: Keyword) -> impl Display { it }
fn keyword_all() -> impl Iterator<Item = Keyword> { Keyword::all() }
fn keyword_of(op: Op) -> Keyword { Keyword::of(op) }
fn keyword_parse(word: &str) -> Option<Keyword> { Keyword::parse(word) }
fn keyword_spelling(it: Keyword) -> &'static str { Keyword::spelling(it) }
const _: [Keyword; 4] = Keyword::TREE;
fn call_rename(op: Op, new: impl FnMut(Id) -> Id) -> Op { rename(op, new) }
fn type_setup(it: Setup) {
    fn has<X: Clone + Copy + Debug + PartialEq + Eq>() {} let _ = has::<Setup>;
    let _: RuleSet = it.rule_set;
    let _: NonZeroU32 = it.max_count;
}
fn type_program(it: Program) {
    fn has<X: Clone + PartialEq + Eq>() {} let _ = has::<Program>;
    let _: Setup = it.setup;
    let _: Vec<Op> = it.ops;
}
fn program_is_display(it: Program) -> impl Display { it }
fn program_is_debug(it: Program) -> impl Debug { it }
fn setup_new(rule_set: RuleSet) -> Setup { Setup::new(rule_set) }
fn setup_rules(it: Setup) -> Rules { Setup::rules(it) }
fn setup_model(it: Setup) -> Model { Setup::model(it) }
fn program_new(setup: Setup, ops: impl IntoIterator<Item = Op>) -> Program {
    Program::new(setup, ops)
}
fn rule_is_display(it: Rule) -> impl Display { it }
fn rule_of_fault(kind: FaultKind) -> Rule { Rule::of_fault(kind) }
fn rule_applies_to(it: Rule, rule_set: RuleSet) -> bool { Rule::applies_to(it, rule_set) }
fn type_runtime_subject(it: RuntimeSubject) {
    fn has<X: Debug + Default>() {} let _ = has::<RuntimeSubject>;
}
fn runtime_subject_is_subject(it: RuntimeSubject) -> impl Subject { it }
fn type_observation(it: Observation) {
    fn has<X: Clone + Debug + Default + PartialEq + Eq>() {} let _ = has::<Observation>;
    let _: Vec<Id> = it.destroyed;
    let _: Vec<Fault> = it.faults;
}
fn type_abilities(it: Abilities) {
    fn has<X: Clone + Debug + Default + PartialEq + Eq>() {} let _ = has::<Abilities>;
    let _: bool = it.reports_faults;
    let _: bool = it.needs_discipline;
    let _: Vec<Keyword> = it.lacks;
}
fn type_failure(it: Failure) {
    fn has<X: Clone + Debug + PartialEq + Eq>() {} let _ = has::<Failure>;
    let _: String = it.what;
    let _: String = it.last_words;
}
fn failure_is_display(it: Failure) -> impl Display { it }
fn failure_is_error(it: Failure) -> impl std::error::Error { it }
fn abilities_full() -> Abilities { Abilities::full() }
fn abilities_disciplined() -> Abilities { Abilities::disciplined() }
fn abilities_without(it: Abilities, keywords: impl IntoIterator<Item = Keyword>) -> Abilities {
    Abilities::without(it, keywords)
}
fn abilities_missing(it: &Abilities, op: Op) -> Option<Keyword> { Abilities::missing(it, op) }
fn failure_new(what: impl Into<String>) -> Failure { Failure::new(what) }
fn call_near<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    near(word, known)
}
fn reexported_event(it: Event) -> poolproof_model::Event { it }
fn reexported_fault(it: Fault) -> poolproof_model::Fault { it }
fn reexported_fault_kind(it: FaultKind) -> poolproof_model::FaultKind { it }
fn reexported_held(it: Held) -> poolproof_model::Held { it }
fn reexported_holder(it: Holder) -> poolproof_model::Holder { it }
fn reexported_id(it: Id) -> poolproof_model::Id { it }
fn reexported_model(it: Model) -> poolproof_model::Model { it }
fn reexported_op(it: Op) -> poolproof_model::Op { it }
fn reexported_rule_set(it: RuleSet) -> poolproof_model::RuleSet { it }
fn reexported_rules(it: Rules) -> poolproof_model::Rules { it }
fn reexported_verb(it: Verb) -> poolproof_model::Verb { it }
fn rule_traits(it: Rule) -> impl Copy + Debug + Ord + Hash { it }
const _: &[Rule] = Rule::ALL;

#[test]
fn rules_keep_their_ids() {
    assert_eq!(Rule::CountNew.id(), "count.new");
    assert_eq!(Rule::CountRetain.id(), "count.retain");
    assert_eq!(Rule::CountRelease.id(), "count.release");
    assert_eq!(Rule::ObjectUse.id(), "object.use");
    assert_eq!(Rule::ObjectDelete.id(), "object.delete");
    assert_eq!(Rule::PoolAutorelease.id(), "pool.autorelease");
    assert_eq!(Rule::PoolCreate.id(), "pool.create");
    assert_eq!(Rule::PoolEntryRepeat.id(), "pool.entry.repeat");
    assert_eq!(Rule::PoolEntryDropped.id(), "pool.entry.dropped");
    assert_eq!(Rule::PoolDrain.id(), "pool.drain");
    assert_eq!(Rule::PoolDrainOrder.id(), "pool.drain.order");
    assert_eq!(Rule::PoolDrainReentry.id(), "pool.drain.reentry");
    assert_eq!(Rule::PoolPush.id(), "pool.push");
    assert_eq!(Rule::PoolPop.id(), "pool.pop");
    assert_eq!(Rule::PoolPopReentry.id(), "pool.pop.reentry");
    assert_eq!(Rule::PoolPopBase.id(), "pool.pop.base");
    assert_eq!(Rule::FrameEnd.id(), "frame.end");
    assert_eq!(Rule::ShutdownDrain.id(), "shutdown.drain");
    assert_eq!(Rule::ShutdownOrder.id(), "shutdown.order");
    assert_eq!(Rule::TreeAdd.id(), "tree.add");
    assert_eq!(Rule::TreeRemove.id(), "tree.remove");
    assert_eq!(Rule::TreeRemoveAbsent.id(), "tree.remove.absent");
    assert_eq!(Rule::TreeRemoveOrder.id(), "tree.remove.order");
    assert_eq!(Rule::TreeDetach.id(), "tree.detach");
    assert_eq!(Rule::TreeClear.id(), "tree.clear");
    assert_eq!(Rule::TreeListPooled.id(), "tree.list.pooled");
    assert_eq!(Rule::ContainerInsert.id(), "container.insert");
    assert_eq!(Rule::ContainerDuplicate.id(), "container.duplicate");
    assert_eq!(Rule::ContainerErase.id(), "container.erase");
    assert_eq!(Rule::ContainerEraseFirst.id(), "container.erase.first");
    assert_eq!(Rule::ContainerEraseAbsent.id(), "container.erase.absent");
    assert_eq!(Rule::ContainerEraseBusy.id(), "container.erase.busy");
    assert_eq!(Rule::DestroyZero.id(), "destroy.zero");
    assert_eq!(Rule::DestroyActions.id(), "destroy.actions");
    assert_eq!(Rule::DestroyItems.id(), "destroy.items");
    assert_eq!(Rule::DestroyChildren.id(), "destroy.children");
    assert_eq!(Rule::DestroyOrder.id(), "destroy.order");
    assert_eq!(Rule::DestroyDepth.id(), "destroy.depth");
    assert_eq!(Rule::FaultRefused.id(), "fault.refused");
    assert_eq!(Rule::FaultSpared.id(), "fault.spared");
    assert_eq!(Rule::ObjectDead.id(), "object.dead");
    assert_eq!(Rule::DestroyHeld.id(), "destroy.held");
    assert_eq!(Rule::DestroyBusy.id(), "destroy.busy");
    assert_eq!(Rule::TreeReparent.id(), "tree.reparent");
    assert_eq!(Rule::TreeCycle.id(), "tree.cycle");
    assert_eq!(Rule::PoolUnderflow.id(), "pool.underflow");
    assert_eq!(Rule::CountOverflow.id(), "count.overflow");
    assert_eq!(Rule::OwnerOverdrawn.id(), "owner.overdrawn");
    assert_eq!(Rule::PoolLost.id(), "pool.lost");
    assert_eq!(Rule::PoolOpen.id(), "pool.open");
    assert_eq!(Rule::LeakUnreleased.id(), "leak.unreleased");
    assert_eq!(Rule::LeakCycle.id(), "leak.cycle");
}
