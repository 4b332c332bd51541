//! The activities among the events say what caused each event.

use poolproof_model::{Activity, Event, Fault, FaultKind, Held, Holder, Id, Model, Op};
use poolproof_model::{Rule, RuleSet, Verb};

const OWNER: Id = Id(0);
const MEMBER: Id = Id(1);

fn after(ops: &[Op]) -> Model {
    let mut model = Model::new(RuleSet::V3_5.rules());
    for &op in ops {
        model.apply(op);
    }
    model
}

#[test]
fn a_drain_a_destruction_and_a_callback_nest() {
    let model = after(&[
        Op::Call(Verb::Create, OWNER),
        Op::Call(Verb::New, MEMBER),
        Op::OnDestroy(OWNER, Verb::Release, MEMBER),
        Op::Frame,
    ]);
    let events = [
        Event::Began(Activity::Drain(0)),
        Event::LetGo(Holder::Pool(0), Held::Object(OWNER)),
        Event::Destroyed(OWNER),
        Event::Began(Activity::Destruction(OWNER)),
        Event::Began(Activity::Callback(OWNER)),
        Event::Line(OWNER, 0),
        Event::Call(Verb::Release, MEMBER, 1),
        Event::Destroyed(MEMBER),
        Event::Began(Activity::Destruction(MEMBER)),
        Event::Ended(Activity::Destruction(MEMBER)),
        Event::Ended(Activity::Callback(OWNER)),
        Event::Ended(Activity::Destruction(OWNER)),
        Event::Ended(Activity::Drain(0)),
    ];
    assert_eq!(model.events(), events);
}

#[test]
fn a_spared_object_is_told_from_a_refused_call() {
    let held = Event::Fault(Fault(FaultKind::Held, Some(OWNER)));
    let create = Op::Call(Verb::Create, OWNER);
    assert_eq!(after(&[create, Op::Delete(OWNER)]).events(), [held]);
    assert_eq!(
        after(&[create, Op::Call(Verb::Release, OWNER)]).events(),
        [Event::Call(Verb::Release, OWNER, 0), Event::Spared(OWNER), held]
    );
}

#[test]
fn an_order_is_cited_only_where_there_are_two_things_to_order() {
    let [one, two] = [OWNER, MEMBER].map(|id| Op::Call(Verb::Create, id));
    let cites_order = |ops: &[Op]| after(ops).cited().contains(&Rule::PoolDrainOrder);
    assert!(!cites_order(&[one, Op::Frame]));
    assert!(cites_order(&[one, two, Op::Frame]));
    assert_eq!(after(&[one, Op::Delete(OWNER)]).cited(), [Rule::DestroyHeld, Rule::FaultRefused]);
}
