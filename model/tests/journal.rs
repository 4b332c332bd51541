//! The journal says what caused each event.

use poolproof_model::{Activity, Event, Fault, FaultKind, Held, Holder, Id, Model, Op};
use poolproof_model::{RuleSet, Verb};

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
    let journal = [
        Event::Drain(0),
        Event::Began(Activity::Drain(0)),
        Event::LetGo(Holder::Pool(0), Held::Object(OWNER)),
        Event::Destroyed(OWNER),
        Event::Began(Activity::Destruction(OWNER)),
        Event::Began(Activity::Callback(OWNER)),
        Event::Action(OWNER, 0),
        Event::Call(Verb::Release, MEMBER, 1),
        Event::Destroyed(MEMBER),
        Event::Began(Activity::Destruction(MEMBER)),
        Event::Ended(Activity::Destruction(MEMBER)),
        Event::Ended(Activity::Callback(OWNER)),
        Event::Ended(Activity::Destruction(OWNER)),
        Event::Ended(Activity::Drain(0)),
    ];
    assert_eq!(model.journal(), journal);

    let is_plain = |event: &&Event| !matches!(event, Event::Began(_) | Event::Ended(_));
    assert!(model.events().iter().eq(journal.iter().filter(is_plain)));
}

#[test]
fn a_spared_object_is_told_from_a_refused_call() {
    let held = Event::Fault(Fault(FaultKind::Held, Some(OWNER)));
    let create = Op::Call(Verb::Create, OWNER);
    assert_eq!(after(&[create, Op::Delete(OWNER)]).journal(), [held]);
    assert_eq!(
        after(&[create, Op::Call(Verb::Release, OWNER)]).journal(),
        [Event::Call(Verb::Release, OWNER, 0), Event::Spared(OWNER), held]
    );
}
