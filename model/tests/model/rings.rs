//! A child list can show a node that has lost its parent, so the lists can form a ring.

use poolproof_model::{
    Callback, Event, Fault, FaultKind, Id, Line, Model, Op, RuleSet, Service, Verb,
};

#[test]
fn a_walk_round_a_ring_of_lists_ends_with_a_fault() {
    let [scene, layer, first, second, outside] = [0, 1, 2, 3, 4].map(Id);
    let mut model = Model::new(RuleSet::V3_5.rules());
    let made = [scene, layer, first, second, outside].map(|id| Op::Call(Verb::New, id));
    let on_exit = |line| Op::on(Callback::Exit, second, line);
    let set_up = [
        Op::AddChild(scene, layer),
        Op::AddChild(layer, first),
        Op::AddChild(layer, second),
        Op::Service(Service::Schedule(outside)),
        Op::Service(Service::RunScene(scene)),
        Op::Frame,
        // By now `first` has lost its parent, and `layer` still lists it.
        on_exit(Line::RemoveFromParent(layer)),
        on_exit(Line::AddChild(first, layer)),
        on_exit(Line::RemoveFromParent(layer)),
    ];
    for op in made.into_iter().chain(set_up) {
        model.apply(op);
    }
    let ring = Event::Fault(Fault(FaultKind::Cycle, Some(layer)));
    assert!(model.apply(Op::RemoveChildren(layer)).contains(&ring));
}
