//! Panics leave the runtime consistent, and every payload is dropped exactly once.

use poolproof_runtime::{Error, RuleSet, Runtime};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

/// The count of the `Rc` says how many payloads are left.
struct Payload {
    _witness: Rc<()>,
    panics: bool,
}

impl Drop for Payload {
    fn drop(&mut self) {
        assert!(!self.panics, "in drop");
    }
}

fn payload(witness: &Rc<()>, panics: bool) -> Payload {
    Payload { _witness: witness.clone(), panics }
}

fn panic_of<R>(code: impl FnOnce() -> R) -> &'static str {
    *catch_unwind(AssertUnwindSafe(code)).err().expect("a panic").downcast().unwrap()
}

#[test]
fn a_panicking_destructor_lets_the_operation_finish() {
    for rules in [RuleSet::V2_2, RuleSet::V3_0, RuleSet::V3_5] {
        let (mut game, witness) = (Runtime::new(rules), Rc::new(()));
        let [parent, member] = [false, false].map(|panics| game.alloc(payload(&witness, panics)));
        for panics in [true, false, true] {
            let child = game.create(payload(&witness, panics));
            game.add_child(parent, child).unwrap();
        }
        game.frame().unwrap();
        let destructor =
            move |_: &mut Payload, context: &mut poolproof_runtime::Context<Payload>| {
                context.release(member);
                panic!("in destructor");
            };
        game.on_destroy(parent, destructor).unwrap();

        assert_eq!(panic_of(|| game.release(parent)), "in destructor");
        assert_eq!((game.iter().count(), Rc::strong_count(&witness)), (0, 1));

        [false, true, false]
            .into_iter()
            .for_each(|panics| _ = game.create(payload(&witness, panics)));
        assert_eq!(panic_of(|| game.frame()), "in drop");
        assert_eq!((game.frame(), Rc::strong_count(&witness)), (Ok(()), 1));
    }
}

#[test]
fn a_panicking_init_deletes_its_object() {
    let mut game = Runtime::default();
    assert_eq!(
        panic_of(|| game.create_with((), |_, _| -> Result<(), Error> { panic!("in init") })),
        "in init"
    );
    assert_eq!(game.iter().count(), 0);
}

#[test]
fn a_scope_that_unwinds_survives_a_second_panic() {
    let (mut game, witness) = (Runtime::default(), Rc::new(()));
    let first = panic_of(|| {
        let mut scope = game.scope();
        scope.create(payload(&witness, true));
        panic!("in scope");
    });
    assert_eq!((first, game.nested_pools(), Rc::strong_count(&witness)), ("in scope", 0, 1));

    assert_eq!(panic_of(|| _ = game.scope().create(payload(&witness, true))), "in drop");
}

#[test]
fn a_refused_destructor_may_panic_as_it_is_dropped() {
    let (mut game, witness) = (Runtime::default(), Rc::new(()));
    let [first, _second] = [game.create(()), game.create(())];
    let captured = payload(&witness, true);
    game.on_destroy(first, move |_, context| context.on_destroy(first, move |_, _| drop(captured)))
        .unwrap();
    assert_eq!(panic_of(|| game.frame()), "in drop");
    assert_eq!(game.iter().count(), 0);
}

#[test]
fn dropping_the_runtime_drops_every_payload_once_and_runs_no_destructor() {
    let (mut game, witness) = (Runtime::default(), Rc::new(()));
    let [a, b] = [false, false].map(|panics| game.create(payload(&witness, panics)));
    let handle = game.own(payload(&witness, false));
    game.add_child(a, b).unwrap();
    game.insert(b, a).unwrap();
    game.on_destroy(a, |_, _| unreachable!()).unwrap();
    game.shutdown().unwrap();
    assert_eq!(Rc::strong_count(&witness), 4);
    drop(game);
    drop(handle);
    assert_eq!(Rc::strong_count(&witness), 1);
}

#[test]
fn dropping_the_runtime_survives_any_number_of_panics() {
    let witness = Rc::new(());
    let filled = || {
        let mut game = Runtime::default();
        for panics in [true, false, true, true] {
            let id = game.alloc(payload(&witness, panics));
            for captured in [payload(&witness, panics), payload(&witness, panics)] {
                game.on_destroy(id, move |_, _| drop(captured)).unwrap();
            }
        }
        game
    };
    assert_eq!(panic_of(filled_and_dropped(filled, false)), "in drop");
    assert_eq!(panic_of(filled_and_dropped(filled, true)), "while it lived");
    assert_eq!(Rc::strong_count(&witness), 1);
}

fn filled_and_dropped(fill: impl Fn() -> Runtime<Payload>, unwinds: bool) -> impl FnOnce() {
    move || {
        let _game = fill();
        assert!(!unwinds, "while it lived");
    }
}
