//! Handles and scopes keep the balance right.

use poolproof_runtime::{Error, Handle, RuleSet, Runtime};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

type Log = Rc<RefCell<Vec<&'static str>>>;

struct Logged(&'static str, Log, Option<Handle>);

impl Drop for Logged {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
        self.2.take();
    }
}

#[test]
fn dropped_handles_are_released_around_the_next_drain() {
    for drain in [Runtime::drain, Runtime::frame, Runtime::pop, Runtime::shutdown] {
        let (mut game, log) = (Runtime::default(), Log::default());
        let data = |name, handle| Logged(name, log.clone(), handle);
        game.push();
        let member = game.own(data("member", None));
        game.create(data("owner", Some(member)));
        game.create(data("pooled", None));
        let (first, second) = (game.own(data("first", None)), game.own(data("second", None)));
        drop((first, second));
        assert!(log.borrow().is_empty());

        drain(&mut game).unwrap();
        assert_eq!(*log.borrow(), ["first", "second", "owner", "pooled", "member"]);
    }
}

#[test]
fn a_handle_takes_one_reference_and_can_hand_it_over() {
    let mut game = Runtime::default();
    let id = game.create(());
    let handle = game.hold(id).unwrap();
    assert_eq!((handle.id(), format!("{handle:?}")), (id, "Handle(0v0)".to_owned()));
    game.frame().unwrap();
    assert_eq!(handle.into_id(), id);
    game.frame().unwrap();
    assert_eq!(game.count(id), 1);
}

#[test]
fn the_next_drain_reports_the_fault_of_a_dropped_handle() {
    let mut game = Runtime::default();
    let handle = game.own(());
    game.release(handle.id()).unwrap();
    drop(handle);
    let error = game.frame().unwrap_err();
    assert_eq!((error.rule(), error.was_refused()), ("object.dead", false));
}

#[test]
fn a_scope_closes_on_early_return_and_on_panic() {
    fn load(game: &mut Runtime<u8>, panics: bool) -> Result<(), Error> {
        let mut game = game.scope();
        let tile = game.create(1);
        game.push();
        game.create(2);
        assert_eq!(game.nested_pools(), 3);
        assert!(!panics);
        game.add_child(tile, tile)?;
        unreachable!()
    }
    for rules in [RuleSet::V2_2, RuleSet::V3_5] {
        let mut game = Runtime::new(rules);
        game.push();
        let outer = game.create(0);
        assert_eq!(load(&mut game, false).unwrap_err().rule(), "tree.cycle");
        assert!(catch_unwind(AssertUnwindSafe(|| load(&mut game, true))).is_err());
        assert!(game.iter().eq([(outer, &0)]) && game.nested_pools() == 1);
    }
}

#[test]
fn a_scope_reports_on_close_or_at_the_next_drain() {
    for closes in [true, false] {
        let mut game = Runtime::default();
        let bystander = game.alloc(());
        let mut scope = game.scope();
        let id = scope.create(());
        scope.autorelease(id).unwrap();
        let at_close = if closes {
            scope.close().is_err()
        } else {
            drop(scope);
            false
        };
        assert_eq!(game.release(bystander), Ok(()));
        assert_eq!((at_close, game.frame().is_err()), (closes, !closes));
    }
}

#[test]
fn a_scope_whose_pool_is_gone_closes_no_other() {
    let mut game = Runtime::new(RuleSet::V2_2);
    let outer = game.create(());
    let mut scope = game.scope();
    scope.frame().unwrap();
    assert_eq!(scope.close(), Ok(()));
    assert_eq!(game.count(outer), 1);
}
